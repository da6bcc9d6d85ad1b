//! The pieces that every picture is built from: marks on panels, and panels on a page.
//!
//! Lengths are in pixels of the SVG.

mod axis;
mod canvas;
mod frame;
mod mark;
mod page;
mod panel;
pub mod text;
mod thin;
pub mod ticks;

pub use axis::{Axis, Kind, Span, is_drawable};
pub use mark::Mark;
pub use page::Page;
pub use panel::Panel;

pub type Point = (f64, f64);

/// The Okabe-Ito palette and viridis, which stay distinct under colour blindness.
pub mod color {
    use plotters::style::RGBAColor;
    use plotters::style::colors::colormaps::ViridisRGB;

    pub const BLUE: RGBAColor = RGBAColor(0, 114, 178, 1.0);
    pub const ORANGE: RGBAColor = RGBAColor(230, 159, 0, 1.0);
    pub const RED: RGBAColor = RGBAColor(213, 94, 0, 1.0);
    pub const INK: RGBAColor = RGBAColor(34, 34, 34, 1.0);
    pub const GREY: RGBAColor = RGBAColor(120, 120, 120, 1.0);
    pub const FAINT: RGBAColor = RGBAColor(234, 234, 234, 1.0);
    pub const PALE_BLUE: RGBAColor = RGBAColor(178, 213, 234, 1.0);
    pub const MID_BLUE: RGBAColor = RGBAColor(108, 172, 212, 1.0);

    /// The colour of the series with this index.
    pub fn series(index: usize) -> RGBAColor {
        let green = RGBAColor(0, 158, 115, 1.0);
        let purple = RGBAColor(204, 121, 167, 1.0);
        let sky = RGBAColor(86, 180, 233, 1.0);
        [BLUE, ORANGE, green, purple, sky, RED, INK][index % 7]
    }

    /// The colour at a share of the way from low to high.
    pub fn ramp(share: f64) -> RGBAColor {
        ViridisRGB::get_color(share.clamp(0.0, 1.0)).into()
    }
}

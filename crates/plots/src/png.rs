//! Renders a picture as pixels.

use std::sync::{Arc, LazyLock};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree, fontdb};

use crate::Error;

/// A PNG has two pixels to each of the SVG's, unless that would be more than this many.
const MAX_PIXELS: f32 = 32e6;

/// The bundled font, then the system's for the characters that it lacks.
static FONTS: LazyLock<FontdbResolver> = LazyLock::new(|| {
    FontdbResolver::new(|| {
        let mut fonts = fontdb::Database::new();
        fonts.load_font_source(fontdb::Source::Binary(Arc::new(dejavu::sans::regular())));
        fonts.load_system_fonts();
        fonts
    })
});

pub(crate) fn render(svg: &str) -> Result<Vec<u8>, Error> {
    let resolvers = Resolvers { font: &*FONTS, ..Resolvers::default() };
    let tree = Tree::from_str(svg, &Options::default(), &resolvers).map_err(Error::render)?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let zoom = (MAX_PIXELS / (width * height)).sqrt().min(2.0);
    let mut pixels = Pixmap::new((width * zoom) as u32, (height * zoom) as u32)
        .ok_or_else(|| Error::render("it has no area"))?;
    resvg::render(&tree, Transform::from_scale(zoom, zoom), &mut pixels.as_mut());
    pixels.encode_png().map_err(Error::render)
}

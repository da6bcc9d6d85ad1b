//! Measuring text, and fitting it into a width.

use std::sync::LazyLock;

use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};

/// A viewer without the measured font falls back on one that is about as wide.
pub const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
pub const SMALL: f64 = 11.0;
pub const NORMAL: f64 = 12.0;
pub const LARGE: f64 = 15.0;
/// The distance between lines, in font sizes.
pub const LEADING: f64 = 1.3;

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::new(dejavu::sans::regular()).expect("the bundled font is valid"));

/// Each character with its width. One that the font lacks, such as a Chinese one, is a square.
fn measure(text: &str, size: f64) -> Vec<(char, f64)> {
    let glyphs = FONT.charmap();
    let metrics = FONT.glyph_metrics(Size::new(size as f32), LocationRef::default());
    let advance = |c| glyphs.map(c).and_then(|glyph| metrics.advance_width(glyph));
    // XML cannot hold most control characters, or these two, even when they are escaped.
    let is_blank = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    (text.chars().map(|c| if is_blank(c) { ' ' } else { c }))
        .map(|c| (c, advance(c).map_or(size, f64::from)))
        .collect()
}

pub fn width(text: &str, size: f64) -> f64 {
    measure(text, size).iter().map(|(_, width)| width).sum()
}

/// How many of the `characters` fit into `room`.
fn fitting<'a>(characters: impl Iterator<Item = &'a (char, f64)>, mut room: f64) -> usize {
    characters
        .take_while(|(_, width)| {
            room -= width;
            room >= 0.0
        })
        .count()
}

fn join(characters: &[(char, f64)]) -> String {
    characters.iter().map(|&(c, _)| c).collect()
}

/// One line that fits into `room`. It loses its middle, since names often differ only at an end.
pub fn shorten(text: &str, size: f64, room: f64) -> String {
    let all = measure(text, size);
    if fitting(all.iter(), room) == all.len() {
        return join(&all);
    }
    let half = (room - size) / 2.0;
    let (head, tail) = (fitting(all.iter(), half), fitting(all.iter().rev(), half));
    format!("{}…{}", join(&all[..head]), join(&all[all.len() - tail..]))
}

/// Up to three lines that fit into `room`, broken after a space or an underscore if there is one.
pub fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    let all = measure(text.trim(), size);
    let mut rest = &all[..];
    let mut lines = Vec::new();
    while !rest.is_empty() {
        let most = fitting(rest.iter(), room).max(1);
        if most == rest.len() || lines.len() == 2 {
            lines.push(shorten(&join(rest), size, room));
            break;
        }
        let gap = rest[..most].iter().rposition(|&(c, _)| c == ' ' || c == '_');
        let (line, later) =
            rest.split_at(gap.filter(|&gap| gap > most / 3).map_or(most, |gap| gap + 1));
        lines.push(join(line).trim_end().into());
        rest = later;
    }
    lines
}

/// The height of `lines`.
pub fn height(lines: &[String], size: f64) -> f64 {
    lines.len() as f64 * size * LEADING
}

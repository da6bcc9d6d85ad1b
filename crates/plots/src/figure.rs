//! A finished picture, and its two file formats.

use std::path::Path;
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

/// A result that has a picture.
pub trait Plot {
    /// Draws it.
    fn plot(&self) -> Result<Figure, Error>;
}

/// A finished picture.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Figure {
    pub(crate) svg: String,
}

impl Figure {
    /// The picture as one `<svg>` element. It has no ids, styles, scripts or links, so any number
    /// of them can sit in one HTML page.
    pub fn svg(&self) -> &str {
        &self.svg
    }

    /// The picture as the bytes of a PNG file. Latin, Greek and Cyrillic text needs no installed
    /// font; Chinese, Japanese and Korean text does.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        let resolvers = Resolvers { font: &*FONTS, ..Resolvers::default() };
        let tree =
            Tree::from_str(&self.svg, &Options::default(), &resolvers).map_err(Error::render)?;
        let (width, height) = (tree.size().width(), tree.size().height());
        let zoom = (MAX_PIXELS / (width * height)).sqrt().min(2.0);
        let mut pixels = Pixmap::new((width * zoom) as u32, (height * zoom) as u32)
            .ok_or_else(|| Error::render("it has no area"))?;
        resvg::render(&tree, Transform::from_scale(zoom, zoom), &mut pixels.as_mut());
        pixels.encode_png().map_err(Error::render)
    }

    /// Writes the picture in the format that the extension names, `.svg` or `.png`, and creates
    /// the folder if need be.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let bytes = match path.extension() {
            Some(format) if format.eq_ignore_ascii_case("svg") => self.svg.clone().into_bytes(),
            Some(format) if format.eq_ignore_ascii_case("png") => self.png()?,
            _ => return Err(Error::Format(path.into())),
        };
        (path.parent().map_or(Ok(()), std::fs::create_dir_all))
            .and_then(|()| std::fs::write(path, bytes))
            .map_err(|cause| Error::Write { path: path.into(), cause })
    }
}

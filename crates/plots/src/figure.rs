//! A finished picture, and its two file formats.

use std::path::Path;

use crate::Error;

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
    ///
    /// It is an error without the Cargo feature `png`, which is on by default.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        cfg_select! {
            feature = "png" => { crate::png::render(&self.svg) }
            _ => { Err(Error::NoPng) }
        }
    }

    /// Writes the picture in the format that the extension names, `.svg` or `.png`, and creates
    /// the folder if need be. An older file stays whole until the new one takes its place.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let bytes = match path.extension() {
            Some(format) if format.eq_ignore_ascii_case("svg") => self.svg.clone().into_bytes(),
            Some(format) if format.eq_ignore_ascii_case("png") => self.png()?,
            _ => return Err(Error::Format(path.into())),
        };
        (path.parent().map_or(Ok(()), std::fs::create_dir_all))
            .and_then(|()| arboleda_trace::replace_file(path, &bytes))
            .map_err(|cause| Error::Write { path: path.into(), cause })
    }
}

//! Image files that are known by name and not yet read.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use reid_core::{Image, Label, Result};

use crate::junk::is_junk;

/// An image file, with what a manifest or a benchmark's layout says about it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ImageFile {
    key: String,
    path: PathBuf,
    pub(crate) mask: Option<PathBuf>,
    label: Label,
    /// The manifest and row that named the file, for messages.
    pub(crate) listed_at: Option<String>,
}

impl ImageFile {
    pub(crate) fn new(path: PathBuf) -> Self {
        let key = key_of(&path);
        Self { key, path, mask: None, label: Label::unnamed(), listed_at: None }
    }

    pub(crate) fn with_label(self, label: Label) -> Self {
        Self { label, ..self }
    }

    /// Names the camera, unless a manifest already does.
    #[must_use]
    pub fn or_camera(self, camera: &str) -> Self {
        let camera = self.camera().unwrap_or(camera).to_owned();
        Self { label: self.label.with_camera(camera), ..self }
    }

    /// Names the person, in place of any that a manifest names.
    #[must_use]
    pub fn with_person(self, person: &str) -> Self {
        Self { label: self.label.with_person(person), ..self }
    }

    /// The path as text, folder included. Bytes that are not UTF-8 are written like `\xE9`.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where its foreground mask is.
    pub fn mask(&self) -> Option<&Path> {
        self.mask.as_deref()
    }

    /// Who it shows, if a manifest says so. Junk, the person `-1`, shows nobody.
    pub fn person(&self) -> Option<&str> {
        self.label.known_person().filter(|name| !is_junk(name))
    }

    /// Which camera took it, if a manifest says so.
    pub fn camera(&self) -> Option<&str> {
        self.label.camera()
    }

    /// The name of its track within its camera, if a manifest says so.
    pub fn track(&self) -> Option<&str> {
        self.label.track()
    }

    /// When it was taken, in seconds, if a manifest says so.
    pub fn time(&self) -> Option<f64> {
        self.label.time()
    }

    /// Reads the image and its mask. An error names the file.
    pub fn load(&self) -> Result<Image> {
        self.read().map_err(|error| match &self.listed_at {
            Some(row) => error.at(row),
            None => error,
        })
    }

    #[cfg(feature = "images")]
    fn read(&self) -> Result<Image> {
        let image = crate::codec::read_image(&self.path)?;
        let Some(mask) = &self.mask else { return Ok(image) };
        let mask = crate::codec::read_mask(mask, &image)?;
        image.with_mask(mask)
    }

    #[cfg(not(feature = "images"))]
    fn read(&self) -> Result<Image> {
        let problem = "reading image files needs the `images` feature";
        Err(reid_core::Error::new(reid_core::ErrorKind::Unsupported, problem).at(&self.key))
    }
}

/// An image file and its label: one row of a dataset.
pub(crate) type Labeled = (ImageFile, Label);

/// A path as text. Unlike a lossy conversion, it keeps different names different.
pub(crate) fn key_of(path: impl AsRef<Path>) -> String {
    let mut key = String::new();
    for chunk in path.as_ref().as_os_str().as_encoded_bytes().utf8_chunks() {
        key.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(key, "\\x{byte:02X}");
        }
    }
    key
}

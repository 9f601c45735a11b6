//! Image files that are known by name and not yet read.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use reid_core::{Error, Image, Label, Result};

use crate::{folder, manifest};

/// An image file, with what a manifest or a benchmark's layout says about it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ImageFile {
    key: String,
    path: PathBuf,
    pub(crate) mask: Option<PathBuf>,
    pub(crate) person: Option<String>,
    pub(crate) camera: Option<String>,
    /// The manifest and row that named the file, for messages.
    pub(crate) listed_at: Option<String>,
}

impl ImageFile {
    pub(crate) fn new(path: PathBuf) -> Self {
        let key = key_of(&path);
        Self { key, path, mask: None, person: None, camera: None, listed_at: None }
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

    /// Who it shows, if a manifest says so.
    pub fn person(&self) -> Option<&str> {
        self.person.as_deref()
    }

    /// Which camera took it, if a manifest says so.
    pub fn camera(&self) -> Option<&str> {
        self.camera.as_deref()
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
        let image = crate::read_image(&self.path)?;
        let Some(mask) = &self.mask else { return Ok(image) };
        let mask = crate::codec::read_mask(mask, &image)?;
        image.with_mask(mask)
    }

    #[cfg(not(feature = "images"))]
    fn read(&self) -> Result<Image> {
        let problem = "reading image files needs the `images` feature";
        Err(Error::new(reid_core::ErrorKind::Unsupported, problem).at(&self.key))
    }
}

/// An image file and its label: one row of a dataset.
pub(crate) type Labeled = (ImageFile, Label);

/// Lists the images that `inputs` name, in the order given. Each is a file, a folder or a manifest.
///
/// A folder is read with its subfolders, in sorted order, leaving out hidden files and files that
/// are not images. A file that ends in `.csv`, `.tsv` or `.txt` is a manifest, which here needs
/// only the column `path`. Any other file is listed unread, so that a missing or damaged one fails
/// alone, in [`ImageFile::load`].
///
/// ```no_run
/// for file in reid_data::list_images(["lobby/", "door/0042.jpg", "archive.csv"])? {
///     println!("{}: {} pixels tall", file.key(), file.load()?.height());
/// }
/// # Ok::<(), reid_core::Error>(())
/// ```
pub fn list_images(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<ImageFile>> {
    let mut files = Vec::new();
    for input in inputs {
        let input = input.as_ref();
        if input.is_dir() {
            let found = folder::images_below(input)?;
            if found.is_empty() {
                return Err(Error::input("the folder holds no images").at(input.display()));
            }
            files.extend(found.into_iter().map(ImageFile::new));
        } else if folder::has_extension(input, &["csv", "tsv", "txt"]) {
            files.extend(manifest::read_files(input)?);
        } else {
            files.push(ImageFile::new(input.to_owned()));
        }
    }
    Ok(files)
}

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

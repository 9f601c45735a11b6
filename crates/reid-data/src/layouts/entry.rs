//! An image below the folder that was opened.

use std::path::{Path, PathBuf};

use reid_core::Label;

use crate::image_file::{ImageFile, Labeled, key_of};

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) path: PathBuf,
    /// The folders between the opened one and the file.
    pub(super) folders: Vec<String>,
    /// The file's name up to its first dot, which drops both halves of `.jpg.jpg`.
    pub(super) stem: String,
}

impl Entry {
    pub(super) fn new(path: PathBuf, root: &Path) -> Self {
        let mut folders: Vec<_> =
            path.strip_prefix(root).unwrap_or(&path).iter().map(key_of).collect();
        let name = folders.pop().unwrap_or_default();
        let stem = name.split('.').next().unwrap_or_default().to_owned();
        Self { path, folders, stem }
    }

    pub(super) fn labeled(&self, label: Label) -> Labeled {
        (ImageFile::new(self.path.clone()), label)
    }

    pub(super) fn key(&self) -> String {
        key_of(&self.path)
    }

    /// The folder at `level` below the opened one, counting from 0.
    pub(super) fn folder(&self, level: usize) -> Option<&str> {
        self.folders.get(level).map(String::as_str)
    }
}

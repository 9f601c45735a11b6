//! What an existing file holds.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::codec::read_image;
use crate::reader::Reader;

/// What SQLite adds to a database's name for the files that it keeps beside it.
const SQLITE_SUFFIXES: [&str; 3] = ["-wal", "-shm", "-journal"];

/// What an existing file holds, so that an output replaces only its own kind.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum FileKind {
    /// A gallery, or a file that SQLite keeps beside it.
    Gallery,
    /// A model.
    Model,
    /// An HTML page.
    Report,
    /// A NumPy array.
    Array,
    /// A table.
    Manifest,
    /// A picture.
    Image,
    /// A video.
    Video,
    /// An ONNX network.
    Network,
}

impl FileKind {
    /// By content, or else by name. A missing or empty file and a device are of no kind.
    pub fn of(path: &Path) -> Option<Self> {
        let start = start_of(path);
        if start.is_empty() {
            return None;
        }
        let signed = Self::signed(&start).or_else(|| Self::beside_gallery(path));
        signed.or_else(|| Self::named(path)).or_else(|| Self::readable(path))
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Gallery => "a gallery",
            Self::Model => "a model",
            Self::Report => "a report",
            Self::Array => "an array",
            Self::Manifest => "a manifest",
            Self::Image => "an image",
            Self::Video => "a video",
            Self::Network => "a network",
        }
    }

    fn signed(start: &[u8]) -> Option<Self> {
        let signatures: [(usize, &[u8], Self); 4] = [
            (0, b"SQLite format 3\0", Self::Gallery),
            (0, b"<!DOCTYPE html>", Self::Report),
            (0, b"\x93NUMPY", Self::Array),
            // The upper half of a safetensors header's length, and the start of its JSON.
            (4, b"\0\0\0\0{\"", Self::Model),
        ];
        let has =
            |at, signature| start.get(at..).is_some_and(|rest: &[u8]| rest.starts_with(signature));
        signatures.into_iter().find(|&(at, signature, _)| has(at, signature)).map(|(.., kind)| kind)
    }

    fn beside_gallery(path: &Path) -> Option<Self> {
        let name = path.to_str()?;
        let database = SQLITE_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix))?;
        Self::signed(&start_of(database.as_ref())).filter(|&kind| kind == Self::Gallery)
    }

    fn named(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "csv" | "tsv" => Self::Manifest,
            "jpg" | "jpeg" | "png" | "bmp" | "webp" | "tif" | "tiff" | "gif" | "heic" | "avif" => {
                Self::Image
            }
            "mp4" | "mkv" | "avi" | "mov" | "webm" => Self::Video,
            "npz" => Self::Array,
            "onnx" => Self::Network,
            _ => return None,
        })
    }

    fn readable(path: &Path) -> Option<Self> {
        let image = read_image(path).ok().map(|_| Self::Image);
        image.or_else(|| Reader::new().form_of(path).ok().map(|_| Self::Manifest))
    }
}

/// A pipe is not opened, since that would wait for a writer.
fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(16).read_to_end(&mut start));
    }
    start
}

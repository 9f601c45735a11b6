//! Finding the images in a folder as people have it.

use std::path::{Path, PathBuf};

use reid_core::{Error, Result};
use walkdir::{DirEntry, WalkDir};

use crate::limits;

/// The last four cannot be decoded. They are listed so that they are named, not left out unseen.
const IMAGE_EXTENSIONS: [&str; 17] = [
    "jpg", "jpeg", "jfif", "png", "bmp", "webp", "tif", "tiff", "pnm", "ppm", "pgm", "pbm", "pam",
    "gif", "heic", "heif", "avif",
];

/// Folders in which archivers and file servers keep thumbnails and metadata.
const SYSTEM_FOLDERS: [&str; 3] = ["__MACOSX", "@eaDir", "$RECYCLE.BIN"];

/// The images in `folder` and its subfolders, sorted by name at each level.
///
/// Links are followed, except those that lead back to a folder above them.
pub(crate) fn images_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut images = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_clutter(entry) && !leads_above(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_image(entry.path()) => {
                images.push(entry.into_path());
            }
            Ok(_) => {}
            Err(error) => match (error.path(), error.io_error()) {
                (_, None) => {} // A loop.
                // A broken link is a bad image if it is named like one, and otherwise clutter.
                (Some(path), _) if error.depth() > 0 && path.is_symlink() && !path.exists() => {
                    images.extend(has_extension(path, &IMAGE_EXTENSIONS).then(|| path.to_owned()));
                }
                (path, Some(cause)) => {
                    return Err(
                        Error::io(path.unwrap_or(folder), cause.to_string()).with_source(error)
                    );
                }
            },
        }
        limits::check(images.len() as u64, "images", limits::IMAGES)
            .map_err(|error| error.at(folder.display()))?;
    }
    Ok(images)
}

/// Whether the name ends in one of `extensions`, in any case.
pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|e| found.eq_ignore_ascii_case(e)))
}

fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    let is_hidden = name.as_encoded_bytes().starts_with(b".");
    entry.depth() > 0 && (is_hidden || SYSTEM_FOLDERS.iter().any(|folder| name == *folder))
}

/// Whether this is a link to a folder that holds it. The walk sees such a loop only when the target
/// is inside the walk; one that leads above its start would bring in all the neighbors.
fn leads_above(entry: &DirEntry) -> bool {
    let real = |path: &Path| path.canonicalize().ok();
    entry.depth() > 0
        && entry.path_is_symlink()
        && entry.file_type().is_dir()
        && (entry.path().parent().and_then(real).zip(real(entry.path())))
            .is_some_and(|(parent, target)| parent.starts_with(target))
}

fn is_image(path: &Path) -> bool {
    let is_named_so = has_extension(path, &IMAGE_EXTENSIONS);
    #[cfg(feature = "images")]
    if !is_named_so {
        return crate::codec::has_image_header(path);
    }
    is_named_so
}

//! CSV manifests: one row an image.

use std::path::{Path, PathBuf};

use reid_core::{Label, Labels, Result, Role};

use crate::ImageFile;
use crate::image_file::Labeled;
use crate::table::{Row, read_table};

const ROLES: [(&str, Role); 3] =
    [("train", Role::Train), ("query", Role::Query), ("gallery", Role::Gallery)];

/// Reads the labels of a manifest whose rows belong to the rows of an array of embeddings.
///
/// It needs the column `person`, and may have `camera`, `track` and `split`. Blank rows do not
/// count.
pub fn read_labels(path: impl AsRef<Path>) -> Result<Labels> {
    let labels = read_table(path.as_ref(), &["person"], &["camera", "track", "split"], labeler())?;
    Ok(labels.into_iter().collect())
}

pub(crate) fn read_labeled(manifest: &Path) -> Result<Vec<Labeled>> {
    let mut label = labeler();
    read_table(manifest, &["path", "person"], &["camera", "mask", "track", "split"], |row| {
        Ok((file(row, manifest)?, label(row)?))
    })
}

pub(crate) fn read_files(manifest: &Path) -> Result<Vec<ImageFile>> {
    read_table(manifest, &["path"], &["person", "camera", "mask"], |row| file(row, manifest))
}

/// Reads the label of one row after another.
fn labeler() -> impl FnMut(&Row<'_>) -> Result<Label> {
    let mut first_has_role = None;
    move |row| {
        let mut label = Label::new(row.require("person")?);
        if let Some(camera) = row.get("camera") {
            label = label.with_camera(camera);
        }
        if let Some(track) = row.get("track") {
            label = label.with_track(track);
        }
        let has_role = row.get("split").is_some();
        if has_role != *first_has_role.get_or_insert(has_role) {
            return Err(row.error("`split` must be filled in on every row or on none"));
        }
        Ok(if has_role { label.with_role(row.choose("split", &ROLES)?) } else { label })
    }
}

fn file(row: &Row<'_>, manifest: &Path) -> Result<ImageFile> {
    let resolve = |cell: &str| -> PathBuf { manifest.with_file_name(cell.replace('\\', "/")) };
    let mut file = ImageFile::new(resolve(row.require("path")?));
    file.mask = row.get("mask").map(resolve);
    file.person = row.get("person").map(str::to_owned);
    file.camera = row.get("camera").map(str::to_owned);
    file.listed_at = Some(row.place());
    Ok(file)
}

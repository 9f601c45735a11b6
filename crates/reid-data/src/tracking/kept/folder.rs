//! The kept recordings of a folder.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use reid_core::{Error, ErrorKind, Result};

use super::KeptRecording;
use super::head::Head;
use super::storage::Storage;
use crate::files::create_folder;
use crate::tracking::file_names::{file_names, file_stem_of};

const EXTENSION: &str = "recording";

impl KeptRecording {
    /// The subfolder in which a `folder` keeps its recordings.
    pub fn subfolder(folder: impl AsRef<Path>) -> PathBuf {
        folder.as_ref().join("recordings")
    }

    /// Those that are kept in `folder`, in the order of their site file. There may be none.
    pub fn in_folder(folder: impl AsRef<Path>) -> Result<Vec<Self>> {
        Self::in_folders([folder])
    }

    /// Those of several folders. Fails if two different ones have the same camera and start.
    pub fn in_folders(folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<Self>> {
        let mut all = Vec::<Self>::new();
        for folder in folders {
            for path in files_in(folder.as_ref())? {
                let own = Self::open(path)?;
                match all.iter().find(|other| other.key() == own.key()) {
                    Some(other) if other.fingerprint() == own.fingerprint() => {}
                    Some(other) => return Err(clash(other, &own)),
                    None => all.push(own),
                }
            }
        }
        all.sort_by_cached_key(|Self { head, .. }| {
            (head.site_start, head.site_row, head.camera.clone(), head.start)
        });
        let names = file_names(&Vec::from_iter(all.iter().map(Self::camera)));
        all.iter_mut().zip(names).for_each(|(own, name)| own.file_name = name);
        Ok(all)
    }

    /// Those of `folder` that can stand in for reading a video again: whole, and with their crops.
    pub fn reusable_in(folder: impl AsRef<Path>) -> Result<Vec<Self>> {
        let is_sound = |own: &Self| own.has_crops() && own.crops().is_ok();
        let all = files_in(folder.as_ref())?.into_iter().map(Self::open);
        let all = all.filter(|own| !own.as_ref().is_err_and(|it| it.kind() == ErrorKind::Damaged));
        all.filter(|own| own.as_ref().map_or(true, is_sound)).collect()
    }

    /// Its file, unless it is only in a [`Spool`](crate::Spool).
    pub fn path(&self) -> Option<&Path> {
        match &*self.storage {
            Storage::File(path) => Some(path),
            Storage::Spool(..) => None,
        }
    }

    /// Keeps it in `folder`, in place of any with the same camera and start, and gives that copy.
    /// Only the owner may read it. Where it can, it shares the disk space of the original.
    pub fn save_in(&self, folder: impl AsRef<Path>) -> Result<Self> {
        let subfolder = Self::subfolder(folder);
        create_folder(&subfolder)?;
        let path = subfolder.join(self.stored_name());
        let is_saved = |own: &&Path| Head::read(own).is_ok_and(|head| head == self.head);
        match self.path().filter(is_saved) {
            Some(own) if is_same_file(own, &path) || share(own, &path) => {
                Ok(Self { storage: Arc::new(Storage::File(path)), ..self.clone() })
            }
            _ => self.write(&path, &[]),
        }
    }

    /// Deletes the recordings of `folder`, but for those with the camera and the start of one of `kept`.
    pub fn remove_others(folder: impl AsRef<Path>, kept: &[Self]) -> Result<()> {
        let (folder, names) = (folder.as_ref(), kept.iter().map(Self::stored_name));
        let kept = HashSet::<_>::from_iter(names.map(|name| Self::subfolder(folder).join(name)));
        let mut others = files_in(folder)?.into_iter().filter(|path| !kept.contains(path));
        others.try_for_each(|path| fs::remove_file(&path).map_err(|cause| Error::io(&path, cause)))
    }

    fn open(path: PathBuf) -> Result<Self> {
        let head = Head::read(&path)?;
        Ok(Self { storage: Arc::new(Storage::File(path)), head, file_name: String::new() })
    }

    fn key(&self) -> (&str, i64) {
        (self.camera(), self.head.start.micros())
    }

    fn stored_name(&self) -> String {
        let (camera, start) = self.key();
        let hash = blake3::hash(format!("{start} {camera}").as_bytes()).to_hex();
        let camera = String::from_iter(file_stem_of(camera).chars().take(40));
        format!("{camera}-{}.{EXTENSION}", &hash[..16])
    }
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let subfolder = KeptRecording::subfolder(folder);
    if !subfolder.is_dir() {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(&subfolder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let paths =
        entries.map_err(|cause| Error::io(&subfolder, cause))?.into_iter().map(|own| own.path());
    Ok(paths.filter(|path| path.extension().is_some_and(|own| own == EXTENSION)).collect())
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Makes `copy` a hard link to `original`. Files are only ever replaced, so neither changes the other.
fn share(original: &Path, copy: &Path) -> bool {
    let _ = fs::remove_file(copy);
    fs::hard_link(original, copy).is_ok()
}

fn clash(a: &KeptRecording, b: &KeptRecording) -> Error {
    let [first, second] = [a, b].map(|own| own.path().unwrap_or(own.frames_path()).display());
    Error::input(format!(
        "{first} and {second} are different recordings of the camera `{}` with one start; track \
         them from a site file that gives each its `start`",
        a.camera()
    ))
}

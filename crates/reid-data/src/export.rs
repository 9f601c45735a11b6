//! Writing a dataset out as a tree of folders, and a generated site as manifests.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use reid_core::{Context, Error, Label, Result};

use crate::codec::encode_png;
use crate::dataset::{BATCH, Dataset};
use crate::files::{create_folder, write_atomically};
use crate::site::Site;

impl Dataset {
    /// Writes the images as `PERSON/CAMERA/TRACK/NNNN.png`, a tree that [`open`](Self::open) reads,
    /// and returns their paths. Levels without a label are left out. A tree holds no masks and no
    /// fixed split.
    ///
    /// Nothing is overwritten: a file that is already there must hold the same picture.
    pub fn write_tree(&self, folder: impl AsRef<Path>, cx: &Context) -> Result<Vec<PathBuf>> {
        let mut counts = HashMap::new();
        let mut paths = Vec::with_capacity(self.len());
        for label in self.labels().as_slice() {
            let place = folder.as_ref().join(folders_of(label)?);
            let number = counts.entry(place.clone()).and_modify(|count| *count += 1).or_insert(0);
            paths.push(place.join(format!("{number:04}.png")));
        }
        self.write_images(&paths, cx)?;
        Ok(paths)
    }

    fn write_images(&self, paths: &[PathBuf], cx: &Context) -> Result<()> {
        for (start, batch) in (0..).step_by(BATCH).zip(paths.chunks(BATCH)) {
            batch.par_iter().enumerate().try_for_each(|(offset, path)| {
                write_new(path, &encode_png(&self.image(start + offset)?)?)
            })?;
            cx.progress("writing images", start + batch.len(), self.len())?;
        }
        Ok(())
    }
}

impl Site {
    /// Writes the images below `crops/`, the manifest `tracks.csv` with `path,camera,track,time`,
    /// and `truth.csv` with `path,person`.
    ///
    /// Nothing is overwritten: a file that is already there must hold the same.
    pub fn write(&self, folder: impl AsRef<Path>, cx: &Context) -> Result<()> {
        let (folder, dataset) = (folder.as_ref(), self.dataset()?);
        let (mut tracks, mut truth) =
            ("path,camera,track,time\n".to_owned(), "path,person\n".to_owned());
        let mut paths = Vec::new();
        for (image, label) in dataset.labels().as_slice().iter().enumerate() {
            let path = format!("crops/{}.png", dataset.key(image));
            let [camera, track] = [label.camera(), label.track()].map(Option::unwrap_or_default);
            tracks += &format!("{path},{camera},{track},{}\n", label.time().unwrap_or_default());
            truth += &format!("{path},{}\n", label.person());
            paths.push(folder.join(path));
        }
        dataset.write_images(&paths, cx)?;
        write_new(&folder.join("tracks.csv"), tracks.as_bytes())?;
        write_new(&folder.join("truth.csv"), truth.as_bytes())
    }
}

fn folders_of(label: &Label) -> Result<PathBuf> {
    if label.known_person().is_none() {
        return Err(Error::input("a tree has a folder for each person, and an image names none"));
    }
    let levels = [Some(label.person()), label.camera(), label.camera().and(label.track())];
    let folders = levels.into_iter().flatten().map(|name| {
        if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', ':', '\0']) {
            return Err(Error::input(format!("the label {name:?} cannot be the name of a folder")));
        }
        Ok(name)
    });
    folders.collect()
}

pub(crate) fn write_new(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.exists() {
        let is_same = fs::read(path).is_ok_and(|old| old == bytes);
        let problem = "another file is already there; choose an empty folder";
        return if is_same { Ok(()) } else { Err(Error::io(path, problem)) };
    }
    create_folder(path.parent().unwrap_or(path))?;
    write_atomically(path, |file| file.write_all(bytes))
}

//! The files that the command and Python make of a result.

use std::path::{Path, PathBuf};

use reid_core::{Error, Result};
use reid_data::{FileKind, Reader, SiteFile, check_output};

use super::links::Links;

/// Where the linked rows came from.
#[derive(Debug, Clone, Copy)]
pub enum Origin<'a> {
    /// A site file's recordings.
    Site(&'a SiteFile),
    /// A manifest, and the reader that understood it.
    Manifest(&'a Path, &'a Reader),
    /// No file.
    Memory,
}

/// The folder that takes a result.
#[derive(Debug)]
pub struct Output<'a> {
    folder: &'a Path,
    origin: Origin<'a>,
    takes_model: bool,
}

impl<'a> Output<'a> {
    /// A folder for the rows of `origin` and the visits, and for the model if it `takes_model`.
    pub fn new(folder: &'a Path, origin: Origin<'a>, takes_model: bool) -> Self {
        Self { folder, origin, takes_model }
    }

    /// Fails if one of its files, or `report`, would replace another, a file of another kind, the
    /// origin's files or any of `inputs`.
    pub fn check(&self, report: Option<&Path>, inputs: &[&Path]) -> Result<()> {
        if self.folder.exists() && !self.folder.is_dir() {
            return Err(Error::io(self.folder, "this is a file; name a folder"));
        }
        let mut inputs = inputs.to_vec();
        match self.origin {
            Origin::Site(site) => inputs.extend(site.files()),
            Origin::Manifest(path, _) => inputs.push(path),
            Origin::Memory => {}
        }
        let tables = self.rows().into_iter().chain([self.visits()]);
        let mut outputs = Vec::from_iter(tables.map(|path| (path, FileKind::Manifest)));
        outputs.extend(self.model().map(|path| (path, FileKind::Model)));
        outputs.extend(report.map(|path| (path.to_owned(), FileKind::Report)));
        for (place, (path, kind)) in outputs.iter().enumerate() {
            let is_taken = outputs[..place].iter().any(|(earlier, _)| earlier == path);
            if is_taken || !path.exists() && inputs.contains(&&**path) {
                return Err(Error::io(path, "two outputs have this name"));
            }
            if self.folder.is_dir() || path.parent() != Some(self.folder) {
                check_output(path, *kind, &inputs)?;
            }
        }
        Ok(())
    }

    /// Creates the folder, and writes its files.
    pub fn write(&self, links: &Links) -> Result<()> {
        std::fs::create_dir_all(self.folder).map_err(|cause| Error::io(self.folder, cause))?;
        let (files, mut people) = (self.rows(), links.people());
        match self.origin {
            Origin::Site(site) => {
                for (recording, file) in site.recordings().iter().zip(files) {
                    let own;
                    (own, people) = people.split_at(recording.rows().len());
                    recording.write_rows(file, own)?;
                }
            }
            Origin::Manifest(path, reader) => {
                let names =
                    people.iter().map(|own| own.map_or(String::new(), |own| links.name_of(own)));
                reader.write_people(path, &Vec::from_iter(names), &files[0])?;
            }
            Origin::Memory => {}
        }
        links.write_visits(self.visits())?;
        self.model().map_or(Ok(()), |path| links.model().save(path))
    }

    fn rows(&self) -> Vec<PathBuf> {
        match self.origin {
            Origin::Site(site) => {
                site.recordings().iter().map(|own| self.folder.join(own.file_name())).collect()
            }
            Origin::Manifest(..) => vec![self.folder.join("people.csv")],
            Origin::Memory => Vec::new(),
        }
    }

    fn visits(&self) -> PathBuf {
        self.folder.join("visits.csv")
    }

    fn model(&self) -> Option<PathBuf> {
        self.takes_model.then(|| self.folder.join("site.model"))
    }
}

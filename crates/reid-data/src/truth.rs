//! Files that say who is really in each image.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use reid_core::{Error, Result};

use crate::columns::Columns;
use crate::dataset::Dataset;
use crate::junk::{is_junk, without_zero_fraction};
use crate::manifest::filled;
use crate::table::read_table;

impl Dataset {
    /// Reads each image's true person from a CSV file with the columns `path` and `person`, whose
    /// rows may be in any order. An image that it omits, leaves empty or calls -1 gets `None`.
    ///
    /// Fails if it names none of the images, or gives one of them two people.
    pub fn read_truth(&self, path: impl AsRef<Path>) -> Result<Vec<Option<String>>> {
        let path = path.as_ref();
        let mut people = HashMap::new();
        read_table(path, &["path", "person"], &[], &Columns::default(), |row| {
            let person = filled(row, "person").filter(|name| !is_junk(name));
            let person = person.map(|name| without_zero_fraction(name).to_owned());
            match people.insert(resolved(&row.path("path")?), person.clone()) {
                Some(earlier) if earlier != person => {
                    Err(row.error("an earlier row gives this image another person"))
                }
                _ => Ok(()),
            }
        })?;
        let person = |image| people.get(&resolved(self.path(image)?))?.clone();
        let truth: Vec<_> = (0..self.len()).map(person).collect();
        if truth.iter().all(Option::is_none) {
            let problem = "this names the person of no image; its paths are relative to it";
            return Err(Error::input(problem).at(path.display()));
        }
        Ok(truth)
    }
}

/// One spelling for all the ways to a file's folder.
fn resolved(file: &Path) -> PathBuf {
    let folder = file.with_file_name(".").canonicalize().ok();
    folder.zip(file.file_name()).map_or_else(|| file.to_owned(), |(folder, name)| folder.join(name))
}

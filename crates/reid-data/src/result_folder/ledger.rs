//! The list of the results in a folder.
//!
//! Under its first line, each has a file's BLAKE3 hash, a space and its name.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use reid_core::{Error, ErrorKind, Result};

use super::unlisted;
use crate::files::write_atomically;
use crate::table::read_text;

const NAME: &str = ".reid-files";
const FIRST_LINE: &str = "reid results, version 1";

/// In place of the hash of a file that is being written.
const PENDING: &str = "-";

pub(super) struct Ledger {
    folder: PathBuf,
    hashes: BTreeMap<String, String>,
    /// Release 0.2 kept no list, so in its folders not every result can be told from other files.
    is_complete: bool,
}

impl Ledger {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let (path, folder) = (folder.join(NAME), folder.to_owned());
        if !path.exists() {
            let names = unlisted::results_in(&folder);
            let entry = |name: &String| Some((name.clone(), hash_of(&folder.join(name))?));
            let hashes = names.iter().filter_map(entry).collect();
            return Ok(Self { folder, hashes, is_complete: names.is_empty() });
        }
        let text = read_text(&path)?;
        let mut lines = text.lines();
        if lines.next() != Some(FIRST_LINE) {
            let problem = "this list of results is damaged, or from a later release; delete it";
            return Err(Error::new(ErrorKind::Damaged, problem).at(path.display()));
        }
        let is_in_folder = |name: &str| Path::new(name).file_name().is_some_and(|own| own == name);
        let entries = lines.filter_map(|line| line.split_once(' '));
        let entries = entries.filter(|(_, name)| is_in_folder(name));
        let hashes = entries.map(|(hash, name)| (name.to_owned(), hash.to_owned())).collect();
        Ok(Self { folder, hashes, is_complete: true })
    }

    pub(super) fn may_replace(&self, name: &str) -> bool {
        self.hashes.contains_key(name)
            || !self.is_complete && unlisted::shows_nobody(&self.folder.join(name))
    }

    /// The results that are as they were written, but for those called `names`.
    pub(super) fn unchanged_besides(&self, names: &[String]) -> Vec<PathBuf> {
        let others = self.hashes.iter().filter(|(name, _)| !names.contains(name));
        let others = others.map(|(name, hash)| (self.folder.join(name), hash));
        others
            .filter(|(path, hash)| hash_of(path).as_ref() == Some(hash))
            .map(|(path, _)| path)
            .collect()
    }

    /// Lists files that are about to be written.
    pub(super) fn expect(&mut self, names: &[String]) -> Result<()> {
        for name in names {
            self.hashes.entry(name.clone()).or_insert_with(|| PENDING.to_owned());
        }
        self.write()
    }

    /// Lists the files that were written as they are now, and forgets those that are gone.
    pub(super) fn settle(&mut self, names: &[String]) -> Result<()> {
        let hashed = |name: &String| Some((name.clone(), hash_of(&self.folder.join(name))?));
        self.hashes.extend(names.iter().filter_map(hashed));
        self.hashes.retain(|name, _| self.folder.join(name).exists());
        self.write()
    }

    fn write(&self) -> Result<()> {
        write_atomically(&self.folder.join(NAME), |file| {
            writeln!(file, "{FIRST_LINE}")?;
            self.hashes.iter().try_for_each(|(name, hash)| writeln!(file, "{hash} {name}"))
        })
    }
}

/// A pipe is not opened, since that would wait for a writer.
fn hash_of(path: &Path) -> Option<String> {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    Some(blake3::Hasher::new().update_reader(file).ok()?.finalize().to_string())
}

//! A folder that takes one run's results, and may hold the user's files too.

mod ledger;
mod unlisted;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use reid_core::{Error, Result};

use crate::files::create_folder;
use ledger::Ledger;

/// A folder that takes one run's results, and may hold the user's files too.
///
/// It lists what was written in the hidden file `.reid-files`. A later run replaces those files, and
/// removes the ones that it does not write again, unless they were edited or are its inputs. No
/// other file is touched.
///
/// ```
/// use reid_data::{ResultFolder, write_csv};
///
/// # let folder = tempfile::tempdir()?;
/// # let out = folder.path().join("out");
/// for name in ["monday.csv", "tuesday.csv"] {
///     let results = ResultFolder::new(&out).with_file(name);
///     results.write(|folder| write_csv(&folder.join(name), [["person".to_owned()]]))?;
/// }
/// assert!(!out.join("monday.csv").exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct ResultFolder {
    path: PathBuf,
    names: Vec<String>,
    inputs: Vec<PathBuf>,
}

impl ResultFolder {
    /// The folder need not exist yet.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), names: Vec::new(), inputs: Vec::new() }
    }

    /// Names a file that the run will write.
    #[must_use]
    pub fn with_file(mut self, name: impl Into<String>) -> Self {
        self.names.push(name.into());
        self
    }

    /// Names files that the run reads, wherever they are.
    #[must_use]
    pub fn with_inputs(mut self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(inputs.into_iter().map(|input| input.as_ref().to_owned()));
        self
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The files that the run will write.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.names.iter().map(|name| self.path.join(name))
    }

    /// The files that the run reads.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// Fails if a file would replace an input, or anything but an earlier result. Call it before
    /// long work.
    pub fn check(&self) -> Result<()> {
        self.check_against(&Ledger::read(&self.path)?, &self.real_inputs())
    }

    /// Checks and creates the folder, lets `write` write the files, and removes stale results.
    pub fn write(&self, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let (mut ledger, inputs) = (Ledger::read(&self.path)?, self.real_inputs());
        self.check_against(&ledger, &inputs)?;
        create_folder(&self.path)?;
        // Listed first, so that what a failed run leaves behind is known to be ours.
        ledger.expect(&self.names)?;
        write(&self.path)?;
        for path in ledger.unchanged_besides(&self.names) {
            if !is_among(&path, &inputs) {
                fs::remove_file(&path).map_err(|cause| Error::io(&path, cause))?;
            }
        }
        ledger.settle(&self.names)
    }

    /// Lets `write` write some files of a result anew. The others stay.
    pub fn amend(&self, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let mut ledger = Ledger::read(&self.path)?;
        self.check_against(&ledger, &self.real_inputs())?;
        ledger.expect(&self.names)?;
        write(&self.path)?;
        ledger.settle(&self.names)
    }

    fn check_against(&self, ledger: &Ledger, inputs: &HashSet<PathBuf>) -> Result<()> {
        if let Some(file) = self.path.ancestors().find(|path| path.exists() && !path.is_dir()) {
            return Err(Error::io(file, "this is a file; name a folder"));
        }
        for (name, path) in self.names.iter().zip(self.files()) {
            let problem = match fs::metadata(&path) {
                Ok(old) if old.is_dir() => "a folder is in the way of this result",
                Ok(_) if is_among(&path, inputs) => "this is an input of the same call",
                Ok(old) if old.len() > 0 && !ledger.may_replace(name) => {
                    "this is no earlier result, and is not replaced"
                }
                _ => continue,
            };
            return Err(Error::io(&path, format!("{problem}; name another folder, or move it")));
        }
        Ok(())
    }

    fn real_inputs(&self) -> HashSet<PathBuf> {
        let inputs = if self.path.exists() { &self.inputs[..] } else { &[] };
        inputs.iter().filter_map(|input| input.canonicalize().ok()).collect()
    }
}

fn is_among(path: &Path, real_paths: &HashSet<PathBuf>) -> bool {
    path.canonicalize().is_ok_and(|real| real_paths.contains(&real))
}

//! Keeps an output from destroying the user's files.

use std::path::Path;

use reid_core::{Error, Result};

use crate::file_kind::FileKind;

/// Fails before long work, not after it, if no file can be written at `output`, or if that would
/// replace one of the call's `inputs` or a file of another kind.
pub fn check_output(
    output: &Path,
    kind: FileKind,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let refuse = |problem: &str| Err(Error::io(output, problem));
    if output.is_dir() {
        return refuse("this is a folder; name a file");
    }
    if output.parent().is_some_and(|folder| folder != Path::new("") && !folder.is_dir()) {
        return refuse("its folder does not exist");
    }
    let Some(real) = output.canonicalize().ok().filter(|real| real.is_file()) else {
        return Ok(());
    };
    if inputs.into_iter().any(|input| input.as_ref().canonicalize().is_ok_and(|it| it == real)) {
        return refuse("this is an input of the same call; name another file");
    }
    match FileKind::of(&real) {
        Some(old) if old != kind => refuse(&format!(
            "this is {}, and is not replaced with {}; name another file, or delete it first",
            old.noun(),
            kind.noun()
        )),
        _ => Ok(()),
    }
}

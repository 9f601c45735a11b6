//! Finds an ONNX Runtime that was installed in the usual way.
//!
//! Loading a library runs its code, and the current folder may hold somebody else's files. So that
//! folder is skipped, and so is every relative path.

use std::env::consts::{ARCH, DLL_EXTENSION, DLL_PREFIX, EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::{env, fs, iter};

use super::runtime;

/// Where packages are imported from.
static PYTHON_PATH: OnceLock<Vec<PathBuf>> = OnceLock::new();

pub(super) fn set_python_path(folders: Vec<PathBuf>) {
    PYTHON_PATH.get_or_init(|| folders);
}

/// The first library that loads.
pub(super) fn library() -> Option<PathBuf> {
    static FOUND: OnceLock<Option<PathBuf>> = OnceLock::new();
    let find = || {
        let packages = PYTHON_PATH.get_or_init(|| python_path().unwrap_or_default());
        let packages = packages.iter().filter(|folder| is_elsewhere(folder));
        let folders =
            packages.map(|folder| folder.join("onnxruntime/capi")).chain(library_folders());
        folders.flat_map(libraries_in).find(|library| runtime::environment(library).is_ok())
    };
    FOUND.get_or_init(find).clone()
}

/// `sys.path` of the active environment's interpreter, or of the first on `PATH`.
fn python_path() -> Option<Vec<PathBuf>> {
    let environment =
        listed("VIRTUAL_ENV").flat_map(|root| [root.join("bin"), root.join("Scripts")]);
    let names = ["python3", "python"].map(|name| format!("{name}{EXE_SUFFIX}"));
    let programs = environment.chain(listed("PATH"));
    let python = programs
        .flat_map(|folder| names.clone().map(|name| folder.join(name)))
        .find(|path| path.is_file())?;
    // In its own folder, it imports nothing from the current one whatever PYTHONPATH says.
    let answer = Command::new(&python)
        .args(["-c", "import sys; print('\\n'.join(sys.path))"])
        .current_dir(python.parent()?)
        .env("PYTHONIOENCODING", "utf-8")
        .stdin(Stdio::null())
        .output();
    Some(String::from_utf8_lossy(&answer.ok()?.stdout).lines().map(PathBuf::from).collect())
}

/// conda's, and then the system's.
fn library_folders() -> impl Iterator<Item = PathBuf> {
    let conda =
        listed("CONDA_PREFIX").flat_map(|root| [root.join("lib"), root.join("Library/bin")]);
    let variables: &[_] =
        if cfg!(windows) { &["PATH"] } else { &["LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"] };
    let system =
        ["/usr/local/lib", "/usr/local/lib64", "/opt/homebrew/lib", "/usr/lib64", "/usr/lib"];
    let debian = iter::once(format!("/usr/lib/{ARCH}-linux-gnu").into());
    let system =
        system.into_iter().map(PathBuf::from).chain(debian).filter(|folder| is_elsewhere(folder));
    conda.chain(variables.iter().flat_map(|name| listed(name))).chain(system)
}

/// Such as `libonnxruntime.so`, `libonnxruntime.so.1.22.0` and `libonnxruntime.1.22.0.dylib`.
fn libraries_in(folder: PathBuf) -> Vec<PathBuf> {
    let stem = format!("{DLL_PREFIX}onnxruntime");
    let is_library = |name: &str| {
        let words = name.split('.').filter(|part| part.parse::<u32>().is_err());
        words.eq([&*stem, DLL_EXTENSION])
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let libraries = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_library));
    // A library looks for those that it needs beside itself, not beside a link to it.
    let mut libraries = Vec::from_iter(libraries.flat_map(|entry| entry.path().canonicalize()));
    libraries.sort();
    libraries
}

/// The folders that an environment variable lists.
fn listed(variable: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let folders = Vec::from_iter(env::split_paths(&env::var_os(variable).unwrap_or_default()));
    folders.into_iter().filter(|folder| is_elsewhere(folder))
}

/// Whether it is a folder other than the current one, whichever that is.
fn is_elsewhere(folder: &Path) -> bool {
    folder.is_absolute() && folder.canonicalize().ok() != Path::new(".").canonicalize().ok()
}

//! Tests of the public interface, on files that they write themselves.

#[cfg(feature = "images")]
mod film;
mod formats;
#[cfg(feature = "images")]
mod images;
mod layouts;
mod manifests;
mod npy;
mod people;
#[cfg(feature = "images")]
mod recordings;
mod result_folders;
mod scene;
mod site;
mod tables;
mod times;
mod trees;

use std::fmt::Debug;
use std::fs;
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use reid_core::{ErrorKind, Result};
use tempfile::TempDir;

/// A temporary folder.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder of empty files, which is enough for reading labels.
    fn of(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let folder = Self::new();
        for name in names {
            folder.write(name.as_ref(), "");
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }
}

#[track_caller]
fn assert_fails<T: Debug>(result: Result<T>, kind: ErrorKind, words: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "{word:?} is missing from: {error}");
    }
}

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// The bytes with a few of them changed, added or removed, and sometimes with the end cut off.
fn mutations(original: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), proptest::sample::select(&b"\"',;\t\r\n()[{-0199"[..])];
    let edits = proptest::collection::vec((any::<Index>(), 0..3, byte), 0..5);
    (edits, proptest::option::weighted(0.3, any::<Index>())).prop_map(move |(edits, end)| {
        let mut bytes = original.clone();
        for (at, edit, byte) in edits {
            let at = at.index(bytes.len());
            match edit {
                0 => bytes[at] = byte,
                1 => bytes.insert(at, byte),
                _ => _ = bytes.remove(at),
            }
        }
        bytes.truncate(end.map_or(usize::MAX, |end| end.index(bytes.len())));
        bytes
    })
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = Folder::new();
    let path = folder.write("model", "old");
    let failed = crate::write_atomically(&path, |file| {
        file.write_all(&[0; 100_000])?;
        Err(std::io::Error::other("the disk is full"))
    });
    assert_fails(failed, ErrorKind::Io, &["model", "the disk is full"]);
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_write_follows_links_and_is_for_the_owner_alone() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    let public = folder.write("public", "old");
    fs::set_permissions(&public, fs::Permissions::from_mode(0o644)).unwrap();
    symlink(&public, folder.path("link")).unwrap();
    crate::create_folder(&folder.path("a/b")).unwrap();
    for name in ["link", "a/b/fresh"] {
        crate::write_atomically(&folder.path(name), |file| file.write_all(b"new")).unwrap();
    }
    assert_eq!(fs::read(&public).unwrap(), b"new");
    assert_eq!(["public", "a", "a/b", "a/b/fresh"].map(mode), [0o600, 0o700, 0o700, 0o600]);
}

/// Runs the tests of oversized input again in a process that cannot allocate what they claim.
#[cfg(all(target_os = "linux", feature = "images"))]
#[test]
fn refusals_fit_under_a_memory_cap() {
    let output = std::process::Command::new("sh")
        .args(["-c", "ulimit -v 300000 && exec \"$0\" oversized --test-threads 1"])
        .arg(std::env::current_exe().unwrap())
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.contains("ok. 4 passed"), "{output:?}");
}

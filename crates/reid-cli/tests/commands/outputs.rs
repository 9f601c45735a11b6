//! What an output may replace.

use std::fs;

use crate::Site;

const TRAIN: &str = "train people.csv --features dense-color --pca 4 --learner euclidean -o";

#[test]
fn an_output_replaces_only_its_own_kind_and_never_an_input() {
    let site = Site::with_people(4);
    let writers = [
        (TRAIN, "m"),
        ("embed m people.csv -o", "e"),
        ("search g a/00.png --report", "r"),
        ("eval people.csv --preset descriptive --trials 1 --report", "r"),
    ];
    site.run("index g b");
    site.write("list", site.read("people.csv"));
    fs::copy(site.path("a/01.png"), site.path("photo")).unwrap();
    for (line, own) in writers {
        site.write("empty.csv", "");
        for name in [own, own, "empty.csv"] {
            site.run(&format!("{line} {name}"));
        }
    }
    site.write("g-journal", "\0");
    for (line, own) in writers {
        for name in
            ["g-journal", "m", "e", "r", "g", "a/../g", "people.csv", "list", "b/02.png", "photo"]
        {
            if name != own {
                let before = fs::read(site.path(name)).unwrap();
                site.fails(1, &format!("{line} {name}"), &[name, "name another file"]);
                assert!(before == fs::read(site.path(name)).unwrap(), "{line} {name}");
            }
        }
    }
    site.run("embed m people.csv -o e.npy");
    site.run("train people.csv --embeddings e.npy --learner euclidean -o own");
    site.fails(1, "embed own e.npy -o ./e.npy", &["an input of the same call"]);
}

#[cfg(unix)]
#[test]
fn links_are_seen_through_and_personal_data_is_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let site = Site::with_people(4);
    site.run("index g b");
    symlink("g", site.path("link.html")).unwrap();
    site.fails(1, "search g a/00.png --report link.html", &["an input"]);
    for line in [TRAIN, "search g a/00.png --report"] {
        site.write("out", "");
        site.run(&format!("{line} out"));
        assert_eq!(fs::metadata(site.path("out")).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

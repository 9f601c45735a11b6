//! The README's first command compiles little that it does not need.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::{cargo, members, targets};

/// The other people's crates that ours may use with no feature turned on. Before adding one, look at
/// its cost in `cargo build --release --example quickstart --timings`.
const LIGHT: &[&str] = &[
    "blake3",
    "bytemuck",
    "csv",
    "faer",
    "fast_image_resize",
    "jiff",
    "npyz",
    "pulp",
    "rand_chacha",
    "rayon",
    "regex-lite",
    "safetensors",
    "serde_json",
    "strsim",
    "tempfile",
    "thiserror",
    "walkdir",
];

/// With all that those bring along. A feature of a light crate can bring a heavy one.
const MOST_CRATES: usize = 125;

/// Each crate that the default members compile, with the one that asks for it.
fn compiled() -> Vec<(String, String)> {
    let (mut above, mut edges) = (Vec::new(), Vec::new());
    for line in cargo("tree --offline --prefix=depth --format=:{p}").lines() {
        let Some((depth, package)) = line.split_once(':') else { continue };
        let name = package.split(' ').next().unwrap().to_owned();
        above.truncate(depth.parse().unwrap());
        edges.extend(above.last().cloned().map(|user| (name.clone(), user)));
        above.push(name);
    }
    edges
}

#[test]
fn the_first_command_builds_only_light_crates() {
    let readme = fs::read_to_string("README.md").unwrap();
    let first = readme.lines().find(|line| line.starts_with("cargo ")).unwrap();
    assert_eq!(first.split('#').next().unwrap().trim(), "cargo run --release --example quickstart");

    let (compiled, is_ours) = (compiled(), |name: &str| name.starts_with("reid"));
    assert!(compiled.contains(&("reid".into(), "reid-examples".into())), "{compiled:?}");
    for (name, user) in compiled.iter().filter(|(name, user)| is_ours(user) && !is_ours(name)) {
        let advice = "put it behind a feature, or list it as light if it is";
        assert!(LIGHT.contains(&name.as_str()), "{user} brings {name} to the quickstart: {advice}");
    }
    let names: BTreeSet<_> = compiled.iter().map(|(name, _)| name).collect();
    assert!(names.len() <= MOST_CRATES, "the quickstart builds {} crates: {names:?}", names.len());
}

#[test]
fn every_example_is_in_the_manifest() {
    let members = members();
    let package = members.iter().find(|package| package["name"] == "reid-examples").unwrap();
    let paths = targets(package, "example").map(|target| target["src_path"].as_str().unwrap());
    let listed: Vec<_> = paths.map(Path::new).collect();
    for entry in fs::read_dir("examples").unwrap() {
        let path = entry.unwrap().path();
        let source = if path.is_dir() { path.join("main.rs") } else { path };
        if source.is_file() && source.extension().is_some_and(|extension| extension == "rs") {
            let is_listed = listed.iter().any(|listed| listed.ends_with(&source));
            assert!(is_listed, "examples/Cargo.toml lacks {}", source.display());
        }
    }
}

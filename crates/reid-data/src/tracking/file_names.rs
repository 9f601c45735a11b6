//! Cameras' names as the names of files.

use std::collections::{HashMap, HashSet};

/// File systems allow 255 bytes, and a character takes up to four.
const LONGEST: usize = 60;

/// The name of an output file for each recording's camera.
pub(super) fn file_names(cameras: &[&str]) -> Vec<String> {
    let mut recordings = HashMap::<_, Vec<usize>>::new();
    for (at, camera) in cameras.iter().enumerate() {
        recordings.entry(camera).or_default().push(at);
    }
    let stem = |(at, camera): (usize, &&str)| match &recordings[camera][..] {
        [_] => file_stem_of(camera),
        all => format!("{}-{}", file_stem_of(camera), all.partition_point(|&other| other <= at)),
    };
    let mut names: Vec<_> = cameras.iter().enumerate().map(stem).collect();
    // A camera whose own name will do gets it, before one that was renamed to the same.
    let mut order: Vec<_> = (0..names.len()).collect();
    order.sort_by_key(|&at| names[at] != cameras[at]);
    let mut taken = HashSet::new();
    for at in order {
        let is_free = taken.insert(names[at].to_lowercase());
        names[at] += &if is_free { ".txt".to_owned() } else { format!("~{}.txt", at + 1) };
    }
    names
}

/// A camera's name, without what a file's name cannot hold.
pub(crate) fn file_stem_of(camera: &str) -> String {
    let is_special = |letter: char| letter.is_control() || r#"/\:*?"<>|~"#.contains(letter);
    let name = camera.chars().take(LONGEST).collect::<String>().replace(is_special, "_");
    let first = name.split('.').next().unwrap_or_default().to_lowercase();
    let is_windows_device = ["con", "prn", "aux", "nul", "com", "lpt"]
        .contains(&first.trim_end_matches(|letter: char| letter.is_ascii_digit()));
    if name.starts_with(['.', '-']) || is_windows_device { format!("_{name}") } else { name }
}

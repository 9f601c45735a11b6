//! The field's usual file names, which start with the person and the camera: `0001_c1s1_000451_03`,
//! `0001_c1_f0000001` and `0001C1T0001F001`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use reid_core::{Error, Label, Result};

use super::entry::Entry;
use crate::reading::Reading;

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(-1|\d+)(?:_(c\d+|cam\d+)(?:s\d+)?(?:_|$)|(c\d+)(t\d+)f\d+$)")
        .expect("the expression is well formed")
});

/// Each entry's label, or `None` if the names are not of this kind or the folders say the same.
pub(super) fn read(entries: &[Entry], reading: &mut Reading) -> Result<Option<Vec<Option<Label>>>> {
    let labels: Vec<_> = entries.iter().map(|entry| label_in(&entry.stem)).collect();
    let named = entries.iter().zip(&labels);
    let named: Vec<_> = named.filter_map(|(entry, label)| Some((entry, label.as_ref()?))).collect();
    if 2 * named.len() <= entries.len() {
        return Ok(None);
    }
    let agrees = |level, name_of: fn(&Label) -> Option<&str>| {
        let pairs =
            named.iter().filter_map(|(entry, label)| entry.folder(level).zip(name_of(label)));
        is_one_to_one(pairs)
    };
    let are_people = agrees(0, Label::known_person);
    let lie_at = |depth| named.iter().all(|(entry, _)| entry.folders.len() >= depth);
    if are_people && lie_at(2) && agrees(1, Label::camera) {
        return Ok(None);
    }
    let first = named[0].0;
    let share_a_folder = named.iter().all(|(entry, _)| entry.folders == first.folders);
    let lie_by_person = (1..3).any(|level| lie_at(level + 1) && agrees(level, Label::known_person));
    if !(are_people || share_a_folder || lie_by_person || agrees(0, Label::camera)) {
        return Err(Error::input(format!(
            "files such as {} are named after a person and a camera, and their folders do not \
             agree; add the layout '{{person}}_c{{camera}}*' to go by the names, or the layout \
             '{{person}}/**/*' to go by the folders",
            first.key()
        )));
    }
    let others = entries.iter().zip(&labels).filter(|(_, label)| label.is_none());
    let others: Vec<_> = others.map(|(entry, _)| entry.key()).collect();
    reading.leave_out(&others, "with no person and camera in the name");
    reading.layout = "files named {person}_c{camera}*".to_owned();
    if !(are_people && lie_at(1) && !share_a_folder) {
        return Ok(Some(labels));
    }
    // A person's folder has the name that the user knows them by.
    let renamed = entries.iter().zip(labels).map(|(entry, label)| {
        let label = label?;
        let person = Label::new(entry.folder(0)?).with_camera(label.camera()?);
        Some(label.track().into_iter().fold(person, Label::with_track))
    });
    Ok(Some(renamed.collect()))
}

fn label_in(stem: &str) -> Option<Label> {
    let found = NAME.captures(stem)?;
    let camera = found.get(2).or(found.get(3))?.as_str().to_lowercase();
    let label = Label::new(&found[1]).with_camera(camera);
    Some(found.get(4).map(|track| track.as_str()).into_iter().fold(label, Label::with_track))
}

fn is_one_to_one<'a>(mut pairs: impl Iterator<Item = (&'a str, &'a str)>) -> bool {
    let (mut forth, mut back) = (HashMap::new(), HashMap::new());
    pairs.all(|(a, b)| *forth.entry(a).or_insert(b) == b && *back.entry(b).or_insert(a) == a)
}

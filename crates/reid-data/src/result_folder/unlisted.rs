//! The results in a folder of release 0.2, which kept no list. They agree with its `visits.csv`.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use crate::columns::Columns;
use crate::table::{read_table, read_text};
use crate::tracking::file_stem_of;

const VISITS: &str = "visits.csv";
const VISITS_HEADER: &str = "person,camera,track,start,end\n";

pub(super) fn results_in(folder: &Path) -> BTreeSet<String> {
    let visits = folder.join(VISITS);
    if !text_of(&visits).starts_with(VISITS_HEADER) {
        return BTreeSet::new();
    }
    let (mut people, mut names) = (HashSet::new(), BTreeSet::new());
    let _ = read_table(&visits, &["person", "camera", "track"], &[], &Columns::default(), |row| {
        people.insert(row.require("person")?.to_owned());
        // The track `2-17` is the 17th of its camera's second recording.
        let recording = row.require("track")?.split_once('-').map(|(own, _)| format!("-{own}"));
        let stem = file_stem_of(row.require("camera")?);
        names.insert(format!("{stem}{}.txt", recording.unwrap_or_default()));
        Ok(())
    });
    names.retain(|name| {
        let is_in_folder = !name.contains(['/', '\\']);
        is_in_folder && people_in_rows(&folder.join(name)).is_some_and(|own| own.is_subset(&people))
    });
    if people_in_manifest(&folder.join("people.csv")).is_some_and(|own| own == people) {
        names.insert("people.csv".to_owned());
    }
    names.extend([VISITS, "site.model"].map(str::to_owned));
    names
}

/// Whether these are rows in which every track is -1. No visit tells of such a result.
pub(super) fn shows_nobody(path: &Path) -> bool {
    people_in_rows(path).is_some_and(|people| people.is_empty())
}

fn people_in_rows(path: &Path) -> Option<HashSet<String>> {
    let text = text_of(path);
    let rows = text.lines().filter(|line| line.trim().starts_with(|c: char| c.is_ascii_digit()));
    let second = |row: &'_ str| {
        let mut cells = row.split([',', ';', ' ', '\t', '"']).filter(|cell| !cell.is_empty());
        cells.nth(1).map(str::to_owned)
    };
    let mut people =
        rows.map(second).collect::<Option<HashSet<_>>>().filter(|all| !all.is_empty())?;
    people.remove("-1");
    Some(people)
}

fn people_in_manifest(path: &Path) -> Option<HashSet<String>> {
    let table = path.is_file().then(|| {
        read_table(path, &["person"], &[], &Columns::default(), |row| {
            Ok(row.get("person").filter(|&person| person != "-1").map(str::to_owned))
        })
    });
    Some(table?.ok()?.1.into_iter().flatten().collect())
}

fn text_of(path: &Path) -> String {
    path.is_file().then(|| read_text(path).ok()).flatten().unwrap_or_default()
}

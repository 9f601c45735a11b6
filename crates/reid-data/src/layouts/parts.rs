//! Folders that are the parts of a split: `train/`, `query/` and `gallery/`.

use std::collections::BTreeSet;

use reid_core::Role;

use super::entry::Entry;
use crate::labeling::role_named;
use crate::reading::Reading;

/// If the folders are the parts of a split, takes them off the entries and gives each entry's role.
/// Images in no part are left out.
pub(super) fn take_roles(entries: &mut Vec<Entry>, reading: &mut Reading) -> Option<Vec<Role>> {
    let level = level_of_parts(entries)?;
    let role_of = |entry: &Entry| role_named(entry.folder(level)?);
    let outside = entries.extract_if(.., |entry| role_of(entry).is_none());
    let outside: Vec<_> = outside.map(|entry| entry.key()).collect();
    reading.leave_out(&outside, "outside the folders of the split");
    let roles = entries.iter().filter_map(role_of).collect();
    for entry in entries {
        entry.folders.drain(..=level);
    }
    Some(roles)
}

/// How deep the parts lie, below folders that hold nothing else.
fn level_of_parts(entries: &[Entry]) -> Option<usize> {
    let mut level = 0;
    loop {
        let folders: BTreeSet<_> = entries.iter().filter_map(|entry| entry.folder(level)).collect();
        let parts = folders.iter().filter(|name| role_named(name).is_some()).count();
        // Among many people, two may be called Val and Dev.
        match (parts, folders.len() - parts) {
            (1.., 0) | (2.., 0..=5) => return Some(level),
            (0, 1) => level += 1,
            _ => return None,
        }
    }
}

//! What a reader understood.

use std::collections::BTreeSet;

use reid_core::{Label, Labels};

/// How a folder or a manifest was read, for the user to check.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reading {
    pub(crate) layout: String,
    pub(crate) left_out: usize,
    pub(crate) warnings: Vec<String>,
}

impl Reading {
    pub(crate) fn of(layout: impl Into<String>) -> Self {
        Self { layout: layout.into(), ..Self::default() }
    }

    /// The benchmark's name, the pattern of the folders, or the manifest's columns. It is empty
    /// for data that was not read from files.
    pub fn layout(&self) -> &str {
        &self.layout
    }

    /// The number of images that were left out. The warnings say which, and why.
    pub fn left_out(&self) -> usize {
        self.left_out
    }

    /// What was left out, and what may have been meant otherwise.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The numbers of people and of tracks that `labels` name.
    pub fn named_in(labels: &Labels) -> (usize, usize) {
        let rows = labels.as_slice();
        let people: BTreeSet<_> = rows.iter().filter_map(Label::known_person).collect();
        let tracked = rows.iter().zip(labels.tracks()).filter(|(label, _)| label.track().is_some());
        (people.len(), tracked.map(|(_, track)| track).collect::<BTreeSet<_>>().len())
    }

    /// Counts `names` as left out, and names the first few.
    pub(crate) fn leave_out(&mut self, names: &[impl AsRef<str>], why: &str) {
        if !names.is_empty() {
            let count = names.len();
            let images = if count == 1 { "image" } else { "images" };
            self.left_out += count;
            self.warnings.push(format!("left out {count} {images} {why}: {}", a_few(names)));
        }
    }
}

/// The first few of `names`, for a message.
pub(crate) fn a_few(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(3).map(|name| name.as_ref().to_owned()).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

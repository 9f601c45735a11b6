//! What a reader understood.

use std::collections::HashSet;
use std::fmt;

use reid_core::{Label, Labels};

use crate::junk::is_junk;

/// How a folder or a manifest was read, for the user to check. It prints as one line.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reading {
    pub(crate) layout: String,
    images: usize,
    people: usize,
    cameras: usize,
    tracks: usize,
    pub(crate) left_out: usize,
    pub(crate) warnings: Vec<String>,
    pub(crate) utc_offset: Option<i32>,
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

    /// The number of images that were kept.
    pub fn images(&self) -> usize {
        self.images
    }

    /// The number of people that they name.
    pub fn people(&self) -> usize {
        self.people
    }

    /// The number of cameras that they name.
    pub fn cameras(&self) -> usize {
        self.cameras
    }

    /// The number of tracks that they name.
    pub fn tracks(&self) -> usize {
        self.tracks
    }

    /// The number of images that were left out. The warnings say which, and why.
    pub fn left_out(&self) -> usize {
        self.left_out
    }

    /// What was left out, and what may have been meant otherwise.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The seconds by which the zone of a manifest's dates is ahead of UTC, if it has dates.
    pub fn utc_offset(&self) -> Option<i32> {
        self.utc_offset
    }

    /// The same with the counts of `labels`, which are those that were kept.
    pub(crate) fn counting(self, labels: &Labels) -> Self {
        let rows = labels.as_slice();
        let people = rows.iter().filter_map(Label::known_person).filter(|name| !is_junk(name));
        let tracked = rows.iter().zip(labels.tracks()).filter(|(label, _)| label.track().is_some());
        Self {
            images: rows.len(),
            people: people.collect::<HashSet<_>>().len(),
            cameras: labels.camera_names().len(),
            tracks: tracked.map(|(_, track)| track).collect::<HashSet<_>>().len(),
            ..self
        }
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

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { layout, images, people, cameras, tracks, left_out, .. } = self;
        write!(f, "Layout: {layout}. Images: {images}, people: {people}, ")?;
        write!(f, "cameras: {cameras}, tracks: {tracks}, left out: {left_out}")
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

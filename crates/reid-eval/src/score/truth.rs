//! Which gallery entries are right for each query.

use std::collections::HashMap;
use std::fmt;

use crate::Trial;

/// Why a query was left out of the score.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkipCause {
    /// The gallery has no image of the person.
    NotInGallery,
    /// The gallery has the person only from the query's own camera, which does not count.
    OnlySameCamera,
    /// The gallery has the person only in the query's own track, which never counts.
    OnlySameTrack,
}

impl SkipCause {
    /// Every cause.
    pub const ALL: &'static [Self] =
        &[Self::NotInGallery, Self::OnlySameCamera, Self::OnlySameTrack];
}

impl fmt::Display for SkipCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotInGallery => "the person is not in the gallery",
            Self::OnlySameCamera => "every match is from the query's own camera",
            Self::OnlySameTrack => "every match is from the query's own track",
        })
    }
}

/// The gallery entries of one query's person.
#[derive(Debug)]
pub(super) struct Relevant {
    pub(super) matches: Vec<usize>,
    pub(super) ignored: Vec<usize>,
    bars_camera: bool,
}

impl Relevant {
    /// Why a query with no match has none.
    pub(super) fn skip_cause(&self) -> SkipCause {
        match self.bars_camera {
            _ if self.ignored.is_empty() => SkipCause::NotInGallery,
            true => SkipCause::OnlySameCamera,
            false => SkipCause::OnlySameTrack,
        }
    }
}

/// A trial's gallery, indexed by person.
#[derive(Debug)]
pub(super) struct Truth<'a> {
    pub(super) trial: &'a Trial,
    entries_of: HashMap<usize, Vec<usize>>,
}

impl<'a> Truth<'a> {
    pub(super) fn new(trial: &'a Trial) -> Self {
        let mut entries_of = HashMap::<usize, Vec<usize>>::new();
        for (entry, images) in trial.gallery().entries().iter().enumerate() {
            entries_of.entry(trial.gallery().people()[images.start]).or_default().push(entry);
        }
        Self { trial, entries_of }
    }

    pub(super) fn relevant(&self, query: usize) -> Relevant {
        let (queries, gallery) = (self.trial.queries(), self.trial.gallery());
        let image = queries.entries()[query].start;
        let barred = queries.cameras()[image].filter(|_| self.trial.ignores_same_camera());
        let camera = |entry: usize| gallery.cameras()[gallery.entries()[entry].start];
        let entries = self.entries_of.get(&queries.people()[image]).into_iter().flatten();
        let (ignored, matches) = entries.copied().partition(|&entry| {
            barred.is_some() && camera(entry) == barred
                || gallery.tracks[entry] == queries.tracks[query]
        });
        Relevant { matches, ignored, bars_camera: barred.is_some() }
    }
}

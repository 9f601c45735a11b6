//! The results of a [`Comparison`](super::Comparison).

use std::fmt;

use reid_eval::{Evaluation, Protocol, SkipCause};
use reid_track::TravelTimes;

use crate::pipeline::Teacher;

const SHOWN_RANKS: [usize; 4] = [1, 5, 10, 20];

/// Why an entry is on a [`Scoreboard`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum EntryKind {
    /// It was asked for.
    Method,
    /// It shows what a method adds: the same data without training, refining or re-ranking.
    Baseline,
    /// The better of two ranks for each query. That takes the right answer, so it is only a bound.
    Oracle,
}

/// One row of a [`Scoreboard`].
#[derive(Debug, Clone)]
pub struct Entry {
    name: String,
    kind: EntryKind,
    evaluation: Evaluation,
    basis: Basis,
}

/// What a result was made from, beside the images.
#[derive(Debug, Clone, Default)]
pub(super) struct Basis {
    pub(super) teacher: Teacher,
    pub(super) uses_time: bool,
    pub(super) travel_times: TravelTimes,
}

impl Entry {
    pub(super) fn new(name: &str, kind: EntryKind, evaluation: Evaluation) -> Self {
        Self { name: name.to_owned(), kind, evaluation, basis: Basis::default() }
    }

    pub(super) fn with_basis(self, basis: Basis) -> Self {
        Self { basis, ..self }
    }

    /// Whether training was told who some of its people are.
    pub fn uses_labels(&self) -> bool {
        matches!(self.basis.teacher, Teacher::Labels | Teacher::LabelsAndTracks)
    }

    /// Whether travel times joined the ranking.
    pub fn uses_time(&self) -> bool {
        self.basis.uses_time
    }

    /// What it learned from and what it ranked by, in words.
    #[doc(hidden)]
    pub fn basis(&self) -> String {
        let learning = match self.basis.teacher {
            Teacher::Nobody => "used no labels",
            Teacher::Tracks => "learned from tracks, without labels",
            Teacher::Labels => "learned from labels",
            Teacher::LabelsAndTracks => "learned from tracks and some labels",
        };
        let ranking = if self.uses_time() { "looks and travel times" } else { "looks alone" };
        format!("{learning}; ranked by {ranking}")
    }

    /// The travel times that it learned in the first trial, if it found a pattern.
    pub fn travel_times(&self) -> Option<&TravelTimes> {
        Some(&self.basis.travel_times).filter(|times| !times.routes().is_empty())
    }

    /// The pipeline's name, followed by the re-ranking's if there was one.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Why it is listed.
    pub fn kind(&self) -> EntryKind {
        self.kind
    }

    /// The scores.
    pub fn evaluation(&self) -> &Evaluation {
        &self.evaluation
    }

    /// What a reader must know beside the name, if anything.
    pub fn remark(&self) -> Option<&'static str> {
        match self.kind {
            _ if self.evaluation.uses_other_queries() => Some("uses the other queries"),
            EntryKind::Method => None,
            EntryKind::Baseline => Some("baseline"),
            EntryKind::Oracle => Some("a bound, not a method"),
        }
    }
}

/// What was found in the data, and how each pipeline did. It prints as a table.
#[derive(Debug, Clone)]
pub struct Scoreboard {
    pub(super) people: usize,
    pub(super) images: usize,
    pub(super) cameras: usize,
    /// Never empty.
    pub(super) entries: Vec<Entry>,
    pub(super) warnings: Vec<String>,
}

impl Scoreboard {
    /// The people in the data.
    pub fn people(&self) -> usize {
        self.people
    }

    /// The images in the data.
    pub fn images(&self) -> usize {
        self.images
    }

    /// The named cameras in the data.
    pub fn cameras(&self) -> usize {
        self.cameras
    }

    /// The protocol.
    pub fn protocol(&self) -> Protocol {
        self.first().protocol()
    }

    /// The number of trials.
    pub fn trials(&self) -> usize {
        self.first().trials().len()
    }

    /// The pipelines that were asked for, in order, and then the baselines.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The scores of the first pipeline.
    pub fn first(&self) -> &Evaluation {
        &self.entries[0].evaluation
    }

    /// Why the scores may be higher than real use would give: matches from the query's own camera,
    /// near copies, or a tiny gallery.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn write_setting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { people, images, cameras, .. }, first) = (self, self.first());
        writeln!(f, "People: {people}, images: {images}, cameras: {cameras}")?;
        writeln!(f, "Protocol: {}. {}", self.protocol(), self.protocol().description())?;
        let (trials, queries, gallery) = (self.trials(), first.queries(), first.gallery_size());
        writeln!(f, "Trials: {trials}, each with {queries} queries and {gallery} in the gallery")?;
        for &cause in SkipCause::ALL {
            if first.skipped_for(cause) > 0 {
                writeln!(f, "Queries skipped: {} ({cause})", first.skipped_for(cause))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Scoreboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_setting(f)?;
        let names = self.entries.iter().map(|entry| entry.name.chars().count());
        let width = names.max().unwrap_or(0);
        write!(f, "\n{:width$}", "")?;
        for rank in SHOWN_RANKS {
            write!(f, "{:>13}", format!("rank {rank}"))?;
        }
        writeln!(f, "{:>13}{:>10}", "mAP", "training")?;

        let has_spread = self.trials() > 1;
        for entry in &self.entries {
            let evaluation = &entry.evaluation;
            write!(f, "{:width$}", entry.name)?;
            let rates = SHOWN_RANKS.map(|rank| evaluation.matching_rate(rank));
            for figure in rates.into_iter().chain([evaluation.map()]) {
                match figure.percent() {
                    figure if has_spread => write!(f, "{:>13}", format!("{figure:.1}"))?,
                    figure => write!(f, "{:>13.1}", figure.mean())?,
                }
            }
            write!(f, "{:>8.2} s", evaluation.train_seconds().mean())?;
            match entry.remark() {
                Some(remark) => writeln!(f, "  {remark}")?,
                None => writeln!(f)?,
            }
        }
        let spread = if has_spread { ", mean ± standard deviation over the trials" } else { "" };
        write!(f, "\nRates in %{spread}. mAP is the step form.")?;
        for entry in &self.entries {
            write!(f, "\n`{}` {}.", entry.name, entry.basis())?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\nWarning: {warning}."))
    }
}

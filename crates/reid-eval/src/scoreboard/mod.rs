//! The results of several methods on the same trials.

mod entry;
mod json;

use std::fmt;

use reid_core::{Error, Labels, Result};

use crate::{Evaluation, Protocol, SkipCause};
pub use entry::{Entry, EntryKind, LearnedFrom};

const SHOWN_RANKS: [usize; 4] = [1, 5, 10, 20];

/// What was found in the data, and how each pipeline did. It prints as a table.
#[derive(Debug, Clone)]
pub struct Scoreboard {
    people: usize,
    images: usize,
    cameras: usize,
    /// Never empty.
    entries: Vec<Entry>,
    warnings: Vec<String>,
}

impl Scoreboard {
    /// Lists `entries`, which were scored on data with `labels`, by their kind. Fails if there are none.
    pub fn new(labels: &Labels, mut entries: Vec<Entry>, warnings: Vec<String>) -> Result<Self> {
        if entries.is_empty() {
            return Err(Error::input("a scoreboard needs an entry"));
        }
        entries.sort_by_key(Entry::kind);
        let (people, images) = (labels.person_count(), labels.len());
        Ok(Self { people, images, cameras: labels.camera_names().len(), entries, warnings })
    }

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
        self.entries[0].evaluation()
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
        let names = self.entries.iter().map(|entry| entry.name().chars().count());
        let width = names.max().unwrap_or(0);
        write!(f, "\n{:width$}", "")?;
        for rank in SHOWN_RANKS {
            write!(f, "{:>13}", format!("rank {rank}"))?;
        }
        writeln!(f, "{:>13}{:>10}", "mAP", "training")?;

        let has_spread = self.trials() > 1;
        for entry in &self.entries {
            let evaluation = entry.evaluation();
            write!(f, "{:width$}", entry.name())?;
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
            write!(f, "\n`{}` {}.", entry.name(), entry.basis())?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\nWarning: {warning}."))
    }
}

//! What every format's reader gives.

use reid_core::{Error, Result};

use super::Statement;
use super::classes::Classes;
use crate::limits;
use crate::tracking::row::TrackRow;
use crate::tracking::track_file::{Text, TrackFile};

/// A tracker's boxes of all classes, under its own numbers for frames.
#[derive(Default)]
pub(in crate::tracking) struct Boxes {
    pub(super) rows: Vec<TrackRow>,
    /// One for each row.
    pub(in crate::tracking) classes: Classes,
    /// The number of the first frame, if the format tells.
    pub(super) first_frame: Option<u64>,
    pub(super) are_fractions: bool,
    pub(super) sees_last_of_stride: bool,
    /// The file's text, if it is in the MOTChallenge format.
    pub(super) text: Option<Text>,
}

impl Boxes {
    /// `class` is its name and its number. Either may be empty.
    pub(super) fn push(
        &mut self,
        row: TrackRow,
        confidence: Option<f64>,
        class: [&str; 2],
    ) -> Result<()> {
        self.rows.push(confidence.map_or(row, |confidence| row.with_confidence(confidence)));
        self.classes.push(class);
        limits::check(self.rows.len() as u64, "rows", limits::IMAGES)
    }

    /// Keeps the rows that `is_kept` marks.
    pub(super) fn keep(&mut self, is_kept: &[bool]) {
        let mut marks = is_kept.iter();
        self.rows.retain(|_| marks.next() == Some(&true));
        self.classes.keep(is_kept);
    }

    /// Whether no box is larger than the frame, if that is 1 × 1.
    pub(super) fn seem_fractions(&self) -> bool {
        let is_small = |row: &TrackRow| row.bounds().iter().all(|own| own.abs() < 2.0);
        !self.rows.is_empty() && self.rows.iter().all(is_small)
    }

    /// Counts the frames from 1, and marks the boxes that are no person's.
    pub(in crate::tracking) fn settle(mut self, statement: &Statement) -> Result<TrackFile> {
        let lowest = self.rows.iter().map(|row| row.frame()).min();
        let first =
            statement.first_frame.or(lowest.filter(|&frame| frame == 0)).or(self.first_frame);
        if let Some((lowest, first)) = lowest.zip(first).filter(|(lowest, first)| lowest < first) {
            let problem = format!("there is a box in frame {lowest}, but `first_frame` is {first}");
            return Err(Error::input(problem));
        }
        let stated = statement.class.as_deref();
        let are_people = self.classes.people(stated, &self.rows, self.are_fractions)?;
        for (row, is_person) in self.rows.iter_mut().zip(are_people) {
            *row = row
                .placed(first.map_or(row.frame(), |first| row.frame() - first + 1), row.bounds());
            if !is_person {
                *row = row.of_another_class();
            }
        }
        Ok(TrackFile {
            text: self.text,
            frame_size: self.are_fractions.then_some([1.0; 2]),
            sees_last_of_stride: self.sees_last_of_stride,
            rows: self.rows,
        })
    }
}

//! One camera's rows, from a table that has those of several.

use std::collections::BTreeSet;

use reid_core::{Error, Result};

use super::boxes::Boxes;
use super::cells::whole;
use crate::reading::a_few;

/// The cameras that a table's rows name.
pub(super) struct Cameras<'a> {
    own: &'a str,
    seen: BTreeSet<String>,
    is_own: Vec<bool>,
}

impl<'a> Cameras<'a> {
    /// `own` is the site file's name for the camera.
    pub(super) fn new(own: &'a str) -> Self {
        Self { own, seen: BTreeSet::new(), is_own: Vec::new() }
    }

    /// Notes a row's cell. The camera 4 is the site's `c004`.
    pub(super) fn push(&mut self, cell: Option<&str>) {
        let Some(cell) = cell else { return self.is_own.push(true) };
        let number = whole(self.own.trim_start_matches(|letter: char| !letter.is_ascii_digit()));
        self.is_own.push(cell == self.own || number.is_some() && whole(cell) == number);
        if !self.seen.contains(cell) {
            self.seen.insert(cell.to_owned());
        }
    }

    /// Keeps the camera's boxes, or all if there is only one camera.
    pub(super) fn choose(self, mut boxes: Boxes) -> Result<Boxes> {
        if self.seen.len() > 1 {
            if !self.is_own.contains(&true) {
                return Err(Error::input(format!(
                    "the rows are from the cameras {}, and none is `{}`; use one of those in the \
                     site file's `camera`",
                    a_few(&self.seen),
                    self.own
                )));
            }
            boxes.keep(&self.is_own);
        }
        Ok(boxes)
    }
}

//! The latest tracklets that have left the window, from which a refit learns.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use reid_core::Time;

use super::look::Look;
use super::window::PieceId;

#[derive(Debug)]
pub(super) struct Past {
    pub(super) look: Arc<Look>,
    /// `None` until its leg is final.
    pub(super) person: Option<usize>,
    /// On the linker's clock.
    pub(super) seen: Time,
}

#[derive(Debug, Default)]
pub(super) struct History {
    pub(super) pieces: BTreeMap<PieceId, Past>,
    /// Who was last seen before this has been pushed out.
    pub(super) start: Option<Time>,
}

impl History {
    /// Beyond `most`, the tracks that started first go.
    pub(super) fn add(&mut self, look: Look, seen: Time, most: usize) {
        self.pieces.insert(look.id(), Past { look: Arc::new(look), person: None, seen });
        while self.pieces.len() > most {
            self.pieces.pop_first();
            self.start = self.pieces.first_key_value().map(|own| own.1.seen);
        }
    }

    /// Gives `person` those of a track's pieces that have none yet.
    pub(super) fn assign(&mut self, track: usize, person: usize) {
        for (_, own) in self.pieces.range_mut(of_track(track)) {
            own.person.get_or_insert(person);
        }
    }

    pub(super) fn has_track(&self, track: usize) -> bool {
        self.pieces.range(of_track(track)).next().is_some()
    }
}

fn of_track(track: usize) -> RangeInclusive<PieceId> {
    (track, 0)..=(track, usize::MAX)
}

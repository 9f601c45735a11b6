//! Takes a linker's people up from a gallery.

use std::collections::HashMap;
use std::time::{SystemTime, UNIX_EPOCH};

use reid_core::Result;
use reid_gallery::Filter;
use reid_track::{Look, Span, Track};

use super::linker::Linker;
use crate::gallery::Gallery;
use crate::link::keeping::{last_number, number_named};

impl Linker {
    /// A linker that keeps its people in `gallery`, with the gallery's model, and goes on with those
    /// who are there. After a kill, only the tracks that had no final answer are lost.
    ///
    /// Each final answer writes a [`Visit`](crate::Visit) and a few views, under the person's number.
    /// Give the gallery a [cap](Gallery::with_cap) on views, which leaves the visits alone. Whoever
    /// is erased or expires there is forgotten here too. One linker writes to a gallery at a time.
    pub fn with_gallery(gallery: Gallery) -> Result<Self> {
        let mut linker = Self::new(gallery.model().clone());
        let mut looks = HashMap::<_, Look>::new();
        for record in gallery.records(&Filter::new())? {
            if let Some(person) = record.item().person().and_then(number_named) {
                looks.entry(person).or_default().absorb(&Look::of(record.code()));
            }
        }
        for visit in gallery.visits(&Filter::new())? {
            let Some(person) = number_named(visit.person()) else { continue };
            let span = Span { start: since_epoch(visit.start()), end: since_epoch(visit.end()) };
            let track = Track {
                camera: linker.camera(visit.camera(), i64::MIN)?,
                span: Some(span),
                person: None,
            };
            linker.memory.remember(
                person,
                track,
                &looks.remove(&person).unwrap_or_default(),
                span.end,
            );
        }
        linker.last_number = last_number(&gallery)?;
        linker.gallery = Some(gallery);
        Ok(linker)
    }
}

fn since_epoch(time: SystemTime) -> i64 {
    let seconds = time.duration_since(UNIX_EPOCH);
    reid_track::microseconds(
        seconds.map_or_else(|before| -before.duration().as_secs_f64(), |after| after.as_secs_f64()),
    )
}

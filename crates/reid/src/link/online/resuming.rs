//! Takes a linker's people up from a gallery.

use std::collections::{BTreeMap, HashMap};

use reid_core::{CameraId, Result, Time};
use reid_gallery::Filter;
use reid_track::Track;
use reid_track::live::{Gauge, Look};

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
        let mut looks = HashMap::<_, BTreeMap<_, Look>>::new();
        for record in gallery.records(&Filter::new())? {
            if let Some(person) = record.item().person().and_then(number_named) {
                let camera = record.item().camera().map(CameraId::named);
                let own = looks.entry(person).or_default().entry(camera).or_default();
                own.absorb(&Look::of(record.code(), camera));
            }
        }
        for visit in gallery.visits(&Filter::new())? {
            let Some(person) = number_named(visit.person()) else { continue };
            let span = visit.span();
            let track = Track {
                camera: linker.camera(visit.camera(), Time::MIN)?,
                span: Some(span),
                person: None,
            };
            let gauge = Gauge::of(gallery.model().metric());
            // A person's first visit brings all their views.
            let own = looks.remove(&person).unwrap_or_else(|| [(None, Look::default())].into());
            own.values()
                .for_each(|look| linker.memory.remember(person, track, (gauge, look), span.end()));
        }
        linker.last_number = last_number(&gallery)?;
        linker.gallery = Some(gallery);
        Ok(linker)
    }
}

//! What a result was made from, as far as a gallery or a folder must know it.

use std::collections::{HashMap, HashSet};

use reid_core::{Correction, Span};
use reid_gallery::VideoFile;

use super::material::Material;

/// A camera and a track's name.
pub(super) type TrackName = (String, String);

#[derive(Debug, Clone, Default)]
pub(super) struct Provenance {
    /// All tracks, also those that are nobody's.
    pub(super) tracks: HashMap<TrackName, Option<Span>>,
    /// The tracks that a pin or a correction names.
    pub(super) corrected: HashSet<TrackName>,
    pub(super) videos: Vec<VideoFile>,
    #[cfg_attr(not(feature = "images"), expect(dead_code))]
    pub(super) corrections: Vec<Correction>,
    /// The track of each row, unless the rows are boxes.
    #[cfg_attr(not(feature = "images"), expect(dead_code))]
    pub(super) row_tracks: Vec<String>,
}

impl Provenance {
    pub(super) fn of(
        material: &Material,
        corrections: &[Correction],
        apart: &[[TrackName; 2]],
    ) -> Self {
        let named = corrections.iter().flat_map(Correction::stretches);
        let named = named.map(|own| (own.camera().to_owned(), own.track().to_owned()));
        let corrected = named.chain(apart.iter().flatten().cloned());
        let mut tracks = HashMap::<_, Option<Span>>::new();
        for (tracklet, source) in material.tracklets.iter().zip(&material.sources) {
            let name = (tracklet.camera().to_owned(), material.names[tracklet.track()].0.clone());
            let span = tracks.entry(name).or_default();
            *span = span.iter().copied().chain(source.span).reduce(Span::with);
        }
        let mut row_tracks = Vec::new();
        if material.tracklets.iter().all(|own| own.sightings().is_empty()) {
            row_tracks.resize(material.row_count, String::new());
            for (tracklet, source) in material.tracklets.iter().zip(&material.sources) {
                let (name, _) = &material.names[tracklet.track()];
                source.rows.iter().for_each(|&row| row_tracks[row].clone_from(name));
            }
        }
        let (corrected, corrections) = (corrected.collect(), corrections.to_vec());
        Self { tracks, corrected, videos: Vec::new(), corrections, row_tracks }
    }
}

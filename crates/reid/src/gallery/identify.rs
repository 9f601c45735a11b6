//! Match or unknown.

use std::collections::btree_map::{BTreeMap, Entry};

use reid_calibrate::{Calibration, Lookup};
use reid_core::{BoundingBox, Error, ErrorKind, Geometry, ImageView, Matrix, Result, Samples};
use reid_gallery::{Filter, Hit, Search};

use super::searching::for_each_box;
use super::{Gallery, Query};

/// The answer to "have we seen this person?".
#[derive(Debug, Clone, PartialEq)]
pub struct Identity {
    nearest: Option<Hit>,
    threshold: f32,
}

impl Identity {
    /// The item that the query matches, or `None` for someone unknown.
    pub fn hit(&self) -> Option<&Hit> {
        self.nearest().filter(|hit| hit.distance() <= self.threshold)
    }

    /// The person that the query matches, or `None` for someone unknown. An item without a person
    /// answers with its key.
    pub fn person(&self) -> Option<&str> {
        self.hit().map(|hit| hit.person().unwrap_or(hit.key()))
    }

    /// The nearest item, even if it is too far to match.
    pub fn nearest(&self) -> Option<&Hit> {
        self.nearest.as_ref()
    }

    /// The greatest distance that counted as a match for this query.
    pub fn threshold(&self) -> f32 {
        self.threshold
    }
}

impl Gallery {
    /// Names the person in `query`, or answers that they are unknown.
    ///
    /// `false_match_rate` is the share of strangers that may be taken for someone in the gallery,
    /// such as 0.01. The nearest person must stand out from the next nearest, so name the people or
    /// tracks of items that show one person. It finds most where all items name their person.
    /// The model needs a [`Calibration`].
    pub fn identify<'a>(
        &self,
        query: impl Into<Query<'a>>,
        false_match_rate: f64,
    ) -> Result<Identity> {
        Ok(self.identify_all([query], false_match_rate, &Filter::new())?.swap_remove(0))
    }

    /// [Identifies](Self::identify) each query among the items that `filter` admits. Fewer items
    /// allow a wider threshold.
    ///
    /// The queries are also judged against each other, as somebody whom another query fits better is a
    /// weaker match. So many different people at once are found more often than each alone, at the same rate.
    pub fn identify_all<'a>(
        &self,
        queries: impl IntoIterator<Item = impl Into<Query<'a>>>,
        false_match_rate: f64,
        filter: &Filter,
    ) -> Result<Vec<Identity>> {
        self.decide(&Vec::from_iter(queries.into_iter().map(Into::into)), false_match_rate, filter)
    }

    /// [Identifies](Self::identify) each detection in a frame of `camera`. A bad box fails alone.
    pub fn identify_frame(
        &self,
        frame: ImageView<'_>,
        camera: Option<&str>,
        boxes: &[BoundingBox],
        false_match_rate: f64,
        filter: &Filter,
    ) -> Result<Vec<Result<Identity>>> {
        for_each_box(frame, camera, boxes, |queries| self.decide(queries, false_match_rate, filter))
    }

    fn decide(&self, queries: &[Query<'_>], rate: f64, filter: &Filter) -> Result<Vec<Identity>> {
        let calibration = self.model.calibration().ok_or_else(|| {
            let message = "the model is not calibrated; train it on more people, or call \
                           `Model::calibrated` with crops of people known to differ";
            Error::new(ErrorKind::Unsupported, message)
        })?;
        let search = Search::people(Calibration::CANDIDATES).with_filter(filter.clone());
        let (found, codes) = self.with_codes(queries, |tracks| {
            Ok((
                self.store.search(self.space(), tracks, &search, &self.cx)?,
                self.points_of(tracks),
            ))
        })?;
        let distances =
            Vec::from_iter(found.iter().map(|hits| Vec::from_iter(hits.iter().map(Hit::distance))));
        let names: Vec<Option<Vec<_>>> =
            found.iter().map(|hits| hits.iter().map(Hit::person).collect()).collect();
        let (mut counts, mut lookups) = (BTreeMap::new(), Vec::new());
        for (at, query) in queries.iter().enumerate() {
            let is_elsewhere = |hit: &Hit| {
                hit.item().camera().zip(query.camera.as_deref()).is_some_and(|(a, b)| a != b)
            };
            lookups.push(Lookup {
                distances: &distances[at],
                names: names[at].as_deref(),
                are_elsewhere: found[at].iter().all(is_elsewhere),
                is_track: query.frames.len() > 1,
                items: match counts.entry(query.camera.as_deref()) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => *new.insert(self.items_by_camera(query, filter)?),
                },
            });
        }
        let thresholds =
            calibration.thresholds_for(&lookups, codes.as_ref().map(Matrix::view), rate)?;
        let identity = |(hits, threshold): (&Vec<Hit>, f32)| Identity {
            nearest: hits.first().cloned(),
            threshold,
        };
        Ok(found.iter().zip(thresholds).map(identity).collect())
    }

    /// The mean code of each track, if codes are points in space.
    fn points_of(&self, tracks: &[Samples<'_>]) -> Option<Matrix> {
        let mean = |track: usize, column: usize| {
            let frames = tracks[track].rows();
            frames.iter().map(|code| code[column]).sum::<f32>() / frames.nrows() as f32
        };
        let is_flat = self.model.metric().geometry() == Geometry::SquaredEuclidean;
        is_flat.then(|| Matrix::from_fn(tracks.len(), self.model.code_dim(), mean))
    }

    /// The items of other cameras than the query's, and those of its own.
    fn items_by_camera(&self, query: &Query<'_>, filter: &Filter) -> Result<[usize; 2]> {
        let items = self.count(filter)?;
        let elsewhere = match &query.camera {
            Some(camera) => self.count(&filter.clone().without_camera(camera))?,
            None => items,
        };
        Ok([elsewhere, items.saturating_sub(elsewhere)])
    }
}

//! One division of the images into training, queries and gallery.

use std::ops::Range;

use reid_core::{CameraId, Context, Layout, Matrix, Result, Samples};

use crate::{Outcome, TrialScore};

/// How the frames of two tracks give one distance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pooling {
    /// One random frame of the query's track meets five evenly spaced frames of each gallery track,
    /// and the least distance counts. Training takes five frames of each track too.
    BestOfFive,
    /// The mean distance over all pairs of frames counts.
    Mean,
}

/// The images that play one part in a [`Trial`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Subset {
    indices: Vec<usize>,
    people: Vec<usize>,
    cameras: Vec<Option<CameraId>>,
    /// The runs of images that are ranked as one: tracks, or else single images.
    entries: Vec<Range<usize>>,
    /// The track of each entry.
    pub(crate) tracks: Vec<usize>,
}

impl Subset {
    /// The number of images.
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// Whether there are no images.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// Each image's place in the labels from which the trial was made.
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// Each image's person. The numbers agree between the subsets of a trial.
    pub fn people(&self) -> &[usize] {
        &self.people
    }

    /// Each image's camera as a method should see it. Protocols that deal images to the two sides
    /// at random give the side here, not the true camera.
    pub fn cameras(&self) -> &[Option<CameraId>] {
        &self.cameras
    }

    /// Joins `rows`, one for each image of this subset, with their layout and cameras.
    pub fn samples<'a>(&'a self, rows: &'a Matrix, layout: &Layout) -> Result<Samples<'a>> {
        Samples::new(rows).with_layout(layout)?.with_cameras(&self.cameras)
    }

    pub(crate) fn entries(&self) -> &[Range<usize>] {
        &self.entries
    }

    /// The image that stands for an entry.
    pub(crate) fn middle_frame(&self, entry: usize) -> usize {
        let frames = &self.entries[entry];
        self.indices[frames.start.midpoint(frames.end)]
    }

    /// Adds `frames` as one entry.
    pub(crate) fn push(
        &mut self,
        frames: &[usize],
        person: usize,
        camera: Option<CameraId>,
        track: usize,
    ) {
        self.tracks.push(track);
        let start = self.len();
        self.indices.extend(frames);
        self.people.resize(self.len(), person);
        self.cameras.resize(self.len(), camera);
        self.entries.push(start..self.len());
    }
}

/// One division of the images into training, queries and gallery. A [`Plan`](crate::Plan) makes it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Trial {
    pub(crate) number: usize,
    pub(crate) image_count: usize,
    pub(crate) train: Subset,
    pub(crate) queries: Subset,
    pub(crate) gallery: Subset,
    pub(crate) query_tracks: Vec<Vec<usize>>,
    pub(crate) pooling: Option<Pooling>,
    pub(crate) ignores_same_camera: bool,
}

impl Trial {
    /// The trial's place in its plan, counting from 0.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The only images that a method may fit anything to.
    pub fn train(&self) -> &Subset {
        &self.train
    }

    /// The images searched for.
    pub fn queries(&self) -> &Subset {
        &self.queries
    }

    /// The images searched through.
    pub fn gallery(&self) -> &Subset {
        &self.gallery
    }

    /// The frames that a method may use as examples of one of the [`queries`](Self::queries): its
    /// whole track under [`Pooling::BestOfFive`], and otherwise the query alone. Like slice
    /// indexing, it panics if there is no such query.
    pub fn query_track(&self, query: usize) -> &[usize] {
        self.query_tracks.get(query).map_or(&self.queries.indices[query..=query], Vec::as_slice)
    }

    /// How scoring turns distances between frames into distances between tracks. With `None`,
    /// each image stands alone. A method always answers image by image.
    pub fn pooling(&self) -> Option<Pooling> {
        self.pooling
    }

    /// Whether images of the query's person from the query's camera are left out of its ranking.
    /// Those of its own track always are.
    pub fn ignores_same_camera(&self) -> bool {
        self.ignores_same_camera
    }

    /// Scores a method's answer. Fails on a distance that is not finite, and if no query has a
    /// match.
    pub fn score(&self, outcome: &Outcome, cx: &Context) -> Result<TrialScore> {
        let mut score = TrialScore::new(self, &outcome.source(self)?, cx)?;
        score.train_seconds = outcome.train_seconds();
        score.uses_other_queries = outcome.uses_other_queries();
        Ok(score)
    }
}

//! IDF1, IDP and IDR (Ristani et al., ECCV workshops 2016).

mod distractors;
mod matching;

use std::collections::HashMap;
use std::hash::Hash;

use distractors::without_those_on_distractors;
use matching::heaviest_matching;

/// The intersection over union from which two boxes may show one person.
const LEAST_OVERLAP: f64 = 0.5;

/// How well given people agree with the true ones.
///
/// Each true person is paired with at most one given person, so that as many crops or boxes as
/// possible are named rightly. Splitting a person and merging two both cost. With nothing to divide
/// by, a rate is 0.
///
/// ```
/// use reid_eval::IdentityScore;
///
/// // Ann is split in two, and her second half is merged with Bob.
/// let score = IdentityScore::of_items([("ann", 1), ("ann", 1), ("ann", 2), ("bob", 2)]);
/// assert_eq!((score.true_positives(), score.idf1()), (3, 0.75));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct IdentityScore {
    true_positives: usize,
    true_count: usize,
    given_count: usize,
}

/// Where a person is in one frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PersonBox {
    picture: (usize, u64),
    person: u64,
    bounds: [f64; 4],
    role: Role,
}

/// What a true box is there for.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Role {
    Person,
    Distractor,
    Ignored,
}

impl PersonBox {
    /// `bounds` are the left, top, width and height. `person` means the same in all recordings.
    pub fn new(recording: usize, frame: u64, person: u64, bounds: [f64; 4]) -> Self {
        Self { picture: (recording, frame), person, bounds, role: Role::Person }
    }

    /// A true box that nobody need find, and on which a given box is not counted, such as a reflection.
    pub fn distractor(recording: usize, frame: u64, bounds: [f64; 4]) -> Self {
        Self { role: Role::Distractor, ..Self::new(recording, frame, 0, bounds) }
    }

    /// A true box that nobody need find, and on which a given box is wrong, such as a car's.
    pub fn ignored(recording: usize, frame: u64, bounds: [f64; 4]) -> Self {
        Self { role: Role::Ignored, ..Self::new(recording, frame, 0, bounds) }
    }

    /// The intersection over union, if the two may show one person.
    fn overlap(&self, other: &Self) -> Option<f64> {
        let (a, b) = (self.bounds, other.bounds);
        let shared = |axis: usize| {
            ((a[axis] + a[axis + 2]).min(b[axis] + b[axis + 2]) - a[axis].max(b[axis])).max(0.0)
        };
        let both = shared(0) * shared(1);
        Some(both / (a[2] * a[3] + b[2] * b[3] - both)).filter(|&own| own >= LEAST_OVERLAP)
    }
}

impl IdentityScore {
    /// Scores items such as crops, each with its true and its given person. The three rates are then
    /// equal.
    pub fn of_items<T: Hash + Eq, G: Hash + Eq>(items: impl IntoIterator<Item = (T, G)>) -> Self {
        let items: Vec<_> = items.into_iter().collect();
        let count = items.len();
        Self { true_positives: heaviest_matching(items), true_count: count, given_count: count }
    }

    /// Scores boxes, which agree where their intersection is at least half of their union, as in
    /// TrackEval and py-motmetrics.
    pub fn of_boxes(truth: &[PersonBox], given: &[PersonBox]) -> Self {
        let mut pictures = by_picture(given);
        for (picture, real) in by_picture(truth) {
            pictures
                .entry(picture)
                .and_modify(|own| *own = without_those_on_distractors(own, &real));
        }
        let truth = Vec::from_iter(truth.iter().filter(|real| real.role == Role::Person));
        let agreements = truth.iter().flat_map(|real| {
            let others = pictures.get(&real.picture).into_iter().flatten();
            let agreeing = others.filter(|other| real.overlap(other).is_some());
            agreeing.map(|other| (real.picture, real.person, other.person))
        });
        // A person with two boxes in one frame is still right only once.
        let mut agreements: Vec<_> = agreements.collect();
        agreements.sort_unstable();
        agreements.dedup();
        let pairs = agreements.into_iter().map(|(_, real, given)| (real, given));
        Self {
            true_positives: heaviest_matching(pairs),
            true_count: truth.len(),
            given_count: pictures.values().map(Vec::len).sum(),
        }
    }

    /// The number of items or boxes that are named rightly.
    pub fn true_positives(&self) -> usize {
        self.true_positives
    }

    /// Precision: the share of the given ones that are right.
    pub fn idp(&self) -> f64 {
        share(self.true_positives, self.given_count)
    }

    /// Recall: the share of the true ones that are found under the right person.
    pub fn idr(&self) -> f64 {
        share(self.true_positives, self.true_count)
    }

    /// The harmonic mean of precision and recall.
    pub fn idf1(&self) -> f64 {
        share(2 * self.true_positives, self.true_count + self.given_count)
    }
}

fn by_picture(boxes: &[PersonBox]) -> HashMap<(usize, u64), Vec<&PersonBox>> {
    let mut pictures = HashMap::<_, Vec<_>>::new();
    for one in boxes {
        pictures.entry(one.picture).or_default().push(one);
    }
    pictures
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

//! Single rankings, for reports.

use super::truth::Truth;

const SHOWN: usize = 10;

/// One query with the head of its ranking.
///
/// Images are given by their place in the labels. A track is shown by its middle frame.
#[derive(Debug, Clone, PartialEq)]
pub struct QueryExample {
    query: usize,
    rank: f64,
    true_match: RankedImage,
    top: Vec<RankedImage>,
}

impl QueryExample {
    /// The ranking that `row` gives for the entry `query`, unless that has no match.
    pub(super) fn new(truth: &Truth<'_>, query: usize, rank: f64, row: &[f32]) -> Option<Self> {
        let relevant = truth.relevant(query);
        let closer = |a: &usize, b: &usize| row[*a].total_cmp(&row[*b]).then(a.cmp(b));
        let ranked = |entry: usize| RankedImage {
            image: truth.trial.gallery().middle_frame(entry),
            distance: row[entry],
            is_match: relevant.matches.contains(&entry),
        };
        let mut order: Vec<usize> = (0..row.len()).collect();
        let head = SHOWN + relevant.ignored.len();
        if head < order.len() {
            order.select_nth_unstable_by(head, closer);
            order.truncate(head);
        }
        order.retain(|entry| relevant.ignored.binary_search(entry).is_err());
        order.sort_unstable_by(closer);
        Some(Self {
            query: truth.trial.queries().middle_frame(query),
            rank,
            true_match: ranked(relevant.matches.iter().copied().min_by(closer)?),
            top: order.into_iter().take(SHOWN).map(ranked).collect(),
        })
    }

    /// The query image.
    pub fn query(&self) -> usize {
        self.query
    }

    /// The rank of the first match, counting from 1. Among equal distances it is the mean rank.
    pub fn rank(&self) -> f64 {
        self.rank
    }

    /// The closest image of the query's person, wherever it ranks.
    pub fn true_match(&self) -> RankedImage {
        self.true_match
    }

    /// Up to ten closest gallery images, the closest first.
    pub fn top(&self) -> &[RankedImage] {
        &self.top
    }
}

/// A gallery image in a [`QueryExample`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RankedImage {
    image: usize,
    distance: f32,
    is_match: bool,
}

impl RankedImage {
    /// The image's place in the labels.
    pub fn image(self) -> usize {
        self.image
    }

    /// Its distance from the query.
    pub fn distance(self) -> f32 {
        self.distance
    }

    /// Whether it shows the query's person.
    pub fn is_match(self) -> bool {
        self.is_match
    }
}

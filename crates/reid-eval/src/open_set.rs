//! Identification when the person may be absent from the gallery.

/// One trial's identification rate against its false-match rate.
///
/// The answer to a query is its closest gallery entry if that lies within a threshold, and
/// "unknown" otherwise. The *identification rate* is the share of queries with their person in the
/// gallery that get the right answer. The *false-match rate* is the share of the other queries that
/// get any answer but "unknown". [`Plan::with_absent_share`](crate::Plan::with_absent_share) makes
/// trials with both kinds of query.
///
/// ```
/// use reid_core::{Context, Label, Labels, Rows};
///
/// let queries: Labels = ["ann", "bob", "stranger"].into_iter().map(Label::new).collect();
/// let gallery: Labels = ["ann", "bob"].into_iter().map(Label::new).collect();
/// let distances = Rows::new(&[1.0, 9.0, 8.0, 5.0, 3.0, 7.0], 2)?;
/// let result = reid_eval::score_distances(distances, &queries, &gallery, &Context::new())?;
///
/// // To turn the stranger away, the threshold must lie under 3, which loses Bob.
/// let open_set = result.trials()[0].open_set().unwrap();
/// assert_eq!(open_set.identification_rate(0.0), 0.5);
/// assert_eq!(open_set.at_threshold(5.0).false_match_rate(), 1.0);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct OpenSet {
    /// For queries with a match: its distance, ascending, and the probability that it ranks first.
    present: Vec<(f32, f64)>,
    /// For the other queries: the least distance, ascending.
    absent: Vec<f32>,
}

impl OpenSet {
    /// Gives `None` unless there are queries of both kinds.
    pub(crate) fn new(mut present: Vec<(f32, f64)>, mut absent: Vec<f32>) -> Option<Self> {
        present.sort_by(|a, b| a.0.total_cmp(&b.0));
        absent.sort_by(f32::total_cmp);
        (!present.is_empty() && !absent.is_empty()).then_some(Self { present, absent })
    }

    /// The rates when distances up to and including `threshold` are accepted.
    pub fn at_threshold(&self, threshold: f32) -> OperatingPoint {
        let false_matches = self.absent.partition_point(|&distance| distance <= threshold);
        let accepted = self.present.iter().take_while(|(distance, _)| *distance <= threshold);
        OperatingPoint {
            threshold,
            false_match_rate: false_matches as f64 / self.absent.len() as f64,
            identification_rate: accepted.fold(0.0, |sum, (_, right)| sum + right)
                / self.present.len() as f64,
        }
    }

    /// The best identification rate among thresholds with at most this false-match rate.
    ///
    /// The threshold is chosen on the test queries themselves, so this measures the metric and not
    /// a calibration. [`at_threshold`](Self::at_threshold) measures that.
    pub fn identification_rate(&self, false_match_rate: f64) -> f64 {
        let is_allowed =
            |count: &usize| *count as f64 / self.absent.len() as f64 <= false_match_rate;
        let allowed = (1..=self.absent.len()).take_while(is_allowed).count();
        let threshold = self.absent.get(allowed).map_or(f32::MAX, |refused| refused.next_down());
        self.at_threshold(threshold).identification_rate
    }

    /// The highest threshold for each false-match rate that can be reached, from 0 up to 1.
    pub fn curve(&self) -> Vec<OperatingPoint> {
        let thresholds = self.absent.chunk_by(|a, b| a == b).map(|equal| equal[0].next_down());
        thresholds.chain([f32::MAX]).map(|threshold| self.at_threshold(threshold)).collect()
    }
}

/// A threshold with the rates of an [`OpenSet`] there.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OperatingPoint {
    threshold: f32,
    false_match_rate: f64,
    identification_rate: f64,
}

impl OperatingPoint {
    /// The greatest distance accepted.
    pub fn threshold(self) -> f32 {
        self.threshold
    }

    /// The share of queries for absent people that are matched with someone.
    pub fn false_match_rate(self) -> f64 {
        self.false_match_rate
    }

    /// The share of queries for present people that are matched rightly.
    pub fn identification_rate(self) -> f64 {
        self.identification_rate
    }
}

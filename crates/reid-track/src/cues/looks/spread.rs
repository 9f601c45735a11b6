//! The likeness of strangers and of one person, as two bell curves.

use super::likeness::Compared;
use crate::statistics::median;

/// One person's likeness is first taken to lie at this share of the likeness within a track, or
/// without tracks, this many deviations above that of strangers. It varies by a third of that.
const SHARE_OF_ONE_TRACK: f32 = 0.7;
/// A metric that was fitted to the tracks themselves makes their halves nearly equal, which tells nothing.
const MOST_OF_ONE_TRACK: f32 = 1.2;
const USUAL_LEAD: f32 = 3.0;
const USUAL_VARIATION: f32 = 0.33;

/// Some descriptors lose most of their likeness between cameras. The best matches show how much, unless
/// they are strangers, so they are taken to lie at least this many deviations above those.
const LEAST_LEAD_ACROSS: f32 = 4.0;

/// The mean and deviation of the cosine between strangers, where there are hardly any to measure.
const USUAL_STRANGERS: [f32; 2] = [0.0, 0.2];

/// These guesses count as this many pairs.
const GUESSED_PAIRS: f32 = 4.0;

/// Look-alikes give strangers a heavy tail: Student's, with this many degrees of freedom.
const STRANGERS_FREEDOM: f32 = 5.0;

/// What is left of a company's closeness where nobody has come back.
const WITHOUT_MATCHES: f32 = 0.7;

/// A match may fall short of the usual one by at least this share of it.
const LEAST_SHORTFALL: f32 = 0.3;

/// No two people lie more deviations apart than this, however alike the strangers of a sample are.
const LONGEST_LEAD: f32 = 10.0;

/// The distributions of likeness.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spread {
    strangers: f32,
    deviation: f32,
    /// How far one person lies above strangers when seen well, and how much that varies.
    lead: f32,
    variation: f32,
    /// The share of both that is lost between two cameras.
    loss: f32,
    /// The median lead of the pairs that were found, and how far they fall short of it.
    typical: [f32; 2],
    closeness: f32,
}

impl Spread {
    /// Before anybody is known, most of `pairs` are strangers. `within_track` is the usual likeness of
    /// the two halves of a track, and `best_across` that of a track's nearest on another camera.
    pub(crate) fn guessed(
        pairs: &[Compared],
        within_track: Option<f32>,
        best_across: Option<f32>,
        is_cosine: bool,
    ) -> Self {
        let all = Vec::from_iter(pairs.iter().map(|pair| pair.of_means));
        let middle = median(all.clone()).unwrap_or(0.0);
        let usual = if is_cosine { USUAL_STRANGERS } else { [middle, 0.2 * middle.abs()] };
        let strangers = shrunk(usual[0], all.iter().map(|_| (middle, 1.0)));
        let squares = all.iter().map(|own| ((own - middle).powi(2), 1.0));
        let deviation = shrunk(usual[1].powi(2), squares).sqrt().max(f32::EPSILON);
        let by_track = within_track.map(|own| {
            SHARE_OF_ONE_TRACK
                * (own - strangers).min(if is_cosine { MOST_OF_ONE_TRACK } else { f32::MAX })
        });
        let lead = by_track.unwrap_or(USUAL_LEAD * deviation).max(deviation);
        let variation = USUAL_VARIATION * lead;
        let across =
            best_across.map_or(lead, |own| (own - strangers).max(LEAST_LEAD_ACROSS * deviation));
        Self {
            strangers,
            deviation,
            lead,
            variation,
            loss: (1.0 - across / lead).max(0.0),
            typical: [0.0, f32::INFINITY],
            closeness: 0.0,
        }
    }

    /// The spread of pairs that were found to be the `same` person, and of the `others`. `matched` is
    /// the share of tracks that have a match, and `closeness` is that of the company.
    pub(crate) fn measured(
        self,
        [same, others]: [&[Compared]; 2],
        matched: f32,
        closeness: f32,
    ) -> Self {
        let strangers = shrunk(self.strangers, others.iter().map(|pair| (pair.of_means, 1.0)));
        let above = |pair: &Compared| pair.of_means - strangers;
        // The upper half also holds the matches that were missed.
        let below = others.iter().map(above).filter(|&own| own < 0.0);
        let deviation = shrunk(self.deviation.powi(2), below.map(|own| (own * own, 1.0))).sqrt();
        let restored = |pair: &Compared| above(pair) / self.kept(*pair);
        let leads =
            same.iter().map(|pair| (restored(pair) / pair.reliability, pair.reliability.powi(2)));
        let lead = shrunk(self.lead, leads.clone());
        let misses =
            same.iter().map(|pair| ((restored(pair) - lead * pair.reliability).powi(2), 1.0));
        let variation = shrunk(self.variation.powi(2), misses).sqrt();

        let typical = median(leads.clone().map(|own| own.0).collect()).unwrap_or(0.0);
        let shortfalls = leads.map(|own| typical - own.0).filter(|&own| own >= 0.0);
        let shortfall =
            (1.48 * median(shortfalls.collect()).unwrap_or(0.0)).max(LEAST_SHORTFALL * typical);

        // In a crowd, groups of look-alikes would pass for people and then confirm themselves. So
        // there only what makes links harder is believed.
        let closeness = closeness * (WITHOUT_MATCHES + (1.0 - WITHOUT_MATCHES) * matched);
        let believed = |found: f32, guess: f32| found.max(guess + closeness * (found - guess));
        let deviation = deviation.max((1.0 - self.loss) * lead / LONGEST_LEAD);
        let deviation = believed(deviation, self.deviation);
        Self {
            strangers,
            deviation,
            lead: believed(lead, self.lead),
            loss: self.loss,
            // A crowd's matches were chosen for their likeness, and so vary less than all do.
            variation: variation.max(deviation).max((1.0 - closeness) * USUAL_VARIATION * lead),
            // Where few have a match, those that were found are only the plainest.
            typical: [typical, shortfall.max(f32::EPSILON) / matched.sqrt()],
            closeness,
        }
    }

    /// The usual spread of cosines, around these strangers' mean.
    pub(crate) fn usual(self) -> Self {
        Self { strangers: self.strangers, ..Self::guessed(&[], None, None, true) }
    }

    pub(super) fn log_odds(self, pair: Compared) -> f32 {
        // The means of large groups bring out whatever they share, which in a crowd is their clothes.
        let found =
            pair.of_tracks + self.closeness * (pair.of_means - pair.of_tracks) - self.strangers;
        let [lead, variation] = [self.lead, self.variation].map(|own| own * self.kept(pair));
        let variation = variation.max(self.deviation.min(self.variation));
        // Beyond the two peaks the curves stay level, or their tails would cross again.
        let shortfall = (lead * pair.reliability - found).max(0.0) / variation;
        let excess = found.max(0.0) / self.deviation;
        let freedom = STRANGERS_FREEDOM / (1.0 - self.closeness).max(0.01);
        (freedom + 1.0) / 2.0 * (excess.powi(2) / freedom).ln_1p() - shortfall.powi(2) / 2.0
            + (self.deviation / variation).ln()
    }

    /// What speaks against a pair that is less alike than the matches of the site are.
    pub(super) fn shortfall(self, pair: Compared) -> f32 {
        let [lead, spread] = self.typical;
        let found = (pair.of_tracks - self.strangers) / self.kept(pair);
        let short = (lead * pair.reliability - found).max(0.0);
        -(short / spread).powi(2) / 2.0
    }

    /// The share of one person's lead that the cameras of `pair` leave.
    fn kept(self, pair: Compared) -> f32 {
        1.0 - self.loss * pair.across
    }
}

/// The weighted mean of `values`, drawn towards `guess` while they are few.
fn shrunk(guess: f32, values: impl Iterator<Item = (f32, f32)>) -> f32 {
    let start = [guess * GUESSED_PAIRS, GUESSED_PAIRS].map(f64::from);
    let add = |[sum, total]: [f64; 2], (value, weight)| {
        [sum + f64::from(value * weight), total + f64::from(weight)]
    };
    let [sum, total] = values.fold(start, add);
    (sum / total) as f32
}

//! Links tracklets into people, all at once. The result is a pure function of its inputs.
//!
//! Whether two groups of tracklets are one person is a prior plus a sum of log likelihood ratios, as
//! in record linkage (Fellegi and Sunter, 1969).
//!
//! 1. The cues of neighbors join tracklets into sure groups.
//! 2. The prior, looks and travel times are learned from the people that they themselves find.
//! 3. The solver joins whatever is more likely than not, and lets parts change sides.
//! 4. Scraps, duplicates and things that never move are left to nobody.
//!
//! Long footage takes these steps in windows of time, whose people are then joined.

mod corrections;
mod cuts;
mod evidence;
mod explaining;
mod graph;
mod judge;
mod learning;
mod nobody;
mod pieces;
mod prior;
mod problem;
mod routes;
mod scorer;
mod settling;
mod site;
mod stitching;
mod sure;
mod survey;
mod tree;
mod windows;

use std::ops::RangeInclusive;

use reid_core::{Context, Result};

use crate::cues::TravelTimes;
use crate::statistics::probability;
pub use corrections::Corrections;
pub use evidence::Evidence;
pub use explaining::Decision;
use explaining::Explainer;
pub(crate) use graph::{Graph, checked};
pub(crate) use judge::{Judge, Portrait, Tail};
pub(crate) use nobody::LEAST_SECONDS;
pub use problem::Problem;
use scorer::Scorer;
use site::Site;
pub use sure::sure_groups;
pub(crate) use sure::{SURE, joined};

/// Who is who, and why.
#[derive(Debug, Clone, PartialEq)]
pub struct Solution {
    people: Vec<Option<usize>>,
    duplicates: Vec<[usize; 2]>,
    person_count: usize,
    links: Vec<Decision>,
    near_misses: Vec<Decision>,
    /// Less likely than near misses.
    pub(crate) long_shots: Vec<Decision>,
    travel_times: TravelTimes,
}

impl Solution {
    /// The person of each tracklet, numbered from 0, or `None` if it is nobody's.
    pub fn people(&self) -> &[Option<usize>] {
        &self.people
    }

    /// Whether a tracklet's box at `place` is a second one on its person, and so is nobody's.
    pub fn is_duplicate(&self, tracklet: usize, place: usize) -> bool {
        self.duplicates.binary_search(&[tracklet, place]).is_ok()
    }

    /// How many people there were.
    pub fn person_count(&self) -> usize {
        self.person_count
    }

    /// How many there may have been, if doubtful links are wrong or near misses are right.
    pub fn count_range(&self) -> RangeInclusive<usize> {
        let links = self.links.iter().filter(|own| own.is_whole).map(|own| own.log_odds);
        count_range(self.person_count, links, self.near_misses.iter().map(|own| own.log_odds))
    }

    /// The decisions that made the people.
    pub fn links(&self) -> &[Decision] {
        &self.links
    }

    /// The pairs of people that were nearly taken for one.
    pub fn near_misses(&self) -> &[Decision] {
        &self.near_misses
    }

    /// Those that were given, and those that the people show.
    pub fn travel_times(&self) -> &TravelTimes {
        &self.travel_times
    }
}

/// How many people there may have been, given the log odds of the links between those who would
/// count on their own, and of the near misses. They are taken as they are: a sure link that is wrong
/// has mostly gone to the wrong person, and hides nobody.
pub(crate) fn count_range(
    count: usize,
    links: impl Iterator<Item = f32>,
    near_misses: impl Iterator<Item = f32>,
) -> RangeInclusive<usize> {
    let fewest = count.saturating_sub(likely_most(near_misses.map(probability))).max(count.min(1));
    fewest..=count + likely_most(links.map(|own| probability(-own)))
}

/// The number of independent events that is exceeded about one time in twenty.
fn likely_most(probabilities: impl Iterator<Item = f32>) -> usize {
    let add = |[mean, variance]: [f32; 2], own: f32| [mean + own, variance + own * (1.0 - own)];
    let [mean, variance] = probabilities.fold([0.0; 2], add);
    (mean + 1.64 * variance.sqrt()).round() as usize
}

impl Problem<'_> {
    /// Links the tracklets.
    pub fn solve(&self, cx: &Context) -> Result<Solution> {
        self.check()?;
        if let Some(windows) = windows::Windows::of(self.tracklets) {
            return stitching::solve(self, &windows, cx);
        }
        let mut site = Site::of(self, cx)?;
        let (mut beliefs, found) = learning::learn(&site, cx)?;
        let has_boxes = self.tracklets.iter().any(|own| !own.sightings().is_empty());
        if has_boxes && self.travel.is_some() {
            let visits = learning::visits(&site, &found, cx)?;
            let passages =
                routes::passage_edges(Scorer { site: &site, beliefs: &beliefs }, &visits)?;
            if !passages.is_empty() {
                site.add(TravelTimes::NAME, passages);
                beliefs = learning::learn(&site, cx)?.0;
            }
        }
        let beliefs = &beliefs;
        let mut people = settling::people(Scorer { site: &site, beliefs }, cx)?;
        let pins = self.corrections.same_edges(&site.pieces, &people);
        if !pins.is_empty() {
            site.correct(pins, cx)?;
            people = settling::people(Scorer { site: &site, beliefs }, cx)?;
        }
        let mut people = nobody::people_among(&site, people);
        let duplicates = nobody::drop_duplicates(&site, &mut people);

        let explainer = Explainer::new(Scorer { site: &site, beliefs }, &people);
        let person_of = crate::solver::owners(&people, site.pieces.len());
        let [near_misses, long_shots] = explainer.misses()?;
        Ok(Solution {
            people: site.pieces.owners().into_iter().map(|piece| person_of[piece]).collect(),
            duplicates,
            person_count: people.len(),
            links: explainer.links(&people, cx)?,
            near_misses,
            long_shots,
            travel_times: routes::travel_times(&site, &people),
        })
    }
}

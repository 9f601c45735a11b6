//! Turns a false-match rate into a distance.

use reid_core::{Error, Matrix, Result, Rows, State};

use crate::contest::Contest;
use crate::ladder::{Ladder, Rivals, SIZES};
use crate::measurements::{Measurements, Observation};
use crate::tail::Tail;

const KIND: &str = "calibration";
const VERSION: u32 = 1;

/// The rivals of each list of ladders, in the saved order, and whether it was measured among other
/// cameras' people alone, where no stranger has the query's own light.
const LADDER_LISTS: [(Rivals, bool); 4] = [
    (Rivals::Further, false),
    (Rivals::Further, true),
    (Rivals::Nearest, false),
    (Rivals::Nearest, true),
];

/// A ladder that ends below the first size says too little about a larger gallery. One of release 0.2 needs
/// the second, so that it keeps its answers.
const FEWEST_FOR_ALL: usize = 11;
const FEWEST_FOR_ALL_IN_0_2: usize = 24;

/// The queries that match alone at this rate tell how often people repeat among them.
const RATE_OF_PLAIN_MATCHES: f64 = 0.1;

/// What one search of a gallery found.
#[derive(Debug, Clone, Copy)]
pub struct Lookup<'a> {
    /// The ascending distances of the nearest people, up to [`Calibration::CANDIDATES`] of them.
    pub distances: &'a [f32],
    /// Their names, if all have one, and so are surely different people.
    pub names: Option<&'a [&'a str]>,
    /// Whether other cameras than the query's saw all of those.
    pub are_elsewhere: bool,
    /// Whether the query has several frames.
    pub is_track: bool,
    /// The items searched: those of other or unknown cameras, and those of the query's own.
    pub items: [usize; 2],
}

/// How close different people come under one model, which sets the threshold of `identify`. It holds
/// a few numbers, and nothing of any person.
///
/// The best candidate is judged against the query's other candidates, so the rate holds in any
/// light. Where a gallery has only one person, or the calibration saw too few, the fixed
/// [`threshold`](Self::threshold) decides.
#[derive(Debug, Clone, PartialEq)]
pub struct Calibration {
    across_cameras: Tail,
    within_camera: Tail,
    /// One list for each of [`LADDER_LISTS`], with the ladder for single frames and the one for tracks.
    /// Release 0.1 measured no list, and release 0.2 the first two.
    ladders: Vec<Vec<Ladder>>,
}

impl Calibration {
    /// The number of nearest people that a [`Lookup`] should hold.
    pub const CANDIDATES: usize = SIZES[SIZES.len() - 1];

    /// Measures groups of different people, given the distances among the members of each.
    pub fn of_groups(groups: impl IntoIterator<Item = Result<Matrix>>) -> Result<Self> {
        let mut measured = Measurements::default();
        for distances in groups {
            let distances = distances?;
            let member = |at| Observation::of_person(at, None, vec![at]);
            measured.add(&distances, &Vec::from_iter((0..distances.nrows()).map(member)));
        }
        Self::fit(&measured.of_one_camera())
    }

    /// For each of `lookups`, the distance within which its nearest person is a match.
    ///
    /// If the distances are squared Euclidean, give the queries' `codes`. Among 16 named people or more,
    /// the queries are then also judged against each other, which finds more at the same rate.
    pub fn thresholds_for(
        &self,
        lookups: &[Lookup<'_>],
        codes: Option<Rows<'_>>,
        false_match_rate: f64,
    ) -> Result<Vec<f32>> {
        let alone = |rate: f64| {
            let each = lookups.iter().map(|lookup| self.threshold_for(lookup, rate));
            each.collect::<Result<Vec<_>>>()
        };
        let mut thresholds = alone(false_match_rate)?;
        let Some(codes) = codes.filter(|own| own.nrows() == lookups.len() && own.nrows() > 1)
        else {
            return Ok(thresholds);
        };
        let matches =
            lookups.iter().zip(alone(RATE_OF_PLAIN_MATCHES)?).filter_map(|(own, most)| {
                own.names?
                    .first()
                    .copied()
                    .filter(|_| own.distances.first().is_some_and(|&own| own <= most))
            });
        let contest = Contest::new(lookups, codes, &Vec::from_iter(matches));
        for (query, (lookup, threshold)) in lookups.iter().zip(&mut thresholds).enumerate() {
            let Some((distances, widening)) = contest.judged(query) else { continue };
            let ladders = self.ladders_for(lookup).filter(|own| own.rivals() == Rivals::Nearest);
            let lookup = Lookup { distances: &distances, ..*lookup };
            let rate = widening * false_match_rate;
            *threshold = self.relative(ladders, &lookup, rate, *threshold).unwrap_or(*threshold);
        }
        Ok(thresholds)
    }

    fn threshold_for(&self, lookup: &Lookup<'_>, rate: f64) -> Result<f32> {
        let fixed = self.threshold(rate, lookup.items[0], lookup.items[1])?;
        Ok(self.relative(self.ladders_for(lookup), lookup, rate, fixed).unwrap_or(fixed))
    }

    /// The threshold of the first of `ladders` that reaches the number of people.
    fn relative<'a>(
        &self,
        mut ladders: impl Iterator<Item = &'a Ladder>,
        lookup: &Lookup<'_>,
        rate: f64,
        fixed: f32,
    ) -> Option<f32> {
        let is_whole = lookup.distances.len() < Self::CANDIDATES;
        let people = if is_whole { lookup.distances.len() } else { lookup.items.iter().sum() };
        let is_of_0_2 = self.ladders.len() < LADDER_LISTS.len();
        let fewest = if is_of_0_2 { FEWEST_FOR_ALL_IN_0_2 } else { FEWEST_FOR_ALL };
        ladders.find_map(|own| own.threshold(rate, lookup.distances, [people, fewest], fixed))
    }

    /// The distance within which a stranger finds a match at `false_match_rate`, among `elsewhere`
    /// items of other or unknown cameras and `same_camera` items of the stranger's own.
    ///
    /// Let `F(t)` be the share of pairs of different people within the distance `t`, from a power
    /// law fitted to the closest pairs. A stranger then matches one of `n` items at the rate
    /// `1 - (1 - F(t))ⁿ`. People look more alike within one camera than across two, so each case has
    /// its own `F`.
    pub fn threshold(
        &self,
        false_match_rate: f64,
        elsewhere: usize,
        same_camera: usize,
    ) -> Result<f32> {
        check_rate(false_match_rate)?;
        // Each kind of item gets a part of the allowance. The right split gives both one distance.
        let allowance = (-false_match_rate).ln_1p();
        let reach = |tail: &Tail, items: usize, part: f64| {
            tail.quantile(-(allowance * part / items.max(1) as f64).exp_m1())
        };
        let across = |part| reach(&self.across_cameras, elsewhere, part);
        let within = |part| reach(&self.within_camera, same_camera, part);
        let threshold = match (elsewhere, same_camera) {
            (_, 0) => across(1.0),
            (0, _) => within(1.0),
            _ => {
                let (mut low, mut high) = (0.0, 1.0);
                for _ in 0..40 {
                    let part = f64::midpoint(low, high);
                    if across(part) < within(1.0 - part) { low = part } else { high = part }
                }
                across(high).min(within(1.0 - low))
            }
        };
        Ok(threshold as f32)
    }

    /// Whether the best candidate is judged against the others. A calibration made by release 0.1
    /// knows only the fixed [`threshold`](Self::threshold), until it is made again.
    pub fn is_relative(&self) -> bool {
        !self.ladders.is_empty()
    }

    /// The ladders that can judge a search, the most fitting first.
    fn ladders_for(&self, lookup: &Lookup<'_>) -> impl Iterator<Item = &Ladder> {
        let lists = self.ladders.iter().zip(LADDER_LISTS).filter(|&(_, (rivals, is_elsewhere))| {
            (lookup.names.is_some() || rivals == Rivals::Further)
                && (lookup.are_elsewhere || !is_elsewhere)
        });
        // A track's mean distances vary less, so the ladder of frames errs on the safe side for it.
        lists.flat_map(|(own, _)| &own[..own.len().min(1 + usize::from(lookup.is_track))]).rev()
    }

    /// Where there are too few pairs of one kind, all pairs stand in for them.
    pub(crate) fn fit(measured: &Measurements) -> Result<Self> {
        let Measurements { across_cameras, within_camera, lookups } = measured;
        let all = || Tail::fit([&across_cameras[..], within_camera].concat());
        let tail = |distances: &[f32]| Tail::fit(distances.to_vec()).or_else(|_| all());
        let list = |(rivals, is_elsewhere): (Rivals, bool)| {
            let all = lookups[usize::from(is_elsewhere)].iter().map(|own| Ladder::fit(own, rivals));
            Vec::from_iter(all.take_while(|ladder| !ladder.is_empty()))
        };
        let mut ladders = Vec::from(LADDER_LISTS.map(list));
        if ladders[0].is_empty() {
            ladders.clear();
        }
        Ok(Self {
            across_cameras: tail(across_cameras)?,
            within_camera: tail(within_camera)?,
            ladders,
        })
    }

    /// The saved form. Earlier releases read the parts that they know, and ignore the rest.
    pub fn to_state(&self) -> State {
        let tails = [&self.across_cameras, &self.within_camera].map(Tail::to_state);
        let lists = self.ladders.iter().map(|own| {
            own.iter().map(Ladder::to_state).fold(State::new("ladders", 1), State::with_child)
        });
        tails.into_iter().chain(lists).fold(State::new(KIND, VERSION), State::with_child)
    }

    /// Reads the saved form.
    pub fn from_state(state: &State) -> Result<Self> {
        state.check(KIND, VERSION)?;
        let tail = |index| Tail::from_state(state.child(index)?);
        let lists = state.children().iter().skip(2).zip(LADDER_LISTS).map(|(list, (rivals, _))| {
            list.check("ladders", 1)?;
            list.children().iter().map(|own| Ladder::from_state(own, rivals)).collect()
        });
        let ladders = lists.collect::<Result<_>>()?;
        Ok(Self { across_cameras: tail(0)?, within_camera: tail(1)?, ladders })
    }
}

fn check_rate(false_match_rate: f64) -> Result<()> {
    if !(false_match_rate > 0.0 && false_match_rate < 1.0) {
        let problem = format!("must lie between 0 and 1, not at {false_match_rate}");
        return Err(Error::parameter("false_match_rate", problem));
    }
    Ok(())
}

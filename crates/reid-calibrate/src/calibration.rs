//! Turns a false-match rate into a distance.

use reid_core::{Error, Matrix, Result, State};

use crate::ladder::{Ladder, SIZES};
use crate::measurements::{Measurements, Observation};
use crate::tail::Tail;

const KIND: &str = "calibration";
const VERSION: u32 = 1;

/// What one search of a gallery found.
#[derive(Debug, Clone, Copy)]
pub struct Lookup<'a> {
    /// The ascending distances of the nearest people, up to [`Calibration::CANDIDATES`] of them.
    pub distances: &'a [f32],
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
/// light. That grows strict in a gallery of more people than were measured, where the fixed
/// [`threshold`](Self::threshold) may widen it a little. Where a gallery has only one person, or the
/// calibration saw too few, the fixed one decides.
#[derive(Debug, Clone, PartialEq)]
pub struct Calibration {
    across_cameras: Tail,
    within_camera: Tail,
    /// For single frames and for tracks. Release 0.1 measured neither.
    ladders: Vec<Ladder>,
    /// The same among other cameras' people alone, where no stranger has the query's own light.
    ladders_elsewhere: Vec<Ladder>,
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

    /// The distance within which the nearest person of `lookup` is a match.
    pub fn threshold_for(&self, lookup: &Lookup<'_>, false_match_rate: f64) -> Result<f32> {
        let Lookup { distances, are_elsewhere, is_track, items: [elsewhere, same_camera] } =
            *lookup;
        let fixed = self.threshold(false_match_rate, elsewhere, same_camera)?;
        let is_whole = distances.len() < Self::CANDIDATES;
        let people = if is_whole { distances.len() } else { elsewhere + same_camera };
        let mut ladders = self.ladders_for(is_track, are_elsewhere);
        let range = ladders.find_map(|own| own.thresholds(false_match_rate, distances, people));
        Ok(range.map_or(fixed, |[strict, wide]| fixed.min(wide).max(strict)))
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
    fn ladders_for(&self, is_track: bool, are_elsewhere: bool) -> impl Iterator<Item = &Ladder> {
        // A track's mean distances vary less, so the ladder of frames errs on the safe side for it.
        let kinds = [&self.ladders, &self.ladders_elsewhere]
            .into_iter()
            .take(1 + usize::from(are_elsewhere));
        kinds.flat_map(move |own| &own[..own.len().min(1 + usize::from(is_track))]).rev()
    }

    /// Where there are too few pairs of one kind, all pairs stand in for them.
    pub(crate) fn fit(measured: &Measurements) -> Result<Self> {
        let Measurements { across_cameras, within_camera, lookups } = measured;
        let all = || Tail::fit([&across_cameras[..], within_camera].concat());
        let tail = |distances: &[f32]| Tail::fit(distances.to_vec()).or_else(|_| all());
        let [ladders, ladders_elsewhere] = lookups.each_ref().map(|kind| {
            kind.iter()
                .map(|own| Ladder::fit(own))
                .take_while(|ladder| !ladder.is_empty())
                .collect()
        });
        Ok(Self {
            across_cameras: tail(across_cameras)?,
            within_camera: tail(within_camera)?,
            ladders,
            ladders_elsewhere,
        })
    }

    /// The saved form.
    pub fn to_state(&self) -> State {
        let tails = [&self.across_cameras, &self.within_camera].map(Tail::to_state);
        let ladders = [&self.ladders, &self.ladders_elsewhere].map(|own| {
            own.iter().map(Ladder::to_state).fold(State::new("ladders", 1), State::with_child)
        });
        let parts = tails.into_iter().chain(ladders.into_iter().filter(|_| self.is_relative()));
        parts.fold(State::new(KIND, VERSION), State::with_child)
    }

    /// Reads the saved form.
    pub fn from_state(state: &State) -> Result<Self> {
        state.check(KIND, VERSION)?;
        let tail = |index| Tail::from_state(state.child(index)?);
        let ladders = |index: usize| -> Result<Vec<Ladder>> {
            let Some(own) = state.children().get(index) else { return Ok(Vec::new()) };
            own.check("ladders", 1)?;
            own.children().iter().map(Ladder::from_state).collect()
        };
        Ok(Self {
            across_cameras: tail(0)?,
            within_camera: tail(1)?,
            ladders: ladders(2)?,
            ladders_elsewhere: ladders(3)?,
        })
    }
}

fn check_rate(false_match_rate: f64) -> Result<()> {
    if !(false_match_rate > 0.0 && false_match_rate < 1.0) {
        let problem = format!("must lie between 0 and 1, not at {false_match_rate}");
        return Err(Error::parameter("false_match_rate", problem));
    }
    Ok(())
}

//! How long people take from one camera to another.

mod curve;
mod gaps;
mod stated;
mod timetable;

use std::collections::BTreeMap;

use rayon::prelude::*;
use reid_core::{Component, FittedCue, Matrix, Result, State, Time, Tracklet};

use crate::Track;
use crate::track::by_camera;
use curve::Curve;
use gaps::Gaps;
pub use stated::StatedRoute;
pub(crate) use timetable::Timetable;

/// Those who walk together also dress alike and share the light, so time and looks are not quite two
/// pieces of evidence. This much of time's counts.
const TIME_TRUST: f32 = 0.7;

/// The mean evidence of a match on a route that is worth linking by.
const LEAST_INFORMATION: f32 = 0.5;

const KIND: &str = "travel-times";

/// A person who comes by every day still tells only this many gaps for each track.
const MOST_PARTNERS: usize = 24;

/// What a site's clocks say about who is who: for each pair of cameras, how much likelier a gap in
/// time is between two sightings of one person than between any two.
///
/// The logarithm of that ratio is the *evidence*. It is bounded on both sides, so time alone never
/// rules a match in or out. A pair of cameras whose gaps show no pattern has no [`Route`], and gives
/// no evidence. Gaps are measured on the cameras' own clocks, so a clock that is off by a constant
/// only shifts them. Compare st-ReID (Wang et al., AAAI 2019).
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TravelTimes {
    /// Sorted by their cameras.
    routes: Vec<Route>,
    weight: f32,
}

/// The gaps in time between one person's sightings on two cameras, or twice on one.
#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    cameras: [String; 2],
    people: usize,
    curve: Curve,
}

impl Route {
    /// The two cameras, in order of their names. A gap is positive if the second sees the person later.
    pub fn cameras(&self) -> [&str; 2] {
        [&self.cameras[0], &self.cameras[1]]
    }

    /// The number of people from whom it was learned, which is 0 if it was stated.
    pub fn people(&self) -> usize {
        self.people
    }

    /// The evidence that a gap of `seconds` gives for a match. Negative evidence speaks against one.
    pub fn evidence(&self, seconds: f64) -> f32 {
        self.curve.at(microseconds(seconds))
    }

    /// The gap that gives the most evidence, in seconds.
    pub fn likeliest_gap(&self) -> f64 {
        let gap = self.curve.peak() as f64 / 1e6;
        if self.cameras[0] == self.cameras[1] { gap.abs() } else { gap }
    }
}

impl TravelTimes {
    pub(crate) const NAME: &str = "travel";

    /// The pairs of cameras whose gaps show a pattern.
    pub fn routes(&self) -> &[Route] {
        &self.routes
    }

    /// What the model's distance gains, or loses if this is negative, when one sighting is on
    /// `camera` at `seconds` and the other likewise.
    pub fn cost(&self, (camera, seconds): (&str, f64), other: (&str, f64)) -> f32 {
        self.evidence([camera, other.0], other.1 - seconds).map_or(0.0, |own| -self.weight * own)
    }

    /// The evidence of the second camera seeing somebody `gap` seconds after the first.
    fn evidence(&self, [first, second]: [&str; 2], gap: f64) -> Option<f32> {
        let (cameras, gap) =
            if first <= second { ([first, second], gap) } else { ([second, first], -gap) };
        let found = self.routes.binary_search_by_key(&cameras, Route::cameras).ok()?;
        Some(self.routes[found].evidence(gap))
    }

    /// Without the learned routes that tell little. Strangers who pass in the same light look alike,
    /// and so best matches show a faint pattern even where nobody recurs.
    #[must_use]
    pub(crate) fn telling(mut self) -> Self {
        self.routes
            .retain(|route| route.people == 0 || route.curve.information >= LEAST_INFORMATION);
        self
    }

    /// Both sets of routes. Of two for the same cameras, a stated one wins. Otherwise the `newer` does,
    /// unless far fewer people took it.
    #[must_use]
    pub fn with_routes_of(mut self, newer: &Self) -> Self {
        for new in &newer.routes {
            match self.routes.binary_search_by_key(&new.cameras(), Route::cameras) {
                Err(at) => self.routes.insert(at, new.clone()),
                Ok(at)
                    if new.people == 0
                        || (1..=3 * new.people).contains(&self.routes[at].people) =>
                {
                    self.routes[at] = new.clone();
                }
                Ok(_) => {}
            }
        }
        self
    }

    /// The lowest [`cost`](Self::cost) that there can be.
    pub fn least_cost(&self) -> f32 {
        -self.weight * curve::bounded_evidence(f64::INFINITY) as f32
    }

    /// Learns from `people`, each a list of places in `tracks`. `cameras` are the names, sorted.
    pub(crate) fn learn(cameras: &[String], tracks: &[Track], people: &[Vec<usize>]) -> Self {
        let mut matches = BTreeMap::<_, Vec<_>>::new();
        for (person, own) in people.iter().enumerate() {
            let timed =
                own.iter().filter_map(|&at| Some((tracks[at].camera, tracks[at].middle()?)));
            let timed = Vec::from_iter(timed);
            let step = timed.len().div_ceil(MOST_PARTNERS).max(1);
            for (place, &one) in timed.iter().enumerate() {
                for &other in timed[place + 1..].iter().step_by(step) {
                    let [(first, left), (second, arrived)] = [one.min(other), one.max(other)];
                    matches.entry([first, second]).or_default().push((person, arrived - left));
                }
            }
        }
        let mut times = vec![Vec::new(); cameras.len()];
        for own in by_camera(tracks, &Vec::from_iter(0..tracks.len())) {
            times[tracks[own[0]].camera] =
                own.iter().filter_map(|&at| tracks[at].middle()).collect();
        }
        let route = |([first, second], matches): ([usize; 2], Vec<_>)| {
            let other_times = (first != second).then(|| &times[second][..]);
            let gaps = Gaps::new(&matches, &times[first], other_times)?;
            let cameras = [cameras[first].clone(), cameras[second].clone()];
            Some(Route { cameras, people: gaps.people(), curve: gaps.curve()? })
        };
        Self { routes: matches.into_par_iter().filter_map(route).collect(), weight: 0.0 }
    }

    /// Sets the distance that one unit of evidence is worth.
    #[must_use]
    pub(crate) fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// The routes among `cameras`, by their places in that list.
    pub(crate) fn timetable(&self, cameras: &[String]) -> Timetable {
        let place = |name: &str| cameras.iter().position(|camera| camera == name);
        let known = self.routes.iter().filter_map(|route| {
            Some(([place(&route.cameras[0])?, place(&route.cameras[1])?], route.curve.clone()))
        });
        Timetable::new(cameras.len(), known)
    }

    /// The saved form.
    pub fn to_state(&self) -> State {
        let route = |route: &Route| {
            let evidence = Matrix::from_fn(1, curve::POINTS, |_, at| route.curve.evidence[at]);
            State::new("route", 1)
                .with_parameter("cameras", route.cameras.to_vec())
                .with_parameter("people", route.people)
                .with_parameter("anchor", route.curve.anchor as f64 / 1e6)
                .with_parameter("information", route.curve.information)
                .with_tensor("evidence", evidence)
        };
        let state = State::new(KIND, 1).with_parameter("weight", self.weight);
        self.routes.iter().map(route).fold(state, State::with_child)
    }

    /// Reads the saved form.
    pub fn from_state(state: &State) -> Result<Self> {
        state.check(KIND, 1)?;
        let route = |state: &State| {
            state.check("route", 1)?;
            let (cameras, evidence) =
                (state.parameter::<Vec<_>>("cameras")?, state.tensor("evidence")?);
            evidence.view().check_finite().map_err(|error| state.damaged(error))?;
            let (Ok(cameras), curve::POINTS) = (cameras.try_into(), evidence.as_slice().len())
            else {
                return Err(state.damaged("it needs two cameras and a whole curve"));
            };
            let curve = Curve {
                anchor: microseconds(state.parameter("anchor")?),
                information: state.parameter("information")?,
                evidence: evidence.as_slice().into(),
            };
            Ok(Route { cameras, people: state.parameter("people")?, curve })
        };
        let routes: Vec<_> = state.children().iter().map(route).collect::<Result<_>>()?;
        if !routes.is_sorted_by_key(Route::cameras) {
            return Err(state.damaged("its routes are out of order"));
        }
        Ok(Self { routes, weight: state.parameter("weight")? })
    }
}

impl Component for TravelTimes {}

impl FittedCue for TravelTimes {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn log_odds(&self, a: &Tracklet, b: &Tracklet) -> Result<f32> {
        let middle = |own: &Tracklet| own.span().map(|span| span.middle());
        let (a, b) = if middle(a) <= middle(b) { (a, b) } else { (b, a) };
        let gap = middle(b).zip(middle(a)).map(|(arrived, left)| arrived - left);
        let evidence = gap.and_then(|gap| self.evidence([a.camera(), b.camera()], gap));
        Ok(evidence.filter(|_| a.track() != b.track()).map_or(0.0, |own| TIME_TRUST * own))
    }
}

fn microseconds(seconds: f64) -> i64 {
    Time::default().shifted(seconds).micros()
}

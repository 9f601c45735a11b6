//! Travel times for one list of cameras, ready for many look-ups.

use std::collections::{BTreeMap, VecDeque};

use reid_core::{Matrix, Time};

use super::curve::Curve;
use crate::Track;

/// [`TravelTimes`](super::TravelTimes) by the cameras' places in a list. The default knows nothing.
#[derive(Debug, Clone, Default)]
pub(crate) struct Timetable {
    /// For each camera, its curve to each other, and the sign that a gap takes for that curve.
    routes: Vec<BTreeMap<usize, (Curve, i64)>>,
}

impl Timetable {
    pub(super) fn new(cameras: usize, curves: impl Iterator<Item = ([usize; 2], Curve)>) -> Self {
        let mut routes = vec![BTreeMap::new(); cameras];
        for ([first, second], curve) in curves {
            routes[second].insert(first, (curve.clone(), -1));
            routes[first].insert(second, (curve, 1));
        }
        Self { routes }
    }

    fn route(&self, from: usize, to: usize) -> Option<&(Curve, i64)> {
        self.routes.get(from)?.get(&to)
    }

    /// The mean evidence of a match between the two cameras.
    pub(crate) fn information(&self, from: usize, to: usize) -> f32 {
        self.route(from, to).map_or(0.0, |(curve, _)| curve.information)
    }

    /// Adds `weight` times the evidence to each of `scores`, whose rows and columns are tracks.
    pub(crate) fn add_evidence(&self, scores: &mut Matrix, weight: f32, sides: [&[Track]; 2]) {
        let [rows, columns] = sides;
        let runs = Vec::from_iter(columns.chunk_by(|a, b| a.camera == b.camera));
        for (row, from) in rows.iter().enumerate() {
            let Some(left) = from.middle() else { continue };
            let mut rest = scores.row_mut(row);
            for run in &runs {
                let own;
                (own, rest) = rest.split_at_mut(run.len());
                let Some((curve, sign)) = self.route(from.camera, run[0].camera) else { continue };
                for (score, arrived) in own.iter_mut().zip(run.iter().map(Track::middle)) {
                    *score += arrived.map_or(0.0, |at| weight * curve.at(sign * (at - left)));
                }
            }
        }
    }

    /// The middle of each track, on clocks that are first set to agree.
    pub(crate) fn on_one_clock(&self, tracks: &[Track]) -> Vec<Option<Time>> {
        let delays = self.delays();
        let time = |track: &Track| {
            let delay = delays.get(track.camera).unwrap_or(&0);
            Some(Time::from_micros(track.middle()?.saturating_sub(*delay)))
        };
        tracks.iter().map(time).collect()
    }

    /// For each camera, how much later than the others its clock typically shows a person.
    fn delays(&self) -> Vec<i64> {
        let mut delays: Vec<Option<i64>> = vec![None; self.routes.len()];
        for first in 0..self.routes.len() {
            let mut waiting = VecDeque::from([(first, 0)]);
            while let Some((camera, delay)) = waiting.pop_front() {
                if delays[camera].is_none() {
                    delays[camera] = Some(delay);
                    waiting.extend(self.routes[camera].iter().map(|(&next, (curve, sign))| {
                        (next, delay.saturating_add(sign * curve.anchor))
                    }));
                }
            }
        }
        delays.into_iter().flatten().collect()
    }
}

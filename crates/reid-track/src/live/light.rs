//! Follows the light: what all people on a camera have lately had in common is none of theirs.
//!
//! A camera's drift is the mean code of its last few dozen people, less the site's first mean. It is
//! shrunk as by James and Stein, so it is nothing unless it exceeds what chance would give.

use std::collections::{HashMap, VecDeque};

/// A camera's mean follows about this many people, and counts from that many on.
const RECENT_PEOPLE: usize = 40;
const FEWEST_PEOPLE: usize = 8;

/// The site's mean is that of its first this many.
const FIRST_PEOPLE: usize = 200;

/// The squared drift must be this many times that of chance.
const MARGIN: f32 = 2.0;

#[derive(Debug, Default)]
struct Mean {
    code: Vec<f32>,
    count: usize,
}

impl Mean {
    fn add(&mut self, code: &[f32], memory: usize) {
        self.code.resize(code.len(), 0.0);
        self.count += 1;
        let share = (self.count.min(memory) as f32).recip();
        self.code.iter_mut().zip(code).for_each(|(mean, new)| *mean += share * (new - *mean));
    }
}

#[derive(Debug, Default)]
struct Camera {
    mean: Mean,
    /// Whoever comes by again and again counts once.
    people: VecDeque<usize>,
    drift: Vec<f32>,
}

#[derive(Debug, Default)]
pub(super) struct Light {
    site: Mean,
    /// The mean squared distance of a code from the site's mean.
    variance: f32,
    cameras: HashMap<usize, Camera>,
}

impl Light {
    /// Takes its camera's drift from a code.
    pub(super) fn correct(&self, camera: usize, code: &mut [f32]) {
        let drift = self.cameras.get(&camera).map_or(&[][..], |own| &own.drift);
        code.iter_mut().zip(drift).for_each(|(value, drift)| *value -= drift);
    }

    /// Hears that `person` has passed `camera` with this corrected code.
    pub(super) fn note(&mut self, camera: usize, person: usize, code: &[f32]) {
        let own = self.cameras.entry(camera).or_default();
        if code.is_empty() || own.people.contains(&person) {
            return;
        }
        own.people.push_front(person);
        own.people.truncate(RECENT_PEOPLE);
        let mut code = code.to_vec();
        code.iter_mut().zip(&own.drift).for_each(|(value, drift)| *value += drift);
        own.mean.add(&code, RECENT_PEOPLE);
        if self.site.count < FIRST_PEOPLE {
            self.site.add(&code, FIRST_PEOPLE);
            let squared = squared_distance(&code, &self.site.code);
            self.variance += (squared - self.variance) / self.site.count as f32;
        }
        if own.mean.count >= FEWEST_PEOPLE {
            let chance = self.variance / own.mean.count.min(2 * RECENT_PEOPLE) as f32;
            let found = squared_distance(&own.mean.code, &self.site.code);
            let share = (1.0 - MARGIN * chance / found).max(0.0);
            let pairs = own.mean.code.iter().zip(&self.site.code);
            own.drift = pairs.map(|(own, site)| share * (own - site)).collect();
        }
    }
}

fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum()
}

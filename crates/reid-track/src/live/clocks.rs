//! Makes one steady clock of the cameras' own, which may differ, jump or glitch.
//!
//! A frame's time, less the *jumps* that its camera's clock has made, is the time that cues see. That,
//! less the camera's *lead*, is the linker's own, by which tracks end and people are forgotten.

use reid_core::{Error, Result, Time};

use super::WINDOW_SECONDS;

/// Floors find smaller offsets between clocks themselves.
const LEAST_LEAP: f64 = 100.0;

/// How a camera's clock is read. Both are in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ClockOffsets {
    pub(super) jumps: f64,
    pub(super) lead: f64,
}

impl ClockOffsets {
    /// As they were kept from an earlier run.
    pub fn new(jumps: f64, lead: f64) -> Self {
        Self { jumps, lead }
    }

    /// The sum of the clock's jumps, which is taken from its times.
    pub fn jumps(self) -> f64 {
        self.jumps
    }

    /// How far it is then ahead of the other cameras.
    pub fn lead(self) -> f64 {
        self.lead
    }
}

/// What one frame's time comes to.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reading {
    given: Time,
    /// As cues see it.
    pub(super) time: Time,
    pub(super) now: Time,
    pub(super) offsets: ClockOffsets,
    leap: f64,
}

#[derive(Debug, Default)]
pub(super) struct Clocks {
    /// By camera: its offsets, and its last time both as given and as cues saw it.
    cameras: Vec<(ClockOffsets, Option<[Time; 2]>)>,
    /// By camera: the seconds between its last two frames.
    steps: Vec<f64>,
    now: Option<Time>,
    /// The seconds of the last long step. It was a jump if other cameras turn out not to make it.
    leap: f64,
}

impl Clocks {
    pub(super) fn now(&self) -> Time {
        self.now.unwrap_or_default()
    }

    pub(super) fn offsets(&self, camera: usize) -> ClockOffsets {
        self.cameras.get(camera).map(|own| own.0).unwrap_or_default()
    }

    pub(super) fn set_offsets(&mut self, camera: usize, offsets: ClockOffsets) {
        self.cameras.resize(self.cameras.len().max(camera + 1), Default::default());
        self.cameras[camera].0 = offsets;
    }

    /// Moves the linker's clock on to a time of an earlier run, and gives that on it.
    pub(super) fn recall(&mut self, camera: usize, given: Time) -> Time {
        let ClockOffsets { jumps, lead } = self.offsets(camera);
        self.now = self.now.max(Some(given.shifted(-jumps - lead)));
        given.shifted(-jumps - lead)
    }

    /// Reads the time `given` of a camera. A step of over `longest` seconds is a jump of its clock.
    pub(super) fn read(&self, camera: usize, given: Time, longest: f64) -> Result<Reading> {
        let (mut offsets, last) = self.cameras.get(camera).copied().unwrap_or_default();
        let (now, mut leap) = (self.now.unwrap_or(given), self.leap);
        let lead = offsets.lead;
        let ahead_with = |jumps: f64| given - now - jumps - lead;
        let ahead = ahead_with(offsets.jumps);
        // A clock that is set right, or that jumps as another did, keeps its exact offset to the others.
        let known_jumps = |most: f64| {
            let all = self.cameras.iter().map(|own| own.0.jumps).chain([0.0]);
            let fitting = all.filter(|&own| (-WINDOW_SECONDS..=most).contains(&ahead_with(own)));
            fitting.min_by(|&a, &b| ahead_with(a).abs().total_cmp(&ahead_with(b).abs()))
        };
        match last.map(|last| (last[0], given - last[0])) {
            None if ahead > longest || ahead < -WINDOW_SECONDS => offsets.lead += ahead,
            None => {}
            Some((last, step)) if (-WINDOW_SECONDS..0.0).contains(&step) => {
                return Err(Error::input(format!("it goes back in time, from {last} to {given}")));
            }
            Some((_, step)) if step < 0.0 || ahead > longest => {
                // A camera that keeps its pace tells the size of the jump exactly.
                let usual = self.steps.get(camera).copied().unwrap_or(0.0);
                let by_pace = Some(step - usual).filter(|own| (own - ahead).abs() < WINDOW_SECONDS);
                let jumps = offsets.jumps + by_pace.unwrap_or(ahead);
                offsets.jumps = known_jumps(longest).unwrap_or(jumps);
            }
            Some(_) if ahead > LEAST_LEAP => match known_jumps(WINDOW_SECONDS) {
                Some(jumps) => offsets.jumps = jumps,
                None => leap = ahead,
            },
            Some(_) if ahead >= -WINDOW_SECONDS => {}
            Some(_) if (ahead + leap).abs() < WINDOW_SECONDS => offsets.jumps -= leap,
            Some(_) => offsets.lead += ahead,
        }
        let time = given.shifted(-offsets.jumps).max(last.map_or(Time::MIN, |last| last[1]));
        Ok(Reading { given, time, now: now.max(time.shifted(-offsets.lead)), offsets, leap })
    }

    pub(super) fn advance(&mut self, camera: usize, reading: Reading) {
        self.set_offsets(camera, reading.offsets);
        self.steps.resize(self.cameras.len(), 0.0);
        self.steps[camera] = self.cameras[camera].1.map_or(0.0, |last| reading.time - last[1]);
        self.cameras[camera].1 = Some([reading.given, reading.time]);
        (self.now, self.leap) = (Some(reading.now), reading.leap);
    }
}

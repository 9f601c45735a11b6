//! When each frame of a video was taken.

use reid_core::Time;

/// A file that claims more frames a second than this gives its time base, and not a camera's rate.
pub(super) const FASTEST_RATE: f64 = 250.0;

/// Matroska counts in milliseconds.
const ROUNDING_SECONDS: f64 = 0.0011;

/// Rates that differ by less than this share are one rate, rounded in two ways.
const RATE_TOLERANCE: f64 = 0.03;

/// The times of frames, which count from 1 and start at 0.
#[derive(Debug, Clone)]
pub(crate) struct Clock {
    pub(crate) count: u64,
    /// The usual number of frames a second.
    pub(crate) fps: f64,
    /// The seconds of each frame. There are none if the rate is steady.
    pub(crate) seconds: Vec<f64>,
}

impl Clock {
    pub(crate) fn steady(count: u64, fps: f64) -> Self {
        Self { count, fps, seconds: Vec::new() }
    }

    /// The clock of rising timestamps, unless no camera could have made them.
    pub(super) fn of_stamps(stamps: &[f64]) -> Option<Self> {
        let count = stamps.len() as u64;
        let seconds = Vec::from_iter(stamps.iter().map(|stamp| stamp - stamps[0]));
        let mut steps = Vec::from_iter(seconds.windows(2).map(|pair| pair[1] - pair[0]));
        let Some(middle) = steps.len().checked_sub(1).map(|last| last / 2) else {
            return Some(Self::steady(count, 1.0));
        };
        let mean_rate = steps.len() as f64 / seconds[steps.len()];
        let median = *steps.select_nth_unstable_by(middle, f64::total_cmp).1;
        // Containers round timestamps, so the usual step is the mean of those near the median.
        steps.retain(|step| (step - median).abs() <= median / 4.0);
        let usual_rate = steps.len() as f64 / steps.iter().sum::<f64>();
        let fps = [usual_rate, mean_rate].into_iter().find(|&fps| fps <= FASTEST_RATE)?;
        let fps = if (fps - fps.round()).abs() < 1e-6 * fps { fps.round() } else { fps };
        let is_steady_at = |fps: f64| {
            (0..)
                .zip(&seconds)
                .all(|(at, time)| (time - f64::from(at) / fps).abs() <= ROUNDING_SECONDS)
        };
        // Cameras run at a whole number of frames a second, or at television's 1000/1001 of one.
        let rates = [fps.round(), (fps * 1.001).round() / 1.001, fps];
        let steady = rates.into_iter().find(|&fps| is_steady_at(fps));
        Some(steady.map_or(Self { count, fps, seconds }, |fps| Self::steady(count, fps)))
    }

    /// The same frames at the rate that the user states. Pauses and changes of rate stay.
    pub(super) fn at_rate(&self, fps: f64) -> Self {
        let mean_rate = (self.count - 1) as f64 / self.seconds_to(self.count);
        let only_describes = is_same_rate(fps, self.fps) || is_same_rate(fps, mean_rate);
        if only_describes && !self.is_steady() {
            return self.clone();
        }
        let seconds = self.seconds.iter().map(|seconds| seconds * self.fps / fps).collect();
        Self { count: self.count, fps, seconds }
    }

    pub(super) fn is_steady(&self) -> bool {
        self.seconds.is_empty()
    }

    /// Beyond the last frame, time goes on at the usual rate.
    pub(crate) fn seconds_to(&self, frame: u64) -> f64 {
        let at = frame.saturating_sub(1);
        let known = at.min(self.seconds.len().saturating_sub(1) as u64);
        self.seconds.get(known as usize).unwrap_or(&0.0) + (at - known) as f64 / self.fps
    }

    pub(super) fn nearest(&self, time: Time) -> u64 {
        let seconds = time.seconds();
        let before = match self.is_steady() {
            true => ((seconds * self.fps) as u64).saturating_add(1),
            false => self.seconds.partition_point(|&own| own <= seconds) as u64,
        };
        let before = before.clamp(1, self.count);
        let halfway = self.seconds_to(before).midpoint(self.seconds_to(before + 1));
        (before + u64::from(seconds > halfway)).min(self.count)
    }

    /// Frames that lie about `gap` seconds apart, or further where the video has no more.
    pub(super) fn spaced(&self, gap: f64) -> Vec<u64> {
        let (mut due, least) = (0.0, gap - 0.499 / self.fps);
        let is_due = |&frame: &u64| {
            let seconds = self.seconds_to(frame);
            (seconds >= due).then(|| due = seconds + least).is_some()
        };
        (1..=self.count).filter(is_due).collect()
    }
}

pub(super) fn is_same_rate(a: f64, b: f64) -> bool {
    (a / b - 1.0).abs() <= RATE_TOLERANCE
}

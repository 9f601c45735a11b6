//! Charts of counts over time. All places are in percent of a chart's width or height.

use reid_core::{Span, Time};
use reid_counts::{Counts, Occupancy, Place, TimeZone};

use crate::wording::duration;

/// More steps than this could not be told apart.
const MOST_STEPS: usize = 240;
const MOST_BARS: usize = 24;
const MOST_LABELS: usize = 6;

/// Seconds that read well on a clock.
const ROUND_SECONDS: [u32; 19] = [
    1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400,
    172_800,
];

/// What to draw in a box of 100 by 100, and the labels around it.
#[derive(Debug)]
pub struct Chart {
    /// From left to right.
    pub bars: Vec<Bar>,
    /// The height of a line across each bar, if there is one. The bars then leave no gaps.
    pub means: Vec<f64>,
    /// Values, each with its height.
    pub levels: Vec<(usize, f64)>,
    /// Texts, each with its place along the bottom.
    pub labels: Vec<(String, f64)>,
    /// How long a step or a bar is.
    pub step: String,
}

/// A bar of a [`Chart`], which stands on the bottom.
#[derive(Debug, Clone, Copy)]
pub struct Bar {
    /// Where it starts.
    pub left: f64,
    /// Where it ends.
    pub right: f64,
    /// How high it is.
    pub height: f64,
}

impl Chart {
    /// The peak as an area and the mean as a line.
    pub fn of_occupancy(counts: &Counts, place: &Place) -> Option<Self> {
        let (periods, whole, zone) = (counts.periods(), whole(counts)?, counts.time_zone());
        let (levels, top) = levels(place.peak_occupancy());
        let together = periods.len().div_ceil(MOST_STEPS);
        let (mut bars, mut means) = (Vec::new(), Vec::new());
        for (spans, own) in periods.chunks(together).zip(place.occupancy().chunks(together)) {
            let peak = own.iter().copied().map(Occupancy::peak).max().unwrap_or(0) as f64;
            let mean = own.iter().copied().map(Occupancy::mean).sum::<f64>() / own.len() as f64;
            let [left, right] =
                [spans[0].start(), spans[spans.len() - 1].end()].map(|time| along(whole, time));
            bars.push(Bar { left, right, height: 100.0 * peak / top });
            means.push(100.0 * mean / top);
        }
        let step = duration(periods[0].seconds() * together as f64);
        Some(Self { bars, means, levels, labels: time_labels(whole, zone), step })
    }

    /// How many of the visitors' stays began when.
    pub(crate) fn of_arrivals(counts: &Counts) -> Option<Self> {
        let (whole, zone) = (whole(counts)?, counts.time_zone());
        let step = round_seconds(whole.seconds() / MOST_BARS as f64);
        let number = |time| (zone.wall_clock(time).seconds() / step).floor();
        let edge = |number: f64| zone.time_when(Time::default().shifted(number * step));
        let first = number(whole.start());
        let mut heights = vec![0; (number(whole.end()) - first) as usize + 1];
        let visitors = counts.people().iter().filter(|own| !own.person().is_staff());
        for stay in visitors.flat_map(|own| own.stays()) {
            let bar = ((number(stay.start()) - first) as usize).min(heights.len() - 1);
            heights[bar] += 1;
        }
        let left = |bar: usize| along(whole, edge(first + bar as f64)).clamp(0.0, 100.0);
        Some(Self::of_bars(&heights, left, time_labels(whole, zone), step))
    }

    /// How many stays were how long. The last bar takes the longest twentieth too.
    pub fn of_dwells(sorted: &[f64]) -> Option<Self> {
        let reach = *sorted.get(sorted.len() * 19 / 20)?;
        let step = round_seconds(reach / 12.0);
        let last = (reach / step) as usize;
        let mut heights = vec![0; last + 1];
        sorted.iter().for_each(|seconds| heights[((seconds / step) as usize).min(last)] += 1);
        let left = |bar: usize| 100.0 * bar as f64 / (last + 1) as f64;
        let labeled = (0..=last).step_by(last / 4 + 1);
        let labels = labeled.map(|bar| (duration(bar as f64 * step), left(bar))).collect();
        Some(Self::of_bars(&heights, left, labels, step))
    }

    fn of_bars(
        heights: &[usize],
        left: impl Fn(usize) -> f64,
        labels: Vec<(String, f64)>,
        step: f64,
    ) -> Self {
        let (levels, top) = levels(heights.iter().copied().max().unwrap_or(0));
        let bars = heights.iter().enumerate().map(|(bar, &height)| {
            let margin = 0.08 * (left(bar + 1) - left(bar));
            let height = 100.0 * height as f64 / top;
            Bar { left: left(bar) + margin, right: left(bar + 1) - margin, height }
        });
        Self { bars: bars.collect(), means: Vec::new(), levels, labels, step: duration(step) }
    }

    /// The bars as an SVG path.
    pub(crate) fn area(&self) -> String {
        let top = |bar: &Bar| format!("V{:.1}H{:.2}", 100.0 - bar.height, bar.right);
        let apart = |bar: &Bar| format!("M{:.2} 100{}V100Z", bar.left, top(bar));
        match self.means.is_empty() {
            true => self.bars.iter().map(apart).collect(),
            false => format!("M0 100{}V100Z", String::from_iter(self.bars.iter().map(top))),
        }
    }

    /// The means as an SVG path.
    pub(crate) fn line(&self) -> String {
        let steps = self.bars.iter().zip(&self.means).enumerate().map(|(at, (bar, mean))| {
            format!("{}{:.1}H{:.2}", if at == 0 { "M0 " } else { "V" }, 100.0 - mean, bar.right)
        });
        steps.collect()
    }
}

fn whole(counts: &Counts) -> Option<Span> {
    counts.periods().iter().copied().reduce(Span::with)
}

fn along(whole: Span, time: Time) -> f64 {
    100.0 * (time - whole.start()) / whole.seconds()
}

/// Round values from 0 to `most` or above, and the last of them.
fn levels(most: usize) -> (Vec<(usize, f64)>, f64) {
    let mut steps = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    let step = steps.find(|step| 5 * step >= most).unwrap_or(most);
    let top = most.max(1).next_multiple_of(step);
    let levels = (0..=top).step_by(step).map(|value| (value, 100.0 * value as f64 / top as f64));
    (levels.collect(), top as f64)
}

fn round_seconds(least: f64) -> f64 {
    let weeks = (least / 604_800.0).ceil() * 604_800.0;
    ROUND_SECONDS.into_iter().map(f64::from).find(|&seconds| seconds >= least).unwrap_or(weeks)
}

/// Round times on the clock of `zone`. Midnight is labeled with its date.
fn time_labels(whole: Span, zone: &TimeZone) -> Vec<(String, f64)> {
    let step = round_seconds(whole.seconds() / MOST_LABELS as f64);
    let first = (zone.wall_clock(whole.start()).seconds() / step).ceil();
    let label = |number: usize| {
        let wall_seconds = (first + number as f64) * step;
        let time = zone.time_when(Time::default().shifted(wall_seconds));
        let clock = zone.clock(time);
        let text = match zone.date(time) {
            Some(date) if wall_seconds % 86400.0 == 0.0 => date.rsplit_once(' ')?.0.to_owned(),
            Some(_) if step >= 60.0 => clock.rsplit_once(':')?.0.to_owned(),
            _ => clock,
        };
        // One at the right edge would stick out.
        Some((text, along(whole, time))).filter(|&(_, place)| place < 96.0)
    };
    (0..=MOST_LABELS).filter_map(label).collect()
}

//! What boxes alone say: where a track may have jumped, which frames are clear, and whether one
//! piece carries on another's walk. Lengths are in body heights, so they suit any camera.

use std::ops::Range;

use crate::Span;

/// A frame is clear if no other box covers more than this share of it.
const MOST_COVER: f32 = 0.2;

/// A tracker may have jumped after it lost somebody for this long, or where the box lurches this far.
const LONGEST_BLINK: f64 = 0.3;
const LONGEST_LURCH: f32 = 0.35;

/// A run lasts about this long, or in a long track this part of it.
const RUN_SECONDS: f64 = 2.0;
const RUNS_PER_TRACK: f64 = 16.0;
const FRAMES_PER_RUN: usize = 3;

/// Speed is measured over this time, and counts as that much slower if the run is far shorter.
const PACE_SECONDS: f64 = 0.8;

/// Beyond this gap, position and speed say nothing.
pub(crate) const LONGEST_GAP: f32 = 5.0;

/// How far a walker strays from a straight line at once, and with each second.
const STRAY: f32 = 0.2;
const STRAY_PER_SECOND: f32 = 0.3;

/// Walkers keep their course for about this many seconds.
const COURSE_SECONDS: f32 = 4.0;

/// One box of a track.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    /// When.
    pub seconds: f64,
    /// Left, top, width and height.
    pub bounds: [f32; 4],
    /// The most that another box of the frame covers of it.
    pub cover: f32,
}

impl Step {
    fn center(&self) -> [f32; 2] {
        let [left, top, width, height] = self.bounds;
        [left + width / 2.0, top + height / 2.0]
    }

    fn is_clear(&self) -> bool {
        is_clear(self.cover)
    }
}

/// Whether a box with this [cover](covers) shows its person well.
pub fn is_clear(cover: f32) -> bool {
    cover <= MOST_COVER
}

/// For each box of one frame, the greatest share of it that another covers.
pub fn covers(boxes: &[[f32; 4]]) -> Vec<f32> {
    let shared = |a: &[f32; 4], b: &[f32; 4], axis: usize| {
        ((a[axis] + a[axis + 2]).min(b[axis] + b[axis + 2]) - a[axis].max(b[axis])).max(0.0)
    };
    let cover = |(place, own): (usize, &[f32; 4])| {
        let others = boxes.iter().enumerate().filter(|&(other, _)| other != place);
        let areas = others.map(|(_, other)| shared(own, other, 0) * shared(own, other, 1));
        areas.fold(0.0, f32::max) / (own[2] * own[3]).max(f32::MIN_POSITIVE)
    };
    boxes.iter().enumerate().map(cover).collect()
}

/// Where a box is and how it moves, in pixels and seconds.
#[derive(Debug, Clone, Copy)]
struct Pose {
    center: [f32; 2],
    velocity: [f32; 2],
    height: f32,
}

impl Pose {
    /// At the first of `steps`, which may run backwards in time.
    fn at_start<'a>(mut steps: impl Iterator<Item = &'a Step>) -> Option<Self> {
        let first = steps.next()?;
        let near = steps.take_while(|step| (step.seconds - first.seconds).abs() <= PACE_SECONDS);
        let last = near.last().unwrap_or(first);
        let seconds = last.seconds - first.seconds;
        let seconds = seconds.abs().max(PACE_SECONDS / 2.0).copysign(seconds) as f32;
        let velocity = [0, 1].map(|axis| (last.center()[axis] - first.center()[axis]) / seconds);
        Some(Self {
            center: first.center(),
            velocity,
            height: first.bounds[3].midpoint(last.bounds[3]),
        })
    }
}

/// How a run begins and ends.
#[derive(Debug, Clone, Copy)]
pub struct Motion {
    /// Whether the tracker may have jumped to another person just before it.
    pub(crate) follows_doubt: bool,
    entry: Pose,
    exit: Pose,
}

impl Motion {
    /// The log-density, in body heights, with which `next` starts where this would be `gap` seconds
    /// after its end.
    pub(crate) fn leads_to(&self, next: &Self, gap: f32) -> f32 {
        let (from, to) = (self.exit, next.entry);
        let carried = gap / (1.0 + gap / COURSE_SECONDS);
        let [x, y] = [0, 1].map(|axis| {
            to.center[axis]
                - from.center[axis]
                - carried * from.velocity[axis].midpoint(to.velocity[axis])
        });
        let stray = STRAY + STRAY_PER_SECOND * gap;
        let miss = x.hypot(y) / from.height.midpoint(to.height).max(1.0) / stray;
        -2.0 * stray.ln() - miss * miss / 2.0
    }
}

/// A short stretch of a track, in which nothing suggests a jump.
#[derive(Debug, Clone)]
pub struct Run {
    /// Its places among the track's steps.
    pub steps: Range<usize>,
    /// The few places that show it best.
    pub shown: Vec<usize>,
    /// Whether nobody covers those.
    pub is_clear: bool,
    /// When.
    pub span: Option<Span>,
    /// Where.
    pub motion: Option<Motion>,
}

/// Cuts a track, whose `steps` are in order of time.
pub fn runs(steps: &[Step]) -> Vec<Run> {
    let mut intervals = Vec::from_iter(steps.windows(2).map(|two| two[1].seconds - two[0].seconds));
    intervals.sort_by(f64::total_cmp);
    let blink = LONGEST_BLINK.max(2.5 * intervals.get(intervals.len() / 2).unwrap_or(&0.0));
    let run_seconds = RUN_SECONDS.max(intervals.iter().sum::<f64>() / RUNS_PER_TRACK);
    let doubts = (1..steps.len()).filter(|&at| {
        let (before, now) = (&steps[at - 1], &steps[at]);
        now.seconds - before.seconds > blink
            || now.is_clear() && !before.is_clear()
            || lurches(&steps[..=at])
    });
    let edges = Vec::from_iter([0].into_iter().chain(doubts).chain([steps.len()]));

    let mut runs = Vec::new();
    for &[start, end] in edges.array_windows().filter(|[start, end]| start < end) {
        let (sure, length) = (&steps[start..end], end - start);
        let seconds = sure[length - 1].seconds - sure[0].seconds;
        let count = ((seconds / run_seconds).ceil() as usize).clamp(1, length);
        runs.extend((0..count).map(|part| {
            let own = start + part * length / count..start + (part + 1) * length / count;
            let entry = Pose::at_start(steps[own.start..end].iter());
            let exit = Pose::at_start(steps[start..own.end].iter().rev());
            let motion = entry.zip(exit).map(|(entry, exit)| Motion {
                follows_doubt: part == 0,
                entry,
                exit,
            });
            let shown = best_frames(steps, own.clone());
            let span = Span::of(steps[own.clone()].iter().map(|step| step.seconds));
            Run { is_clear: steps[shown[0]].is_clear(), steps: own, shown, span, motion }
        }));
    }
    runs
}

/// Whether the last step lands far from where the two before it pointed.
fn lurches(steps: &[Step]) -> bool {
    let [.., a, b, c] = steps else { return false };
    let ratio = ((c.seconds - b.seconds) / (b.seconds - a.seconds)) as f32;
    let [x, y] = [0, 1].map(|axis| {
        c.center()[axis] - b.center()[axis] - ratio * (b.center()[axis] - a.center()[axis])
    });
    x.hypot(y) > LONGEST_LURCH * c.bounds[3]
}

/// A few evenly spaced clear frames, or else the least covered one.
fn best_frames(steps: &[Step], run: Range<usize>) -> Vec<usize> {
    let clear = Vec::from_iter(run.clone().filter(|&at| steps[at].is_clear()));
    let count = clear.len().min(FRAMES_PER_RUN);
    if count == 0 {
        return Vec::from_iter(run.min_by(|&a, &b| steps[a].cover.total_cmp(&steps[b].cover)));
    }
    (0..count).map(|part| clear[(2 * part + 1) * clear.len() / (2 * count)]).collect()
}

//! How a tracker's boxes lie on a video.
//!
//! A tracker may have seen the frames scaled or turned, or only some of them. One test serves all of
//! these: where a box moves, the picture changes, and more than it does there at other times. People
//! who stand still take no part in it, and other things that move do no harm. Each hypothesis is
//! scored on small copies of some 50 frames.

mod extent;
mod geometry;
mod looks;
mod motion;
mod verdict;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use reid_core::{Context, Error, Result};

use super::row::TrackRow;
use crate::video::{Turn, Video};
use extent::Extent;
pub(super) use geometry::Geometry;
use looks::Look;
pub(super) use looks::Stride;
use motion::{Motion, Thumbnails};
use verdict::{ENOUGH_BOXES, Verdict};

/// Strides that are tried besides the longest that the video has room for.
const USUAL_STRIDES: [u64; 10] = [2, 3, 4, 5, 6, 8, 10, 15, 25, 30];
const LONGEST_STRIDE: u64 = 120;

/// Thumbnails are made large enough for boxes of this height.
const BOX_PIXELS: f64 = 16.0;

/// Rows of one stored frame size, and what is known about them.
pub(super) struct Question<'a> {
    pub(super) video: &'a Video,
    pub(super) rows: Vec<TrackRow>,
    pub(super) stored_size: [usize; 2],
    pub(super) tracker_size: Option<[f64; 2]>,
    pub(super) stride: Stride,
    pub(super) is_stride_known: bool,
}

pub(super) struct Fit {
    pub(super) geometry: Geometry,
    pub(super) stride: Stride,
    /// What was found to differ from the expected, or is in doubt.
    pub(super) notes: Vec<String>,
}

impl Question<'_> {
    /// Fails if the boxes do not lie on the people in any way that is tried.
    pub(super) fn fit(&self, cx: &Context) -> Result<Fit> {
        let extent = Extent::of(self.rows.iter().map(|row| row.bounds()));
        let usual = self.usual_geometries(&extent);
        let (expected, rare) = (usual[0], self.rare_geometries(&usual));
        let frames = self.people_by_frame();
        let side = BOX_PIXELS * expected.size[0].max(expected.size[1]) / extent.mean_height();
        let mut thumbnails = Thumbnails::new(self.video, (side as usize).clamp(160, 480));
        let mut try_strides = |strides: Vec<Stride>| -> Result<Vec<(Stride, Verdict)>> {
            let looks = strides.into_iter().map(|it| (it, looks::choose(&frames, it, self.video)));
            let looks = Vec::from_iter(looks.filter(|(_, looks)| are_enough(looks)));
            thumbnails.read(looks.iter().flat_map(|(_, looks)| looks), cx)?;
            let judged = looks.iter().filter_map(|(stride, looks)| {
                Some((*stride, verdict::judge(&Motion::at(looks, &thumbnails)?, &usual, &rare)))
            });
            Ok(judged.collect())
        };

        let first = try_strides(vec![self.stride])?.pop().map_or(Verdict::Unknown, |it| it.1);
        let found = match first {
            Verdict::Fits(geometry, _) => Some((self.stride, geometry)),
            _ => best(try_strides(self.other_strides())?),
        };
        if let Some((stride, geometry)) = found {
            return Ok(Fit { geometry, stride, notes: self.notes(stride, geometry, expected) });
        }
        let fault = extent.fault(expected.size).or_else(|| match first {
            Verdict::Misses(cause) => Some(format!(
                "the boxes do not lie on the people in {}: {cause}. If they are for this video, give \
                 the site file the `width` and `height` of the frames that the tracker saw, its \
                 `stride` if it skipped frames, or its `first_frame`",
                self.video.path().display()
            )),
            _ => None,
        });
        let notes = Vec::from_iter(extent.doubt(expected.size));
        fault.map_or(Ok(Fit { geometry: expected, stride: self.stride, notes }), |it| {
            Err(Error::input(it))
        })
    }

    /// Where no track outlasts a frame, the numbers mean nothing, and all boxes get one.
    fn people_by_frame(&self) -> BTreeMap<u64, Vec<TrackRow>> {
        let mut seen = HashSet::new();
        let has_tracks = self.rows.iter().filter_map(|row| row.track()).any(|it| !seen.insert(it));
        let rows =
            self.rows.iter().map(|&row| if has_tracks { row } else { row.with_track(Some(0)) });
        let mut frames = BTreeMap::<_, Vec<_>>::new();
        for row in rows.filter(|row| row.track().is_some()) {
            frames.entry(row.frame()).or_default().push(row);
        }
        frames
    }

    /// Decoders differ in whether they turn frames, square their pixels and even out their sizes.
    /// The smallest frame that holds the boxes is the likeliest.
    fn usual_geometries(&self, extent: &Extent) -> Vec<Geometry> {
        let as_stored = self.video.clone().with_turn(Turn::default());
        let sizes = [as_stored.size(), self.video.stored_size(), self.stored_size];
        let mut usual = Vec::new();
        for turn in [self.video.turn(), Turn::default()] {
            for size in sizes.map(|size| turn.size(size.map(|side| side as f64))) {
                let geometry = Geometry::new(turn, self.tracker_size.unwrap_or(size));
                if !usual.contains(&geometry) {
                    usual.push(geometry);
                }
            }
        }
        let area = |it: &Geometry| {
            if extent.is_within(it.size) { it.size[0] * it.size[1] } else { f64::MAX }
        };
        usual.sort_by(|a, b| area(a).total_cmp(&area(b)));
        usual
    }

    fn rare_geometries(&self, usual: &[Geometry]) -> Vec<Geometry> {
        let mut rare = Vec::from_iter(usual.iter().map(|geometry| geometry.centred()));
        for turn in self.video.possible_turns() {
            let size = self.video.clone().with_turn(turn).size().map(|side| side as f64);
            let geometry = Geometry::new(turn, self.tracker_size.unwrap_or(size));
            rare.push(geometry);
            if self.tracker_size.is_none() && usual.iter().any(|it| it.turn == turn) {
                rare.extend(geometry.resized());
            }
        }
        rare
    }

    fn other_strides(&self) -> Vec<Stride> {
        let last = self.rows.iter().map(|row| row.frame()).max().unwrap_or(1);
        let has_room = |it: &Stride| it.frame_in_video(last) <= self.video.frame_count();
        let longest = (self.video.frame_count() / last + 1).min(LONGEST_STRIDE);
        let lengths = match self.is_stride_known {
            true => BTreeSet::from([self.stride.length]),
            false => USUAL_STRIDES.into_iter().chain(longest.saturating_sub(4)..=longest).collect(),
        };
        let sides = [self.stride.sees_last, !self.stride.sees_last];
        let strides = lengths
            .into_iter()
            .flat_map(|length| sides.map(|sees_last| Stride { length, sees_last }));
        strides.filter(|it| it.length > 1 && *it != self.stride && has_room(it)).collect()
    }

    fn notes(&self, stride: Stride, found: Geometry, expected: Geometry) -> Vec<String> {
        let [width, height] = found.size;
        let is_resized = found.turn.size(found.size) != expected.turn.size(expected.size);
        let differences = [
            (stride.length != self.stride.length, format!("saw one frame in {}", stride.length)),
            (is_resized, format!("saw frames of {width:.0} × {height:.0}")),
            (found.turn != self.video.turn(), "saw the frames turned or mirrored".to_owned()),
            (found.shift != expected.shift, "wrote the middle of each box".to_owned()),
        ];
        let differences = differences.into_iter().filter(|(differs, _)| *differs);
        differences
            .map(|(_, what)| format!("the tracker {what}, which has been allowed for"))
            .collect()
    }
}

fn are_enough(looks: &[Look]) -> bool {
    looks.iter().map(|look| look.boxes.len()).sum::<usize>() >= ENOUGH_BOXES
}

/// Of nearly equal fits, the first.
fn best(verdicts: Vec<(Stride, Verdict)>) -> Option<(Stride, Geometry)> {
    let fits = verdicts.into_iter().filter_map(|(stride, verdict)| match verdict {
        Verdict::Fits(geometry, kappa) => Some((stride, geometry, kappa)),
        _ => None,
    });
    let best = fits.reduce(|best, next| if next.2 > 1.1 * best.2 { next } else { best });
    best.map(|(stride, geometry, _)| (stride, geometry))
}

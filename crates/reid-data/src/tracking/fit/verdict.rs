//! Which geometry, if any, lays the boxes on what moves.

use std::ops::Range;

use super::geometry::Geometry;
use super::motion::{Cover, Motion};

/// Fewer moving boxes than this tell nothing.
pub(super) const ENOUGH_BOXES: usize = 20;

// The limits of kappa were chosen on five real videos. There the tracker's own boxes reach 0.24 or
// more, and boxes that are scaled by 3/4, turned or a second late 0.09 at most.
const CONVINCING_KAPPA: f64 = 0.15;
const CHANCE_KAPPA: f64 = 0.1;

/// How many times better a geometry must respond to displace an equal, and the one that is expected.
const MARGIN: f64 = 1.03;
const CLEAR_MARGIN: f64 = 1.4;

/// With more change than this in the boxes or the frame, wrong boxes cannot be told from right ones.
const BUSY_BOXES: f64 = 0.4;
const BUSY_FRAME: f64 = 0.25;

pub(super) enum Verdict {
    /// With the kappa.
    Fits(Geometry, f64),
    /// Nothing speaks against the expected geometry.
    Unknown,
    /// With the cause.
    Misses(String),
}

/// `usual` are the geometries that decoders give, of which the first is expected. `rare` are others.
pub(super) fn judge(motion: &Motion<'_>, usual: &[Geometry], rare: &[Geometry]) -> Verdict {
    let cover = |geometry| motion.cover(geometry, 0, motion.all());
    let mut chosen = usual[0];
    for (rivals, margin) in [(usual, MARGIN), (rare, CLEAR_MARGIN)] {
        let responses = rivals.iter().map(|&rival| (rival, cover(rival).response));
        let best =
            responses.reduce(|best, next| if next.1 > MARGIN * best.1 { next } else { best });
        if let Some((best, _)) = best.filter(|best| displaces(motion, (best.0, 0), chosen, margin))
        {
            chosen = best;
        }
    }
    let is_better = |geometry, lag| displaces(motion, (geometry, lag), chosen, CLEAR_MARGIN);
    if let Some(lag) = [1, -1, 2, -2, 3, -3].into_iter().find(|&lag| is_better(chosen, lag)) {
        let side = if lag > 0 { "ahead of" } else { "behind" };
        return Verdict::Misses(format!("they are {side} the video"));
    }
    if chosen.nudged().any(|nudged| is_better(nudged, 0)) {
        return Verdict::Misses("they lie beside what moves".into());
    }
    // A still picture shows nothing, and under a moving camera every pixel changes.
    let can_tell = motion.share() > 0.0 && motion.share() < BUSY_FRAME;
    if can_tell && is_chance(cover(chosen), CHANCE_KAPPA) {
        return Verdict::Misses("the picture does not change where they move".into());
    }
    let [.., late] = motion.thirds();
    if can_tell && is_chance(motion.cover(chosen, 0, late.clone()), CHANCE_KAPPA / 2.0) {
        return Verdict::Misses(format!(
            "they have left them by frame {}",
            motion.frame(late.start)
        ));
    }
    match convinces(motion, chosen, 0) {
        true => Verdict::Fits(chosen, cover(chosen).kappa),
        false => Verdict::Unknown,
    }
}

/// Among many geometries, one may fit a few walks by chance. It will not fit in every third too.
fn convinces(motion: &Motion<'_>, geometry: Geometry, lag: isize) -> bool {
    let cover = motion.cover(geometry, lag, motion.all());
    let mut thirds = motion.thirds().into_iter().map(|third| motion.cover(geometry, lag, third));
    cover.kappa >= CONVINCING_KAPPA
        && cover.hits >= 0.85
        && thirds.all(|third| third.kappa >= CHANCE_KAPPA)
}

fn displaces(
    motion: &Motion<'_>,
    (rival, lag): (Geometry, isize),
    holder: Geometry,
    margin: f64,
) -> bool {
    let responds_better = |looks: Range<usize>, margin: f64| {
        motion.cover(rival, lag, looks.clone()).response
            > margin * motion.cover(holder, 0, looks).response
    };
    responds_better(motion.all(), margin)
        && motion.thirds().into_iter().all(|third| responds_better(third, 1.0))
        && convinces(motion, rival, lag)
}

/// Whether the boxes surely stay below a kappa. Faint people do so too, but in a quiet picture.
fn is_chance(cover: Cover, kappa: f64) -> bool {
    let stands_out = cover.changed >= 3.0 * cover.expected && cover.kappa > 4.0 * cover.kappa_error;
    cover.boxes >= ENOUGH_BOXES
        && cover.kappa + 2.0 * cover.kappa_error < kappa
        && cover.changed < BUSY_BOXES
        && !stands_out
}

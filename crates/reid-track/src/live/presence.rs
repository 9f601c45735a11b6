//! Tells people from scraps and furniture, from sums that never grow.

use reid_core::{Sighting, Span, Time};

use crate::link::LEAST_SECONDS;

/// Somebody who does not move is seen clearly for at least this long.
const LEAST_SECONDS_IF_STILL: f32 = 1.5;

/// Where the usual person is seen for long, a newcomer needs this share of that, up to those seconds.
/// Most of what is seen less is a part of somebody in a crowd.
const SHARE_OF_USUAL: f32 = 0.06;
const MOST_NEEDED_SECONDS: f32 = 2.5;

/// A person may stand still for this long, if no more is seen of them.
const LONGEST_PAUSE: f64 = 20.0;

/// A box that stays within this many of its heights has not moved.
const STILL: f32 = 0.4;

/// Fewer boxes in a second are snapshots, which do not show how somebody moves.
const LEAST_RATE: f32 = 2.0;

#[derive(Debug, Clone)]
pub(super) struct Presence {
    /// On the linker's clock.
    pub(super) span: Span,
    pub(super) clear_seconds: f32,
    /// Where it stands on each camera, until it has moved.
    spots: Option<Vec<(usize, Sighting)>>,
    has_boxes: bool,
}

impl Presence {
    /// Of somebody who is known to be a person.
    pub(super) fn of_person(time: Time) -> Self {
        Self { span: time.into(), clear_seconds: 0.0, spots: None, has_boxes: false }
    }

    /// Of one box, which stands for `seconds` and is clear for that share of them.
    pub(super) fn of_box(now: Time, spot: (usize, Sighting), seconds: f32, clarity: f32) -> Self {
        Self {
            span: now.into(),
            clear_seconds: seconds * clarity,
            spots: (seconds * LEAST_RATE < 1.0).then(|| vec![spot]),
            has_boxes: true,
        }
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        let is_at_once = self.span.overlaps(other.span);
        self.spots = self.spots.take().zip(other.spots.as_ref()).and_then(|(mut own, others)| {
            for &(camera, new) in others {
                match own.iter().find(|spot| spot.0 == camera) {
                    Some(&(_, old)) if distance(old, new) < STILL => {}
                    None if is_at_once => own.push((camera, new)),
                    _ => return None,
                }
            }
            Some(own)
        });
        self.span = self.span.with(other.span);
        self.clear_seconds += other.clear_seconds;
        self.has_boxes &= other.has_boxes;
    }

    /// Whether a lone box was too far from the next to show motion.
    pub(super) fn is_snapshot(&self) -> bool {
        self.spots.is_none()
    }

    /// `usual` gives the seconds for which the site's median person is seen clearly.
    pub(super) fn is_scrap(&self, usual: impl FnOnce() -> f32) -> bool {
        let least = if self.spots.is_some() { LEAST_SECONDS_IF_STILL } else { LEAST_SECONDS };
        self.has_boxes
            && self.clear_seconds < (SHARE_OF_USUAL * usual()).clamp(least, MOST_NEEDED_SECONDS)
    }

    pub(super) fn is_furniture(&self) -> bool {
        self.spots.is_some() && self.span.seconds() > LONGEST_PAUSE
    }
}

/// In body heights.
fn distance(a: Sighting, b: Sighting) -> f32 {
    let [x, y] = [0, 1].map(|axis| a.center()[axis] - b.center()[axis]);
    x.hypot(y) / a.height().max(b.height())
}

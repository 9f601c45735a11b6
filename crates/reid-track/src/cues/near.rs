//! Finds the tracklets that one camera sees at about the same time.

use reid_core::Tracklet;

/// The pairs of one camera's tracklets that overlap in time, or have at most `seconds` between them.
pub(super) fn within(tracklets: &[Tracklet], seconds: f64) -> Vec<[usize; 2]> {
    let timed = |(at, own): (usize, &Tracklet)| Some((own.camera_id(), own.span()?, at));
    let mut order = Vec::from_iter(tracklets.iter().enumerate().filter_map(timed));
    order.sort_unstable();
    let pairs = order.iter().enumerate().flat_map(|(place, &(camera, span, first))| {
        let later = order[place + 1..].iter();
        later
            .take_while(move |other| other.0 == camera && other.1.start() - span.end() <= seconds)
            .map(move |&(.., second)| [first, second])
    });
    pairs.collect()
}

/// The earlier and the later of two tracklets of one camera, and the seconds between them.
pub(super) fn in_turn<'a>(
    a: &'a Tracklet,
    b: &'a Tracklet,
) -> Option<(&'a Tracklet, &'a Tracklet, f32)> {
    let (before, after) = if a.span() <= b.span() { (a, b) } else { (b, a) };
    let gap = after.span()?.start() - before.span()?.end();
    (a.camera_id() == b.camera_id() && gap > 0.0).then_some((before, after, gap as f32))
}

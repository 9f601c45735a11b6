//! On some sites people pass each camera once, so two who were both seen by one are likely two.

use reid_core::Tracklet;

use super::Tally;

/// After a shorter time out of a camera's view, somebody was only lost by the tracker.
const LEAST_ABSENCE_SECONDS: f64 = 10.0;

/// Returns are harder to find than other links, so only a lack of them beyond these log odds counts.
const USUAL_LACK: f32 = 0.8;

/// Before any link is known, there are about this many returns.
const GUESSED_RETURNS: f32 = 4.0;

/// Whoever does come back often comes back again, so no more than this many returns count.
const MOST_RETURNS: usize = 2;

/// The evidence of one return to a camera, which is never positive.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Returns(f32);

impl Returns {
    /// From the `links` that were found without this evidence, which would only confirm itself.
    /// `all` has the cameras of all pairs of tracks.
    pub(crate) fn of<'a>(links: impl Iterator<Item = [&'a Tracklet; 2]>, all: &Tally) -> Self {
        let (mut returns, mut crossings) = (0.0, 0.0);
        for [a, b] in links {
            returns += f32::from(is_return(a, b));
            crossings += f32::from(a.camera_id() != b.camera_id());
        }
        let by_chance = crossings * all.odds_of_one_camera();
        let lack = ((by_chance + GUESSED_RETURNS) / (returns + GUESSED_RETURNS)).ln();
        Self((USUAL_LACK - lack).min(0.0))
    }

    pub(crate) fn log_odds(self, a: &[&Tracklet], b: &[&Tracklet]) -> f32 {
        if self.0 == 0.0 {
            return 0.0;
        }
        let returns = a.iter().flat_map(|a| b.iter().filter(move |b| is_return(a, b)));
        self.0 * returns.take(MOST_RETURNS).count() as f32
    }
}

fn is_return(a: &Tracklet, b: &Tracklet) -> bool {
    let gap = a.span().zip(b.span()).map(|(a, b)| (b.start() - a.end()).max(a.start() - b.end()));
    a.camera_id() == b.camera_id()
        && a.track() != b.track()
        && gap.is_none_or(|own| own > LEAST_ABSENCE_SECONDS)
}

#[cfg(test)]
mod tests {
    use reid_core::Time;

    use super::*;

    #[test]
    fn a_return_speaks_against_a_link_only_where_links_avoid_returns() {
        let track = |at: usize| {
            let time = Time::default().shifted(60.0 * at as f64);
            Tracklet::new(["door", "hall"][at % 2], at).with_span(Some(time.into()))
        };
        let tracks = Vec::from_iter((0..200).map(track));
        let learned = |steps: &[usize]| {
            let links = (0..100).map(|at| [&tracks[at], &tracks[at + steps[at % steps.len()]]]);
            Returns::of(links, &Tally::of_all(tracks.iter()))
        };
        let evidence = |own: Returns, other: usize| own.log_odds(&[&tracks[0]], &[&tracks[other]]);
        let (one_way, roaming) = (learned(&[1]), learned(&[1, 2]));
        assert!(evidence(one_way, 2) < -2.0);
        assert_eq!([evidence(one_way, 1), evidence(roaming, 2)], [0.0; 2]);
    }
}

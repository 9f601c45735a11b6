//! Searching by looks and travel times together.
//!
//! Stores know only looks. But time can lower a distance by no more than a known amount, so the
//! search is widened until no farther item could enter the hits.

use reid_core::{Event, Result, Samples};
use reid_gallery::{Hit, Search};
use reid_track::TravelTimes;

use super::{Gallery, Query};

/// The first search takes this many items for each hit, and each later one that many times more.
const FIRST_ITEMS_PER_HIT: usize = 32;
const WIDENING: usize = 8;

/// A camera, and the seconds on its clock.
type Moment<'a> = (&'a str, f64);

impl Gallery {
    /// The hits of each of `queries`, whose codes are `tracks`.
    pub(super) fn find_in_time(
        &self,
        queries: &[Query<'_>],
        tracks: &[Samples<'_>],
        search: &Search,
    ) -> Result<Vec<Vec<Hit>>> {
        let find = |tracks: &[Samples<'_>], search: &Search| {
            self.store.search(self.space(), tracks, search, &self.cx)
        };
        let moments = Vec::from_iter(queries.iter().map(|query| self.moment_of(query)));
        let wants_time = !search.is_farthest() && moments.iter().any(Option::is_some);
        let Some(times) = self.model.travel_times().filter(|_| wants_time) else {
            return find(tracks, search);
        };
        let mut answers = vec![Vec::new(); queries.len()];
        let mut open = Vec::from_iter(0..queries.len());
        let mut count = search.count().saturating_mul(FIRST_ITEMS_PER_HIT);
        while !open.is_empty() {
            let codes = Vec::from_iter(open.iter().map(|&at| tracks[at].clone()));
            let found = find(&codes, &search.widened(count))?;
            for (at, near) in std::mem::take(&mut open).into_iter().zip(found) {
                let farthest = near.last().filter(|_| near.len() == count).map(Hit::distance);
                let gain = moments[at].map_or(0.0, |_| times.least_cost());
                let hits = best(near, times, moments[at], search);
                let last = hits.last().filter(|_| hits.len() == search.count()).map(Hit::distance);
                match farthest.is_none_or(|far| last.is_some_and(|last| last < far + gain)) {
                    true => answers[at] = hits,
                    false => open.push(at),
                }
            }
            count = count.saturating_mul(WIDENING);
        }
        Ok(answers)
    }

    /// Where and when `query` was seen, if the model can make use of that.
    fn moment_of<'a>(&self, query: &'a Query<'_>) -> Option<Moment<'a>> {
        let seconds = query.time?.seconds();
        let camera = query.camera.as_deref().unwrap_or_default();
        let routes = self.model.travel_times().map_or(&[][..], TravelTimes::routes);
        let cause = match &query.camera {
            _ if routes.iter().any(|route| route.cameras().contains(&camera)) => {
                return Some((camera, seconds));
            }
            _ if routes.is_empty() => "the model knows no travel times".to_owned(),
            Some(name) => format!("the model knows no travel times of the camera `{name}`"),
            None => "the query has a time but no camera".to_owned(),
        };
        self.cx.emit(&Event::Warning(&format!("{cause}, so looks alone decide")));
        None
    }
}

/// The hits that `search` wants among the `near` items, after adding the cost of their times.
fn best(
    near: Vec<Hit>,
    times: &TravelTimes,
    query: Option<Moment<'_>>,
    search: &Search,
) -> Vec<Hit> {
    let timed = |hit: &Hit| {
        let item = hit.time().map(|at| (hit.item().camera().unwrap_or_default(), at.seconds()));
        let cost = query.zip(item).map_or(0.0, |(query, item)| times.cost(query, item));
        Hit::new(hit.item().clone(), hit.distance() + cost)
    };
    search.select(&Vec::from_iter(near.iter().map(timed)))
}

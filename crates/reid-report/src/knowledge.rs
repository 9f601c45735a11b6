//! What was and was not learned of a site, in a client's words.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use reid_counts::{Counts, Place, PlaceKind};

use crate::wording::{duration, grouped};

/// More pairs of cameras than this are only counted.
const MOST_PAIRS: usize = 6;

/// What linking found out.
#[derive(Debug)]
pub struct Knowledge<'a> {
    /// Cameras that share a floor, and the seconds by which the second one's clock is ahead.
    pub floors: Vec<([&'a str; 2], f64)>,
    /// Cameras whose travel times are known.
    pub routes: Vec<[&'a str; 2]>,
    /// How many people there may have been in all.
    pub count_range: Option<RangeInclusive<usize>>,
}

impl Knowledge<'_> {
    pub(crate) fn learned(&self) -> Vec<String> {
        let floors = Vec::from_iter(self.floors.iter().map(|&(cameras, _)| cameras));
        let floors = listed(&floors).map(|pairs| {
            format!("Some cameras see the same floor: {pairs}. Somebody in both counts once.")
        });
        let clocks = self.floors.iter().filter(|(_, ahead)| ahead.abs() >= 1.0).take(MOST_PAIRS);
        let clocks = clocks.map(|&([first, second], ahead)| {
            let (time, side) =
                (duration(ahead.abs()), if ahead > 0.0 { "ahead of" } else { "behind" });
            format!(
                "The clock of {second} is {time} {side} that of {first}. The figures allow for it."
            )
        });
        let routes = listed(&self.routes).map(|pairs| {
            format!("The usual time from one camera to another is known for {pairs}.")
        });
        floors.into_iter().chain(clocks).chain(routes).collect()
    }

    pub(crate) fn not_learned(&self, counts: &Counts, has_heat_maps: bool) -> Vec<String> {
        let range = self.count_range.as_ref().filter(|range| range.start() < range.end());
        let range = range.map(|range| {
            let [fewest, most] = [*range.start(), *range.end()].map(grouped);
            format!("Some people look alike. All the footage may show {fewest} to {most} people.")
        });
        let has_times = !counts.periods().is_empty() || counts.visitor_count() == 0;
        let others = [
            (!has_times, "The sightings have no times, so stays, occupancy and walks are unknown."),
            (true, "Somebody who comes back in other clothes counts as a new visitor."),
            (
                counts.staff_count() == 0,
                "Nobody was recognized as staff. Any who were there count as visitors.",
            ),
            (
                !has_heat_maps,
                "Where people stood in each picture was not kept, so there are no heat maps.",
            ),
        ];
        let others = others.into_iter().filter(|own| own.0).map(|own| own.1.to_owned());
        range.into_iter().chain(self.unconnected(counts)).chain(others).collect()
    }

    fn unconnected(&self, counts: &Counts) -> Option<String> {
        let pairs = self.floors.iter().map(|(cameras, _)| cameras).chain(&self.routes);
        let connected = BTreeSet::from_iter(pairs.flatten().copied());
        let cameras = counts.places().iter().filter(|place| place.kind() == PlaceKind::Camera);
        let cameras = Vec::from_iter(cameras.map(Place::name));
        let alone = Vec::from_iter(cameras.iter().copied().filter(|own| !connected.contains(own)));
        let subject = match alone.len() {
            _ if alone.is_empty() || cameras.len() == 1 => return None,
            count if count == cameras.len() => "the cameras".to_owned(),
            1..=MOST_PAIRS => format!("{} and the other cameras", alone.join(", ")),
            count => format!("{count} of the cameras and the others"),
        };
        Some(format!("No usual way between {subject} is on record, so those walks are less sure."))
    }
}

fn listed(pairs: &[[&str; 2]]) -> Option<String> {
    match pairs.len() {
        0 => None,
        1..=MOST_PAIRS => {
            Some(Vec::from_iter(pairs.iter().map(|own| own.join(" and "))).join("; "))
        }
        count => Some(format!("{count} pairs")),
    }
}

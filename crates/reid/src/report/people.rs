//! Fills the page of linked people.

use rayon::prelude::*;
use reid_core::{Result, Time};
use reid_counts::Counts;
use reid_report::{Journey, Pair, PeoplePage, Reasons, Sighting};

use crate::link::{Leg, Link, Links};

const DOUBTFUL_LINKS: usize = 24;
const NEAR_MISSES: usize = 12;

/// This bounds the page at about 30 MB.
const MOST_JOURNEYS: usize = 1200;

pub(super) fn page<'a>(links: &'a Links, counts: &'a Counts) -> Result<PeoplePage<'a>> {
    let pairs = |all: &[Link], most| -> Result<Vec<_>> {
        all.iter().take(most).map(|link| pair(links, link)).collect()
    };
    let seconds = |leg: &Leg| leg.end().zip(leg.start()).map_or(0.0, |(end, start)| end - start);
    let journeys =
        Vec::from_iter(links.journeys().take(MOST_JOURNEYS)).into_par_iter().map(|legs| {
            Journey::new(links.name_of(legs[0].person()), legs, seconds, |leg| sighting(links, leg))
        });
    let range = links.count_range().map(|range| range.into_inner());
    Ok(PeoplePage {
        person_count: links.person_count(),
        range: range.filter(|(fewest, most)| fewest < most),
        seen_once: links.journeys().filter(|legs| legs.len() == 1).count(),
        track_count: links.track_count(),
        unassigned_track_count: links.unassigned_track_count(),
        findings: links.findings(),
        counts,
        doubts: pairs(links.links(), DOUBTFUL_LINKS)?,
        near_misses: pairs(links.near_misses(), NEAR_MISSES)?,
        journeys: journeys.collect::<Result<_>>()?,
    })
}

fn sighting<'a>(links: &Links, leg: &'a Leg) -> Result<Sighting<'a>> {
    let time = leg.start().map(Time::from_seconds).transpose()?;
    Sighting::new(leg.camera(), leg.track(), time, links.picture(leg)?)
}

fn pair<'a>(links: &'a Links, link: &Link) -> Result<Pair<'a>> {
    let [a, b] = link.legs();
    let [a, b] = [a.min(b), a.max(b)].map(|leg| &links.legs()[leg]);
    let mut people = vec![a.person(), b.person()];
    people.dedup();
    Ok(Pair {
        confidence: link.confidence(),
        people: people.into_iter().map(|person| links.name_of(person)).collect(),
        sightings: [sighting(links, a)?, sighting(links, b)?],
        reasons: links
            .evidence(link)
            .map(|own| Reasons::of_terms([("prior", own.prior())].into_iter().chain(own.shares()))),
    })
}

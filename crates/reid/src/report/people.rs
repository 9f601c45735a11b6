//! The page of linked people.

use std::collections::BTreeMap;

use askama::Template;
use base64::Engine;
use rayon::prelude::*;
use reid_core::Result;

use super::reasons::{Reasons, percent};
use crate::link::{Leg, Link, Links};

const DOUBTFUL_LINKS: usize = 24;
const NEAR_MISSES: usize = 12;

/// These bound the page at about 30 MB.
const MOST_JOURNEYS: usize = 1200;
const LEGS_PER_JOURNEY: usize = 10;
const MOST_FLOWS: usize = 40;

/// Journeys are folded in groups of this many, which a browser lays out only when they are opened.
const JOURNEYS_PER_GROUP: usize = 50;

const PICTURE_SIZE: [u32; 2] = [48, 96];

#[derive(Template)]
#[template(path = "people.html")]
pub(super) struct PeoplePage<'a> {
    links: &'a Links,
    /// The cameras, and how often somebody went from the one to the other next.
    flows: Vec<([&'a str; 2], Vec<Option<f64>>)>,
    doubts: Vec<Pair<'a>>,
    near_misses: Vec<Pair<'a>>,
    journeys: Vec<Journey<'a>>,
}

/// A link or a near miss.
struct Pair<'a> {
    confidence: String,
    people: String,
    pictures: [Picture<'a>; 2],
    reasons: Option<Reasons<'a>>,
}

struct Journey<'a> {
    name: String,
    pictures: Vec<Picture<'a>>,
    leg_count: usize,
}

struct Picture<'a> {
    leg: &'a Leg,
    jpeg: Option<String>,
    time: String,
}

impl<'a> PeoplePage<'a> {
    pub(super) fn new(links: &'a Links) -> Result<Self> {
        let start = links.legs().iter().filter_map(Leg::start).fold(f64::INFINITY, f64::min);
        let picture = |leg: &'a Leg| -> Result<Picture<'a>> {
            let [width, height] = PICTURE_SIZE;
            let small =
                links.picture(leg)?.map(|crop| reid_data::scale_to_fit(crop.view(), width, height));
            let jpeg = small.map(|small| reid_data::encode_jpeg(&small?)).transpose()?;
            let jpeg = jpeg.map(|bytes| base64::engine::general_purpose::STANDARD.encode(bytes));
            Ok(Picture {
                leg,
                jpeg,
                time: leg.start().map(|time| clock(time - start)).unwrap_or_default(),
            })
        };
        let pair = |link: &Link| -> Result<Pair<'a>> {
            let [a, b] = link.legs();
            let [a, b] = [a.min(b), a.max(b)].map(|leg| &links.legs()[leg]);
            let [name, other] = [a, b].map(|leg| links.name_of(leg.person()));
            let reasons = links.evidence(link).map(Reasons::of);
            Ok(Pair {
                confidence: match reasons {
                    Some(_) => percent(link.confidence()),
                    None => format!("{:.2}", link.confidence()),
                },
                people: match a.person() == b.person() {
                    true => format!("person {name}"),
                    false => format!("people {name} and {other}"),
                },
                pictures: [picture(a)?, picture(b)?],
                reasons,
            })
        };
        let journeys =
            Vec::from_iter(links.journeys().take(MOST_JOURNEYS)).into_par_iter().map(|legs| {
                let shown = spread(legs, LEGS_PER_JOURNEY, seconds);
                Ok(Journey {
                    name: links.name_of(legs[0].person()),
                    pictures: shown.into_iter().map(picture).collect::<Result<_>>()?,
                    leg_count: legs.len(),
                })
            });
        Ok(Self {
            links,
            flows: flows(links),
            doubts: links.links().iter().take(DOUBTFUL_LINKS).map(pair).collect::<Result<_>>()?,
            near_misses: links
                .near_misses()
                .iter()
                .take(NEAR_MISSES)
                .map(pair)
                .collect::<Result<_>>()?,
            journeys: journeys.collect::<Result<_>>()?,
        })
    }

    fn groups(&self) -> impl Iterator<Item = &[Journey<'a>]> {
        self.journeys.chunks(JOURNEYS_PER_GROUP)
    }

    /// The fewest and the most people, if they differ.
    fn range(&self) -> Option<(usize, usize)> {
        self.links
            .count_range()
            .map(|range| range.into_inner())
            .filter(|(fewest, most)| fewest < most)
    }

    fn most_pictures(&self) -> usize {
        self.journeys.iter().map(|journey| journey.pictures.len()).max().unwrap_or(0)
    }

    fn seen_once(&self) -> usize {
        self.links.journeys().filter(|legs| legs.len() == 1).count()
    }

    fn typical(&self, gaps: &[Option<f64>]) -> String {
        gaps[gaps.len() / 2].map(clock).unwrap_or_default()
    }
}

/// At most `count` of `legs`, which are in order of time: the longest of each of that many equal runs.
pub(super) fn spread<T>(legs: &[T], count: usize, seconds: impl Fn(&T) -> f64) -> Vec<&T> {
    let count = count.min(legs.len());
    let runs =
        (0..count).map(|run| &legs[run * legs.len() / count..(run + 1) * legs.len() / count]);
    runs.filter_map(|run| run.iter().max_by(|a, b| seconds(a).total_cmp(&seconds(b)))).collect()
}

fn seconds(leg: &Leg) -> f64 {
    leg.end().zip(leg.start()).map_or(0.0, |(end, start)| end - start)
}

/// The busiest steps from one camera to the next, each with its sorted times from start to start.
fn flows(links: &Links) -> Vec<([&str; 2], Vec<Option<f64>>)> {
    let mut flows = BTreeMap::<_, Vec<_>>::new();
    for [from, to] in links.journeys().flat_map(<[Leg]>::array_windows) {
        let mut cameras = [from.camera(), to.camera()];
        let gap = to.start().zip(from.start()).map(|(arrived, left)| arrived - left);
        if gap.is_none() {
            cameras.sort_unstable();
        }
        flows.entry(cameras).or_default().push(gap);
    }
    let mut flows = Vec::from_iter(flows.into_iter().filter(|([from, to], _)| from != to));
    flows
        .iter_mut()
        .for_each(|(_, gaps)| gaps.sort_by(|a, b| a.unwrap_or(0.0).total_cmp(&b.unwrap_or(0.0))));
    flows.sort_by_key(|(_, gaps)| std::cmp::Reverse(gaps.len()));
    flows.truncate(MOST_FLOWS);
    flows
}

/// `0:01:05` for 65 seconds.
fn clock(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    format!("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60)
}

//! The page of linked people.

use std::collections::BTreeMap;

use askama::Template;
use base64::Engine;
use rayon::prelude::*;
use reid_core::Result;

use crate::link::{Leg, Links};

const DOUBTFUL_LINKS: usize = 24;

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
    doubts: Vec<(f32, String, [Picture<'a>; 2])>,
    journeys: Vec<Journey<'a>>,
}

struct Journey<'a> {
    name: String,
    pictures: Vec<Picture<'a>>,
    more: usize,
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
        let doubts = links.links().iter().take(DOUBTFUL_LINKS).map(|link| {
            let [a, b] = link.legs().map(|leg| &links.legs()[leg]);
            Ok((link.confidence(), links.name_of(a.person()), [picture(a)?, picture(b)?]))
        });
        let journeys =
            Vec::from_iter(links.journeys().take(MOST_JOURNEYS)).into_par_iter().map(|legs| {
                Ok(Journey {
                    name: links.name_of(legs[0].person()),
                    pictures: legs
                        .iter()
                        .take(LEGS_PER_JOURNEY)
                        .map(picture)
                        .collect::<Result<_>>()?,
                    more: legs.len().saturating_sub(LEGS_PER_JOURNEY),
                })
            });
        Ok(Self {
            links,
            flows: flows(links),
            doubts: doubts.collect::<Result<_>>()?,
            journeys: journeys.collect::<Result<_>>()?,
        })
    }

    fn groups(&self) -> impl Iterator<Item = &[Journey<'a>]> {
        self.journeys.chunks(JOURNEYS_PER_GROUP)
    }

    fn seen_once(&self) -> usize {
        self.links.journeys().filter(|legs| legs.len() == 1).count()
    }

    fn typical(&self, gaps: &[Option<f64>]) -> String {
        gaps[gaps.len() / 2].map(clock).unwrap_or_default()
    }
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

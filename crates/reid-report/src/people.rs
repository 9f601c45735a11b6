//! The page of linked people.

use askama::Template;
use reid_core::{Image, Result, Time};
use reid_counts::Counts;

use crate::page::base64;
use crate::reasons::{Reasons, percent};

const PICTURES_PER_JOURNEY: usize = 10;
const MOST_FLOWS: usize = 40;

/// Journeys are folded in groups of this many, which a browser lays out only when they are opened.
const JOURNEYS_PER_GROUP: usize = 50;

const PICTURE_SIZE: [u32; 2] = [48, 96];

/// Who is who, and the doubts about it.
#[derive(Debug, Template)]
#[template(path = "people.html")]
pub struct PeoplePage<'a> {
    /// How many people there were.
    pub person_count: usize,
    /// The fewest and the most, if they differ.
    pub range: Option<(usize, usize)>,
    /// How many of them have one sighting.
    pub seen_once: usize,
    /// How many tracks there were.
    pub track_count: usize,
    /// How many of those are nobody's.
    pub unassigned_track_count: usize,
    /// Sentences on the site.
    pub findings: &'a [String],
    /// For the flows, the time that the page covers, and its zone.
    pub counts: &'a Counts,
    /// The least sure links.
    pub doubts: Vec<Pair<'a>>,
    /// The likeliest near misses.
    pub near_misses: Vec<Pair<'a>>,
    /// The first people.
    pub journeys: Vec<Journey<'a>>,
}

/// A link or a near miss.
#[derive(Debug)]
pub struct Pair<'a> {
    /// A probability if there are reasons, and otherwise only an order.
    pub confidence: f32,
    /// The name of the one person, or of both.
    pub people: Vec<String>,
    /// The two sides.
    pub sightings: [Sighting<'a>; 2],
    /// The evidence.
    pub reasons: Option<Reasons<'a>>,
}

impl Pair<'_> {
    fn heading(&self) -> String {
        match self.reasons {
            Some(_) => percent(self.confidence),
            None => format!("{:.2}", self.confidence),
        }
    }
}

/// One person's sightings.
#[derive(Debug)]
pub struct Journey<'a> {
    name: String,
    sightings: Vec<Sighting<'a>>,
    leg_count: usize,
}

impl<'a> Journey<'a> {
    /// Shows a few long ones from all the time of `legs`, which are in order.
    pub fn new<T>(
        name: String,
        legs: &'a [T],
        seconds: impl Fn(&T) -> f64,
        sighting: impl Fn(&'a T) -> Result<Sighting<'a>>,
    ) -> Result<Self> {
        let shown = spread(legs, PICTURES_PER_JOURNEY, seconds).into_iter().map(sighting);
        Ok(Self { name, sightings: shown.collect::<Result<_>>()?, leg_count: legs.len() })
    }
}

/// A small picture with its caption.
#[derive(Debug)]
pub struct Sighting<'a> {
    camera: &'a str,
    track: &'a str,
    time: Option<Time>,
    jpeg: Option<String>,
}

impl<'a> Sighting<'a> {
    /// Keeps a small copy of `crop`.
    pub fn new(
        camera: &'a str,
        track: &'a str,
        time: Option<Time>,
        crop: Option<Image>,
    ) -> Result<Self> {
        let [width, height] = PICTURE_SIZE;
        let small = crop.map(|crop| reid_data::scale_to_fit(crop.view(), width, height));
        let jpeg = small.map(|small| reid_data::encode_jpeg(&small?)).transpose()?;
        Ok(Self { camera, track, time, jpeg: jpeg.as_deref().map(base64) })
    }
}

impl<'a> PeoplePage<'a> {
    fn groups(&self) -> impl Iterator<Item = &[Journey<'a>]> {
        self.journeys.chunks(JOURNEYS_PER_GROUP)
    }

    fn most_pictures(&self) -> usize {
        self.journeys.iter().map(|journey| journey.sightings.len()).max().unwrap_or(0)
    }

    fn first_date(&self) -> Option<String> {
        self.counts.time_zone().date(self.counts.span()?.start())
    }

    /// The lines of a sighting's time. Its date is left out if that is the page's only one.
    fn when(&self, sighting: &Sighting<'_>) -> Vec<String> {
        let Some((time, span)) = sighting.time.zip(self.counts.span()) else { return Vec::new() };
        let has_days = self.counts.time_zone().date(span.end()) != self.first_date();
        let date = self.counts.time_zone().date(time).filter(|_| has_days);
        date.into_iter().chain([self.counts.time_zone().clock(time)]).collect()
    }
}

/// At most `count` of `legs`, which are in order of time: the longest of each of that many equal runs.
pub(crate) fn spread<T>(legs: &[T], count: usize, seconds: impl Fn(&T) -> f64) -> Vec<&T> {
    let count = count.min(legs.len());
    let runs =
        (0..count).map(|run| &legs[run * legs.len() / count..(run + 1) * legs.len() / count]);
    runs.filter_map(|run| run.iter().max_by(|a, b| seconds(a).total_cmp(&seconds(b)))).collect()
}

//! Looking through everybody.

use std::cmp::Reverse;

use reid::data::encode_jpeg;
use reid::track::review::Leg;
use reid::{Error, Result, Time};
use serde::{Deserialize, Serialize};

use crate::desk::Desk;
use crate::site::{Entry, Journey, Person, not_found};
use crate::times;
use crate::visit_id::VisitId;

const USUAL_PAGE: usize = 60;
const LONGEST_PAGE: usize = 500;

/// Whom to list. Somebody must meet every condition.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PeopleFilter {
    /// A part of their name in any case, or their number.
    pub text: Option<String>,
    /// A camera that saw them, within the times if any are given.
    pub camera: Option<String>,
    /// Their group.
    pub group: Option<String>,
    /// They were seen at this time or later.
    #[serde(deserialize_with = "times::read_optional")]
    pub since: Option<Time>,
    /// They were seen before this time.
    #[serde(deserialize_with = "times::read_optional")]
    pub before: Option<Time>,
    /// Who comes first.
    pub order: Order,
    /// How many to pass over.
    pub offset: usize,
    /// The most to list: 60 by default, and up to 500.
    pub limit: Option<usize>,
}

/// Who comes first in a list.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Whoever arrived first.
    #[default]
    First,
    /// Whoever was seen last.
    Latest,
    /// Whoever was seen longest.
    Longest,
    /// Those with names, by name.
    Name,
}

/// A part of a list of people.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Page {
    /// How many the filter admits in all.
    pub total: usize,
    /// How many of those come before these.
    pub offset: usize,
    /// These.
    pub people: Vec<Person>,
}

impl Desk {
    /// The people whom `filter` admits.
    pub fn people(&self, filter: &PeopleFilter) -> Result<Page> {
        let (limit, site) =
            (checked_limit(filter.limit, USUAL_PAGE, LONGEST_PAGE)?, self.source.site()?);
        let text = filter.text.as_deref().unwrap_or_default().trim().to_lowercase();
        let group = filter.group.as_deref().map(str::to_lowercase);
        let admits = |person: &&Entry| {
            let is_seen = |&at: &usize| {
                is_within(&site.legs[at], filter.camera.as_deref(), [filter.since, filter.before])
            };
            let is_named =
                || person.who.name.as_ref().is_some_and(|name| name.to_lowercase().contains(&text));
            (text.is_empty() || person.who.id == text.trim_start_matches("person ") || is_named())
                && (group.is_none() || person.who.group.as_deref().map(str::to_lowercase) == group)
                && person.visits.iter().any(is_seen)
        };
        let mut people = Vec::from_iter(site.people.iter().filter(admits));
        match filter.order {
            Order::First => {}
            Order::Latest => people.sort_by_key(|own| Reverse(own.span.map(|span| span.end()))),
            Order::Longest => people.sort_by(|a, b| b.seconds_seen.total_cmp(&a.seconds_seen)),
            Order::Name => people.sort_by_cached_key(|own| {
                (own.who.name.is_none(), own.who.name.as_deref().map(str::to_lowercase))
            }),
        }
        let listed = people.iter().skip(filter.offset).take(limit).map(|own| site.person(own));
        Ok(Page { total: people.len(), offset: filter.offset, people: listed.collect() })
    }

    /// The journey of whoever has this [id](Person::id), or else this name.
    pub fn journey(&self, person: &str) -> Result<Journey> {
        let site = self.source.site()?;
        let found = site.called(person).map(|own| site.journey(own));
        found.ok_or_else(|| {
            not_found(format!(
                "there is no person {person:?}; they may have been merged, renamed or erased"
            ))
        })
    }

    /// The journey of whoever has this visit now.
    pub fn journey_of(&self, visit: &VisitId) -> Result<Journey> {
        let site = self.source.site()?;
        Ok(site.journey(site.locate(visit)?.1))
    }

    /// The clearest crop of a visit, as a JPEG file.
    pub fn picture(&self, visit: &VisitId) -> Result<Vec<u8>> {
        let site = self.source.site_with(&visit.0)?;
        let crop = self.source.crop(&site, site.locate(visit)?.0)?;
        encode_jpeg(&crop.ok_or_else(|| not_found("no picture of this visit was kept"))?)
    }
}

/// Whether a leg is of `camera`, if that is given, and meets the time from one moment up to another.
pub(crate) fn is_within(
    leg: &Leg,
    camera: Option<&str>,
    [since, before]: [Option<Time>; 2],
) -> bool {
    let span = leg.visit_span();
    camera.is_none_or(|camera| camera == leg.camera())
        && since.is_none_or(|since| span.is_some_and(|span| span.end() >= since))
        && before.is_none_or(|before| span.is_some_and(|span| span.start() < before))
}

pub(crate) fn checked_limit(limit: Option<usize>, usual: usize, most: usize) -> Result<usize> {
    match limit.unwrap_or(usual) {
        limit if limit <= most => Ok(limit),
        limit => Err(Error::parameter("limit", format!("must be at most {most}, not {limit}"))),
    }
}

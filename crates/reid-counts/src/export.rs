//! Counts as tables and as JSON.

use std::iter::once;

use reid_core::{Span, Time};
use serde_json::{Value, json};

use crate::counts::{Attendance, Counts, Flow, Place};
use crate::visits::Person;

/// Each table's first row is its header. Times are [exact](crate::TimeZone::exact).
impl Counts {
    /// A row for each of the [people](Self::people), and one without times for each of `others`.
    pub fn visitor_table<'a>(
        &self,
        others: impl IntoIterator<Item = &'a Person>,
    ) -> Vec<[String; 7]> {
        let time = |time: Option<Time>| time.map(|time| self.time_zone.exact(time));
        let row = |person: &Person, own: Option<&Attendance>| {
            [
                Some(person.id().to_owned()),
                person.name().map(str::to_owned),
                person.group().map(str::to_owned),
                time(own.and_then(Attendance::first)),
                time(own.and_then(Attendance::last)),
                own.and_then(Attendance::dwell).map(|dwell| rounded(dwell).to_string()),
                Some(person.is_returning().to_string()),
            ]
            .map(Option::unwrap_or_default)
        };
        let header = ["person", "name", "group", "first", "last", "dwell_seconds", "returning"];
        let rows = self.people.iter().map(|own| row(own.person(), Some(own)));
        let others = others.into_iter().map(|person| row(person, None));
        once(header.map(str::to_owned)).chain(rows).chain(others).collect()
    }

    /// A row for each period and each place, the site first.
    pub fn occupancy_table(&self) -> impl Iterator<Item = [String; 7]> {
        let rows = self.periods.iter().enumerate().flat_map(|(index, period)| {
            let [start, end] = [period.start(), period.end()].map(|own| self.time_zone.exact(own));
            once(&self.site).chain(&self.places).map(move |place| {
                let own = place.occupancy[index];
                [
                    start.clone(),
                    end.clone(),
                    place.kind.to_string(),
                    place.name.clone(),
                    own.peak.to_string(),
                    rounded(own.mean).to_string(),
                    own.visitors.to_string(),
                ]
            })
        });
        let header = ["start", "end", "kind", "place", "peak", "mean", "visitors"];
        once(header.map(str::to_owned)).chain(rows)
    }

    /// A row for each of the [flows](Self::flows).
    pub fn flow_table(&self) -> impl Iterator<Item = [String; 5]> {
        let rows = self.flows.iter().map(|flow| {
            let [from, to] = flow.places.clone();
            let seconds = rounded(flow.median_seconds).to_string();
            [from, to, flow.walks.to_string(), seconds, flow.kind.to_string()]
        });
        once(["from", "to", "walks", "median_seconds", "kind"].map(str::to_owned)).chain(rows)
    }

    /// All figures as one object, with times in seconds.
    pub fn to_json(&self) -> String {
        let mut counts = self.figures();
        counts["people"] = self.people.iter().map(person_json).collect();
        format!("{counts:#}")
    }

    /// The same on one line, without the list of people, which grows with the crowd.
    pub fn to_json_without_people(&self) -> String {
        self.figures().to_string()
    }

    fn figures(&self) -> Value {
        json!({
            "visitors": self.visitor_count(),
            "returning": self.returning_count(),
            "new": self.visitor_count() - self.returning_count(),
            "staff": self.staff_count(),
            "median_dwell_seconds": self.median_dwell().map(rounded),
            "peak_occupancy": self.peak_occupancy(),
            "start": self.span.map(|span| span.start().seconds()),
            "end": self.span.map(|span| span.end().seconds()),
            "time_zone": self.time_zone.to_string(),
            "occupancy": occupancy_json(&self.site, &self.periods),
            "places": Value::from_iter(self.places.iter().map(|own| place_json(own, &self.periods))),
            "flows": Value::from_iter(self.flows.iter().map(flow_json)),
        })
    }
}

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

fn occupancy_json(place: &Place, periods: &[Span]) -> Value {
    Value::from_iter(periods.iter().zip(&place.occupancy).map(|(period, own)| {
        json!({
            "start": period.start().seconds(),
            "end": period.end().seconds(),
            "peak": own.peak,
            "mean": rounded(own.mean),
            "visitors": own.visitors,
        })
    }))
}

fn place_json(place: &Place, periods: &[Span]) -> Value {
    json!({
        "kind": place.kind.to_string(),
        "name": place.name,
        "visitors": place.visitor_count,
        "median_dwell_seconds": place.median_dwell().map(rounded),
        "peak_occupancy": place.peak_occupancy(),
        "occupancy": occupancy_json(place, periods),
    })
}

fn flow_json(flow: &Flow) -> Value {
    json!({
        "kind": flow.kind.to_string(),
        "from": flow.from(),
        "to": flow.to(),
        "walks": flow.walks,
        "median_seconds": rounded(flow.median_seconds),
    })
}

fn person_json(own: &Attendance) -> Value {
    json!({
        "person": own.person.id(),
        "name": own.person.name(),
        "group": own.person.group(),
        "first": own.first().map(Time::seconds),
        "last": own.last().map(Time::seconds),
        "dwell_seconds": own.dwell().map(rounded),
        "returning": own.person.is_returning(),
    })
}

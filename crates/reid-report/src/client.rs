//! The page of counts, for somebody who has not seen the cameras.

use askama::Template;
use reid_core::Span;
use reid_counts::{Counts, Flow, Place, PlaceKind};

use crate::chart::Chart;
use crate::heat::CameraView;
use crate::knowledge::Knowledge;
use crate::wording::{duration, grouped};

const MOST_FLOWS: usize = 12;

/// The headline figures, charts, places, flows and heat maps of a site.
#[derive(Debug, Template)]
#[template(path = "client.html")]
pub struct ClientPage<'a> {
    /// The heading.
    pub title: &'a str,
    /// The figures.
    pub counts: &'a Counts,
    /// The heat maps.
    pub views: Vec<CameraView<'a>>,
    /// What linking found out.
    pub knowledge: Knowledge<'a>,
}

/// A row of a table, whose count is also drawn as a bar.
struct Row<T> {
    item: T,
    count: String,
    /// In percent of the table's highest count.
    share: usize,
    seconds: String,
}

fn rows<T>(items: Vec<T>, figures: impl Fn(&T) -> (usize, Option<f64>)) -> Vec<Row<T>> {
    let most = items.iter().map(|item| figures(item).0).fold(1, usize::max);
    let row = |item| {
        let (count, seconds) = figures(&item);
        Row { item, count: grouped(count), share: 100 * count / most, seconds: or_dash(seconds) }
    };
    items.into_iter().map(row).collect()
}

fn or_dash(seconds: Option<f64>) -> String {
    seconds.map_or_else(|| "–".to_owned(), duration)
}

impl ClientPage<'_> {
    /// The time that is covered.
    fn period(&self) -> Option<String> {
        let (span, zone) = (self.counts.span()?, self.counts.time_zone());
        let (start, end) = (zone.show(span.start()), zone.clock(span.end()));
        Some(match (zone.date(span.start()), zone.date(span.end())) {
            (None, _) => format!("{start} to {end} of the recording"),
            (first, last) if first == last => format!("{start} to {end} ({zone})"),
            _ => format!("{start} to {} ({zone})", zone.show(span.end())),
        })
    }

    /// The start of a period, with no more of it than the reader needs.
    fn moment(&self, period: Span) -> String {
        let zone = self.counts.time_zone();
        let (date, mut clock) = (zone.date(period.start()), zone.clock(period.start()));
        if date.is_some() && period.seconds() >= 60.0 {
            clock.truncate("hh:mm".len());
        }
        let has_days =
            self.counts.span().is_some_and(|own| zone.date(own.start()) != zone.date(own.end()));
        match date.filter(|_| has_days) {
            Some(date) if period.seconds() > 43200.0 => date,
            Some(date) => format!("{clock} on {}", date.replace(' ', "\u{a0}")),
            None => clock,
        }
    }

    /// Each a label, a figure and a remark.
    fn headlines(&self) -> [[String; 3]; 4] {
        let (counts, dwells) = (self.counts, self.counts.site().dwells());
        let (visitors, returning) = (counts.visitor_count(), counts.returning_count());
        let staff = match counts.staff_count() {
            0 => "each counted once".to_owned(),
            staff => format!("not counting {} staff", grouped(staff)),
        };
        let middle_half = (dwells.len() >= 4).then(|| {
            let [low, high] = [dwells.len() / 4, dwells.len() - 1 - dwells.len() / 4];
            let [low, high] = [low, high].map(|at| duration(dwells[at]).replace(' ', "\u{a0}"));
            format!("half stay from {low} to\u{a0}{high}")
        });
        let mut periods = counts.periods().iter().zip(counts.site().occupancy());
        let busiest = periods.find(|(_, own)| own.peak() == counts.peak_occupancy().max(1));
        let busiest = busiest.map(|(period, _)| self.moment(*period));
        let peak =
            busiest.as_ref().map_or_else(|| or_dash(None), |_| grouped(counts.peak_occupancy()));
        [
            ("Visitors", grouped(visitors), Some(staff)),
            (
                "Returning",
                grouped(returning),
                Some(format!("{} new", grouped(visitors - returning))),
            ),
            ("Median stay", or_dash(counts.median_dwell()), middle_half),
            ("Most at once", peak, busiest.map(|time| format!("around {time}"))),
        ]
        .map(|(label, figure, remark)| [label.to_owned(), figure, remark.unwrap_or_default()])
    }

    fn sentences(&self) -> [(&str, Vec<String>); 2] {
        let not_learned = self.knowledge.not_learned(self.counts, !self.views.is_empty());
        [("What was learned", self.knowledge.learned()), ("What is not known", not_learned)]
    }

    fn occupancy(&self, place: &Place) -> Option<Chart> {
        Chart::of_occupancy(self.counts, place)
    }

    fn arrivals(&self) -> Option<Chart> {
        Chart::of_arrivals(self.counts)
    }

    fn dwells(&self) -> Option<Chart> {
        Chart::of_dwells(self.counts.site().dwells())
    }

    /// The tables of cameras and of zones, each with the heading of its first column.
    fn places(&self) -> [(&str, Vec<Row<&Place>>); 2] {
        [("Camera", PlaceKind::Camera), ("Zone", PlaceKind::Zone)].map(|(heading, kind)| {
            let own = self.counts.places().iter().filter(|place| place.kind() == kind);
            (heading, rows(own.collect(), |place| (place.visitor_count(), place.median_dwell())))
        })
    }

    /// Likewise for the busiest flows.
    fn flows(&self) -> [(&str, Vec<Row<&Flow>>); 2] {
        [("cameras", PlaceKind::Camera), ("zones", PlaceKind::Zone)].map(|(heading, kind)| {
            let own =
                self.counts.flows().iter().filter(|flow| flow.kind() == kind).take(MOST_FLOWS);
            (heading, rows(own.collect(), |flow| (flow.walks(), Some(flow.median_seconds()))))
        })
    }
}

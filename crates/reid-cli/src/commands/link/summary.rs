//! What `link` prints.

use std::ops::RangeInclusive;

use reid::Links;
use serde_json::json;

use super::args::Link;
use crate::console::{Console, counted, printable};
use crate::failure::Result;
use crate::truth::Truth;

impl Link {
    pub(super) fn sum_up(&self, links: &Links, truth: Option<Truth>, console: &Console) -> Result {
        let (tracks, people) = (links.track_count(), links.person_count());
        let score = truth.map(|truth| truth.rates(links));
        if self.json {
            let range = links.count_range();
            let mut result = json!({
                "tracks": tracks,
                "people": people,
                "returning": returning(links),
                "fewest_people": range.as_ref().map(RangeInclusive::start),
                "most_people": range.as_ref().map(RangeInclusive::end),
                "unassigned_tracks": links.unassigned_track_count(),
                "findings": links.findings(),
                "warnings": console.warnings(),
            });
            for (name, rate) in ["idf1", "idp", "idr"].into_iter().zip(score.into_iter().flatten())
            {
                result[name] = rate.into();
            }
            return console.print(format_args!("{result:#}"));
        }
        let verb = if tracks == 1 { "is" } else { "are" };
        let (tracks, noun) =
            (counted(tracks, "track"), if people == 1 { "person" } else { "people" });
        console.print(format_args!(
            "{tracks} {verb} {people} {noun}. Wrote {}",
            self.output.display()
        ))?;
        remarks(links).iter().try_for_each(|line| console.print(line))?;
        let Some([idf1, idp, idr]) = score.map(|rates| rates.map(|rate| 100.0 * rate)) else {
            return Ok(());
        };
        console
            .print(format_args!("Against the truth: IDF1 {idf1:.1}%, IDP {idp:.1}%, IDR {idr:.1}%"))
    }
}

fn returning(links: &Links) -> usize {
    links.journeys().filter(|legs| links.is_returning(legs[0].person())).count()
}

/// What there is to say beside the count, a line each.
fn remarks(links: &Links) -> Vec<String> {
    let mut lines = Vec::new();
    if returning(links) > 0 {
        lines.push(format!("Returning: {}.", returning(links)));
    }
    if let Some(range) = links.count_range().filter(|range| range.start() < range.end()) {
        lines.push(format!("There may have been {} to {} people.", range.start(), range.end()));
    }
    if links.unassigned_track_count() > 0 {
        let tracks = counted(links.unassigned_track_count(), "track");
        lines.push(format!(
            "Left to nobody: {tracks} (scraps, duplicates or things that never move)."
        ));
    }
    lines.extend(links.findings().iter().map(|finding| format!("Found: {}.", printable(finding))));
    lines
}

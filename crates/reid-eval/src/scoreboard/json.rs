//! Results as the command and Python give them.

use serde_json::{Value, json};

use super::{Entry, EntryKind, Scoreboard};
use crate::SkipCause;

impl Scoreboard {
    /// One JSON object. `reading` says how the data was read, if it was: the layout of its files,
    /// the number of its tracks, and that of the images left out.
    pub fn to_json(&self, reading: Option<(&str, usize, usize)>, warnings: &[String]) -> String {
        let object = json!({
            "layout": reading.map(|(layout, ..)| layout),
            "tracks": reading.map(|(_, tracks, _)| tracks),
            "left_out": reading.map_or(0, |(.., left_out)| left_out),
            "warnings": warnings,
            "people": self.people(),
            "images": self.images(),
            "cameras": self.cameras(),
            "protocol": self.protocol().name(),
            "tests_on_training_people": self.protocol().tests_on_training_people(),
            "trials": self.trials(),
            "results": self.entries().iter().map(entry_json).collect::<Value>(),
        });
        object.to_string()
    }
}

fn entry_json(entry: &Entry) -> Value {
    let result = entry.evaluation();
    let kind = match entry.kind() {
        EntryKind::Method => "method",
        EntryKind::Oracle => "oracle",
        EntryKind::Baseline => "baseline",
    };
    json!({
        "name": entry.name(),
        "kind": kind,
        "uses_other_queries": result.uses_other_queries(),
        "uses_labels": entry.uses_labels(),
        "uses_time": entry.uses_time(),
        "basis": entry.basis(),
        "cmc": result.cmc(),
        "rank1_spread": result.matching_rate(1).spread(),
        "map": result.map().mean(),
        "map_spread": result.map().spread(),
        "map_trapezoid": result.trapezoid_map().mean(),
        "minp": result.minp().mean(),
        "mrr": result.mrr().mean(),
        "queries": result.queries(),
        "gallery_size": result.gallery_size(),
        "skipped_queries": result.skipped_queries(),
        "skipped_not_in_gallery": result.skipped_for(SkipCause::NotInGallery),
        "skipped_only_same_camera": result.skipped_for(SkipCause::OnlySameCamera),
        "skipped_only_same_track": result.skipped_for(SkipCause::OnlySameTrack),
        "train_seconds": result.train_seconds().mean(),
    })
}

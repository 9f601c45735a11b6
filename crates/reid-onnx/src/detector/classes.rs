//! Which of a detector's classes are people.

use reid_core::{Error, Result};

use crate::graph::Graph;

/// The names of COCO, VisDrone and MOT, and other common ones.
const PEOPLE: [&str; 7] =
    ["person", "persons", "people", "pedestrian", "pedestrians", "human", "body"];

/// Ultralytics calls the only class so when it merges all of a dataset's.
const MERGED: &str = "item";

/// What a file's metadata says of its classes.
pub(super) struct Classes {
    /// It is 0 without such metadata.
    pub(super) count: usize,
    /// It is `None` if no class has a name.
    pub(super) people: Option<Vec<usize>>,
}

impl Classes {
    /// Fails if they have names, and none is a person.
    pub(super) fn of(graph: &Graph) -> Result<Self> {
        let rf_detr = || {
            let settings: serde_json::Value = graph.metadata("rfdetr_inference")?.parse().ok()?;
            Some(settings.get("class_id_to_name")?.to_string())
        };
        let text = graph.metadata("names").map(String::from).or_else(rf_detr);
        let names = parse(&text.unwrap_or_default());
        let count = names.len();
        // Ultralytics numbers the classes that nobody named: `0` or `class0`.
        if names.iter().all(|(class, name)| name.trim_start_matches("class") == class.to_string()) {
            return Ok(Self { count, people: None });
        }
        let is_person = |name: &str| PEOPLE.contains(&name) || (name == MERGED && count == 1);
        let people = names.iter().filter(|(_, name)| is_person(name));
        let people = Vec::from_iter(people.map(|(class, _)| *class));
        if people.is_empty() {
            let first = Vec::from_iter(names.iter().map(|(_, name)| name).take(10));
            let message =
                format!("the detector has no class `person`: its classes begin with {first:?}");
            return Err(Error::input(message));
        }
        Ok(Self { count, people: Some(people) })
    }
}

/// The numbers and lower-case names in `{0: 'person', 1: 'car'}` or `['person', 'car']`, with either
/// kind of quotes.
fn parse(text: &str) -> Vec<(usize, String)> {
    let bare = |text: &str| text.trim_matches([' ', '\'', '"', '{', '}', '[', ']']).to_lowercase();
    let class = |(place, entry): (usize, &str)| match entry.split_once(':') {
        Some((class, name)) => Some((bare(class).parse().ok()?, bare(name))),
        None => text.starts_with('[').then(|| (place, bare(entry))),
    };
    text.split(',').enumerate().filter_map(class).collect()
}

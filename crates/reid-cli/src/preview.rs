//! Shows how data is understood, without reading an image.

use std::collections::BTreeSet;
use std::path::Path;

use reid::data::{Form, Reader, Reading, Recording, SiteFile};
use reid::{Label, Labels};
use serde_json::{Value, json};

use crate::console::{Console, printable};
use crate::failure::Result;

const SAMPLE_ROWS: usize = 5;

pub(crate) fn show(path: &Path, reader: &Reader, as_json: bool, console: &Console) -> Result {
    let (reading, samples) = match reader.form_of(path) {
        Ok(Form::SiteFile) => return show_site(&SiteFile::open(path)?, as_json, console),
        Ok(Form::Labels) => {
            let (labels, reading) = reader.read_labels(path)?;
            (reading, samples(&labels, |row| format!("row {row}")))
        }
        _ => {
            let dataset = reader.open(path)?;
            let samples = samples(dataset.labels(), |row| dataset.key(row).to_owned());
            (dataset.reading().clone(), samples)
        }
    };
    reading.warnings().iter().for_each(|warning| console.warn(warning));
    if as_json {
        return console.print(to_json(&reading, &samples));
    }
    console.print(printable(&reading.to_string()))?;
    samples.iter().try_for_each(|(key, label)| console.print(line(key, label)))
}

fn show_site(site: &SiteFile, as_json: bool, console: &Console) -> Result {
    site.warnings().iter().for_each(|warning| console.warn(warning));
    let facts = |one: &Recording| {
        let tracks = BTreeSet::from_iter(one.rows().iter().filter_map(|row| row.track())).len();
        json!({
            "camera": one.camera(),
            "boxes": one.rows().len(),
            "tracks": tracks,
            "fps": one.fps(),
            "start": one.start().seconds(),
        })
    };
    let mut recordings = site.recordings().iter().map(facts);
    if as_json {
        let recordings: Value = recordings.collect();
        return console
            .print(json!({"kind": "site", "recordings": recordings, "warnings": site.warnings()}));
    }
    console.print(format_args!("Layout: a site file. Recordings: {}", recordings.len()))?;
    recordings.try_for_each(|facts| {
        let names = ["camera", "boxes", "tracks", "fps", "start"];
        console.print(printable(&names.map(|name| format!("  {name} {}", facts[name])).concat()))
    })
}

/// Rows from the first to the last, since neighbors tend to be alike.
fn samples(labels: &Labels, key: impl Fn(usize) -> String) -> Vec<(String, Label)> {
    let count = labels.len().min(SAMPLE_ROWS);
    let rows = (0..count).map(|sample| sample * (labels.len() - 1) / (count - 1).max(1));
    rows.map(|row| (key(row), labels.as_slice()[row].clone())).collect()
}

fn split_of(label: &Label) -> Option<String> {
    label.role().map(|role| format!("{role:?}").to_lowercase())
}

fn line(key: &str, label: &Label) -> String {
    let (time, split) = (label.time().map(|time| time.to_string()), split_of(label));
    let cells = [
        ("person", label.known_person()),
        ("camera", label.camera()),
        ("track", label.track()),
        ("time", time.as_deref()),
        ("split", split.as_deref()),
    ];
    let cells = cells.into_iter().filter_map(|(name, cell)| Some(format!("  {name} {}", cell?)));
    printable(&format!("  {key}{}", cells.collect::<String>()))
}

fn to_json(reading: &Reading, samples: &[(String, Label)]) -> Value {
    let samples = samples.iter().map(|(key, label)| {
        json!({
            "key": key,
            "person": label.known_person(),
            "camera": label.camera(),
            "track": label.track(),
            "time": label.time(),
            "split": split_of(label),
        })
    });
    json!({
        "kind": "data",
        "layout": reading.layout(),
        "images": reading.images(),
        "people": reading.people(),
        "cameras": reading.cameras(),
        "tracks": reading.tracks(),
        "left_out": reading.left_out(),
        "warnings": reading.warnings(),
        "samples": samples.collect::<Value>(),
    })
}

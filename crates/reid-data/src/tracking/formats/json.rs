//! JSON with an object for each box: in a list, as supervision's `JSONSink` writes, or one a line.

use reid_core::{Error, Result};
use serde_json::{Deserializer, Map, Value};

use super::Source;
use super::boxes::Boxes;
use super::cameras::Cameras;
use super::fields::Fields;

pub(super) fn read(source: &Source<'_>, text: &str) -> Result<Boxes> {
    let (mut boxes, mut cameras) = (Boxes::default(), Cameras::new(source.camera));
    let mut known: Option<(Vec<String>, Fields)> = None;
    let mut read_record = |record: Map<String, Value>| {
        let (names, cells): (Vec<_>, Vec<_>) = cells_of(record).into_iter().unzip();
        let fields = match known.take() {
            Some((before, fields)) if before == names => fields,
            _ => Fields::named(names.iter().map(String::as_str))?,
        };
        let cells = Vec::from_iter(cells.iter().map(String::as_str));
        fields.read(&cells, &mut boxes)?;
        cameras.push(fields.camera(&cells));
        known = Some((names, fields));
        Ok(())
    };
    let in_file = |error: Error| error.at(source.path.display());
    // One record at a time, since the whole list as values would take many times its text.
    let mut rest = inside_list(text.trim()).map_err(in_file)?;
    for number in 1.. {
        let mut records = Deserializer::from_str(rest).into_iter();
        let Some(record) = records.next() else { break };
        let record =
            record.map_err(|cause| Error::input(format!("this is no box in JSON: {cause}")));
        record
            .and_then(&mut read_record)
            .map_err(|e| in_file(e.at(format_args!("record {number}"))))?;
        rest = rest[records.byte_offset()..].trim_start();
        rest = rest.strip_prefix(',').unwrap_or(rest);
    }
    boxes.are_fractions = boxes.seem_fractions();
    cameras.choose(boxes).map_err(in_file)
}

fn inside_list(text: &str) -> Result<&str> {
    let Some(list) = text.strip_prefix('[') else { return Ok(text) };
    list.strip_suffix(']')
        .ok_or_else(|| Error::input("the list does not end; the file is cut short"))
}

/// Each name with its value as text. An inner object, such as Ultralytics' `box`, adds its own.
fn cells_of(record: Map<String, Value>) -> Vec<(String, String)> {
    let cells = record.into_iter().flat_map(|(name, value)| match value {
        Value::Object(inner) => cells_of(inner),
        Value::String(text) => vec![(name, text)],
        Value::Null | Value::Array(_) => vec![(name, String::new())],
        other => vec![(name, other.to_string())],
    });
    cells.collect()
}

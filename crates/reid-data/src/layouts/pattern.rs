//! A layout that the user spells out, such as `{camera}/{person}/*`.

use regex_lite::Regex;
use reid_core::{Error, Label, Result};

use super::entry::Entry;
use crate::image_file::key_of;
use crate::junk::is_junk;
use crate::labeling::{ROLE_CHOICES, role_named};
use crate::reading::Reading;
use crate::time::read_times;

const FIELDS: [&str; 5] = ["person", "camera", "track", "time", "split"];

pub(super) struct Pattern {
    text: String,
    regex: Regex,
}

impl Pattern {
    pub(super) fn new(text: &str) -> Result<Self> {
        let mut text = text.replace('\\', "/").trim_start_matches("./").to_owned();
        if text.ends_with('/') {
            text.push('*');
        }
        let mut expression = if text.contains('/') { "^" } else { "^(?:.*/)?" }.to_owned();
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let (piece, after) = translate(rest)?;
            expression += &piece;
            rest = after;
        }
        let regex = Regex::new(&format!("(?s){expression}$"))
            .map_err(|_| Error::parameter("layout", "names a label twice, or is too long"))?;
        Ok(Self { text, regex })
    }

    /// Whether the pattern itself accounts for the folders of a split.
    pub(super) fn covers_parts(&self) -> bool {
        self.text.contains("{split}") || self.text.split('/').any(|part| role_named(part).is_some())
    }

    /// Each entry's label, or `None` for one that does not fit.
    pub(super) fn read(
        &self,
        entries: &[Entry],
        reading: &mut Reading,
    ) -> Result<Vec<Option<Label>>> {
        let (mut labels, mut times, mut misfits) = (Vec::new(), Vec::new(), Vec::new());
        for (at, entry) in entries.iter().enumerate() {
            let paths = [entry.path.file_stem(), entry.path.file_name()].map(|name| {
                [&entry.folders[..], &[key_of(name.unwrap_or_default())]].concat().join("/")
            });
            let Some(found) = paths.iter().find_map(|path| self.regex.captures(path)) else {
                misfits.push(entry.key());
                labels.push(None);
                continue;
            };
            let field = |name| found.name(name).map(|text| text.as_str());
            times.extend(field("time").map(|text| (at, text.to_owned())));
            labels.push(Some(label(field).map_err(|error| error.at(entry.key()))?));
        }
        if misfits.len() == entries.len() {
            let (pattern, first) = (&self.text, &misfits[0]);
            return Err(Error::input(format!("no image fits '{pattern}'; the first is {first}")));
        }
        let texts: Vec<_> = times.iter().map(|(_, text)| text.as_str()).collect();
        let column = read_times(&texts, false)
            .map_err(|(at, error)| error.at(entries[times[at].0].key()))?;
        for (&(at, _), time) in times.iter().zip(column.times) {
            labels[at] = labels[at].take().map(|label| label.with_time(time.seconds()));
        }
        reading.layout.clone_from(&self.text);
        reading.leave_out(&misfits, "outside the layout");
        Ok(labels)
    }
}

/// The expression for the first piece of `pattern`, and the rest of the pattern.
fn translate(pattern: &str) -> Result<(String, &str)> {
    for (wildcard, expression) in [("**/", "(?:.*/)?"), ("**", ".*"), ("*", "[^/]*?")] {
        if let Some(rest) = pattern.strip_prefix(wildcard) {
            return Ok((expression.to_owned(), rest));
        }
    }
    let Some(inside) = pattern.strip_prefix('{') else {
        let (literal, rest) = pattern.split_at(pattern.find(['*', '{']).unwrap_or(pattern.len()));
        return Ok((regex_lite::escape(literal), rest));
    };
    let (name, rest) = (inside.split_once('}'))
        .ok_or_else(|| Error::parameter("layout", "has a `{` that is not closed"))?;
    if !FIELDS.contains(&name) {
        return Err(Error::unknown_name("label", name, FIELDS));
    }
    let value = match rest.chars().next() {
        Some('{') => return Err(Error::parameter("layout", "needs a mark between two labels")),
        // With no mark to end it, a label is a number, or else a word: the 1 of `c1s2`.
        Some('*') if name == "time" => r"\d+(?:\.\d+)?",
        Some('*') => r"-?\d+|[^/_. -]+",
        _ => "[^/]+?",
    };
    Ok((format!("(?<{name}>{value})"), rest))
}

fn label<'a>(field: impl Fn(&'static str) -> Option<&'a str>) -> Result<Label> {
    let label = field("person").map_or_else(Label::unnamed, Label::new);
    let label = field("camera").into_iter().fold(label, Label::with_camera);
    let track = field("track").filter(|track| !is_junk(track));
    let label = track.into_iter().fold(label, Label::with_track);
    let Some(word) = field("split") else { return Ok(label) };
    let unknown = || Error::input(format!("the split is {word:?}; the choices are {ROLE_CHOICES}"));
    Ok(label.with_role(role_named(word).ok_or_else(unknown)?))
}

//! The CSV file of an operator's corrections.

use std::collections::HashMap;
use std::path::Path;

use reid_core::{Correction, Error, Result, Statement, Stretch, Time};

use crate::columns::Columns;
use crate::files::write_csv;
use crate::limits;
use crate::table::{Row, place, read_rows};
use crate::time::read_times;

const OWN: [&str; 4] = ["camera", "track", "start", "end"];
const OTHER: [&str; 4] = ["other_camera", "other_track", "other_start", "other_end"];
const SAID: [&str; 3] = ["person", "group", "relation"];
const TIMES: [&str; 4] = [OWN[2], OWN[3], OTHER[2], OTHER[3]];

const NOBODY: &str = "-";
const MOST_ROWS: u64 = 100_000;

/// Reads corrections, a row for each. Messages about one name its file and row.
///
/// | Column | Holds |
/// | --- | --- |
/// | `camera`, `track` | A track |
/// | `start`, `end` | The [times](crate::parse_time) of a stretch of it; an empty one is the track's own |
/// | `person`, `group` | A name, or `-` for no person; and a group, such as `staff`, which needs no name |
/// | `relation` | In place of those: `same` or `different` |
/// | `other_camera`, `other_track`, `other_start`, `other_end` | The second stretch of a relation |
pub fn read_corrections(path: impl AsRef<Path>) -> Result<Vec<Correction>> {
    let (path, optional) = (path.as_ref(), [&OWN[2..], &SAID, &OTHER].concat());
    let (header, rows) = read_rows(path, &OWN[..2], &optional, &Columns::default(), Draft::of)?;
    limits::check(rows.len() as u64, "corrections", MOST_ROWS)
        .map_err(|own| own.at(path.display()))?;
    // All dates are read together, since one that is clear tells the order of day and month.
    let texts =
        rows.iter().flat_map(|row| row.times.iter().flatten().map(|own| (&**own, row.line)));
    let (texts, lines): (Vec<_>, Vec<_>) = texts.unzip();
    let times = read_times(&texts, header.delimiter == b';');
    let mut times =
        times.map_err(|(at, error)| error.at(place(path, lines[at])))?.times.into_iter();
    let finish = |row: Draft| {
        let own = row.times.each_ref().map(|text| text.as_ref().and_then(|_| times.next()));
        let origin = place(path, row.line);
        Ok(row.finish(own).map_err(|error| error.at(&origin))?.with_origin(origin))
    };
    rows.into_iter().map(finish).collect()
}

/// A row whose times are still text.
struct Draft {
    line: u64,
    track: Stretch,
    said: Said,
    group: Option<String>,
    times: [Option<String>; 4],
}

enum Said {
    Nobody,
    /// Only a group.
    Somebody,
    Name(String),
    /// With the other track.
    Relation(fn(Stretch, Stretch) -> Correction, Stretch),
}

impl Draft {
    fn of(row: &Row<'_>) -> Result<Self> {
        let (own, group) = (track(row, OWN)?, row.get("group").map(str::to_lowercase));
        let has_other = OTHER.iter().chain(&["relation"]).any(|column| row.get(column).is_some());
        let said = match (row.get("person"), has_other) {
            (Some(NOBODY), false) => Said::Nobody,
            (Some(name), false) => Said::Name(name.to_owned()),
            (None, true) => {
                let relations: [(_, fn(_, _) -> _); 2] =
                    [("same", Correction::same), ("different", Correction::different)];
                Said::Relation(row.choose("relation", &relations)?, track(row, OTHER)?)
            }
            (None, false) if group.is_some() => Said::Somebody,
            (None, false) => {
                return Err(
                    row.error("it says nothing; give `person` a name or `-`, or give a `relation`")
                );
            }
            (Some(_), true) => {
                return Err(row.error("it has a `person` and a pair; give each a row"));
            }
        };
        let times = TIMES.map(|column| row.get(column).map(str::to_owned));
        Ok(Self { line: row.line(), track: own, said, group, times })
    }

    fn finish(self, times: [Option<Time>; 4]) -> Result<Correction> {
        let own = part(self.track, OWN, [times[0], times[1]])?;
        let correction = match self.said {
            Said::Nobody => Correction::nobody(own),
            Said::Somebody => Correction::same(own.clone(), own),
            Said::Name(name) => Correction::name(own, &name),
            Said::Relation(relate, other) => relate(own, part(other, OTHER, [times[2], times[3]])?),
        };
        match (self.group, correction.statement()) {
            (None, _) => Ok(correction),
            (Some(group), Statement::Name(..) | Statement::Same(_)) => {
                Ok(correction.with_group(&group))
            }
            (Some(_), _) => Err(Error::input("a `group` needs a row about one person")),
        }
    }
}

fn track(row: &Row<'_>, columns: [&str; 4]) -> Result<Stretch> {
    // A manifest need not name its camera.
    Ok(Stretch::new(row.get(columns[0]).unwrap_or_default(), row.require(columns[1])?))
}

fn part(track: Stretch, columns: [&str; 4], [start, end]: [Option<Time>; 2]) -> Result<Stretch> {
    if start.zip(end).is_some_and(|(start, end)| end < start) {
        return Err(Error::input(format!("`{}` is before `{}`", columns[3], columns[2])));
    }
    Ok(end.into_iter().fold(start.into_iter().fold(track, Stretch::since), Stretch::until))
}

/// Writes pairs that wait for an answer, each with the probability that it is one person. Once its
/// `relation` is filled in, a row is one for [`read_corrections`].
pub fn write_questions(path: impl AsRef<Path>, pairs: &[([Stretch; 2], f32)]) -> Result<()> {
    let rows = pairs.iter().map(|(pair, probability)| {
        (in_columns(pair.each_ref().map(stretch_cells), [""; 3]), format!("{probability:.3}"))
    });
    let rows = [(header(), "probability".to_owned())].into_iter().chain(rows);
    write_csv(path.as_ref(), rows.map(|(cells, last)| cells.into_iter().chain([last])))
}

/// Writes a file that [`read_corrections`] reads. If an older one has columns of the user's own, the
/// rows that stay keep their cells. A failure leaves it as it was.
pub fn write_corrections(path: impl AsRef<Path>, corrections: &[Correction]) -> Result<()> {
    let (titles, notes) = own_columns(path.as_ref()).unwrap_or_default();
    let mut rows = vec![[&header()[..], &titles].concat()];
    for correction in corrections {
        let (cells, blank) = (cells(correction)?, vec![String::new(); titles.len()]);
        rows.push([&cells[..], notes.get(&cells).unwrap_or(&blank)].concat());
    }
    write_csv(path.as_ref(), rows)
}

/// The cells of a row in our columns, and in those of the user's own.
type Cells = [String; 11];
type Own = Vec<String>;

/// The titles of the user's own columns, if there are any, and what each correction has there.
fn own_columns(path: &Path) -> Option<(Own, HashMap<Cells, Own>)> {
    let optional = [&OWN[2..], &SAID, &OTHER].concat();
    let all = |row: &Row<'_>| Ok(Vec::from_iter(row.cells().map(str::to_owned)));
    let table =
        path.is_file().then(|| read_rows(path, &OWN[..2], &optional, &Columns::default(), all));
    let (header, rows) = table?.ok()?;
    let own = header.cells.into_iter().enumerate().filter(|(_, (_, column))| column.is_none());
    let (places, titles): (Vec<_>, Vec<_>) = own.map(|(at, (title, _))| (at, title)).unzip();
    let corrections = (!titles.is_empty()).then(|| read_corrections(path))?.ok()?;
    let notes = corrections.iter().zip(rows).filter_map(|(correction, row)| {
        let own = places.iter().map(|&at| row.get(at).cloned().unwrap_or_default());
        Some((cells(correction).ok()?, own.collect()))
    });
    Some((titles, notes.collect()))
}

fn cells(correction: &Correction) -> Result<Cells> {
    let (person, relation) = match correction.statement() {
        Statement::Name(_, name)
            if name == NOBODY || name.trim().is_empty() || name.contains(['\n', '\r']) =>
        {
            return Err(Error::input(format!("{name:?} cannot be a name")));
        }
        Statement::Name(_, name) => (name.as_str(), ""),
        Statement::Nobody(_) => (NOBODY, ""),
        Statement::Same([a, b]) if a == b && correction.group().is_some() => ("", ""),
        Statement::Same(_) => ("", "same"),
        Statement::Different(_) => ("", "different"),
    };
    let stretches = &correction.stretches()[..if relation.is_empty() { 1 } else { 2 }];
    let stretch = |place: usize| stretches.get(place).map(stretch_cells).unwrap_or_default();
    Ok(in_columns([0, 1].map(stretch), [person, correction.group().unwrap_or_default(), relation]))
}

fn stretch_cells(stretch: &Stretch) -> [String; 4] {
    let time = |time: Option<Time>| time.map_or_else(String::new, |time| time.to_string());
    [
        stretch.camera().to_owned(),
        stretch.track().to_owned(),
        time(stretch.start()),
        time(stretch.end()),
    ]
}

fn header() -> Cells {
    in_columns([OWN, OTHER].map(|names| names.map(str::to_owned)), SAID)
}

fn in_columns([own, other]: [[String; 4]; 2], said: [&str; 3]) -> Cells {
    let mut cells = own.into_iter().chain(said.map(str::to_owned)).chain(other);
    std::array::from_fn(|_| cells.next().unwrap_or_default())
}

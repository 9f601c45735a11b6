//! The counts in a result's folder.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use reid_core::{Error, Result, Span};
use reid_counts::{Counts, Person, Visits, Zone};
use reid_data::results::{read_visitors, read_visits};
use reid_data::{create_folder, write_csv};
use reid_track::review::{People, journeys};

use super::findings::Findings;
use super::log::{SiteLog, known_as};
use super::zones::read_zones;
use crate::saved::{self, SavedResult, VISITORS, VISITS};

/// The file of a folder's zones.
pub const ZONES: &str = "zones.csv";

/// A visit's camera, its track and its time.
pub(super) type Place<'a> = (&'a str, &'a str, Option<Span>);

/// The files that [`SiteLog::update`] writes: three tables, and the [`Findings`].
pub const FILES: [&str; 4] = [VISITORS, "occupancy.csv", "flows.csv", "findings.json"];

impl SiteLog {
    /// Reads the folder of a result, with its `zones.csv` if it has one. Only `visits.csv` must be
    /// there. Corrections that the tables do not show yet are applied.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        saved::check_is_result(folder)?;
        if !saved::is_up_to_date(folder)? {
            let result = SavedResult::open(folder)?;
            return Self::of_people(folder, result.corrected(&result.corrections()?)?.into());
        }
        let [visitors, .., findings] = FILES.map(|name| folder.join(name));
        let person = |id: &str, name: Option<&str>, group: Option<&str>, is_returning| {
            let person = name.into_iter().fold(Person::new(id), Person::with_name);
            group.into_iter().fold(person, Person::with_group).with_returning(is_returning)
        };
        let people = if visitors.exists() { read_visitors(&visitors, person)? } else { Vec::new() };
        let visits = read_legs(folder, &people, add_span)?;
        Self::new(visits, Findings::read(&findings)?).in_folder(folder)
    }

    /// The same for the [corrected](SavedResult::corrected) `people` of that folder.
    pub fn of_people(folder: impl AsRef<Path>, people: Arc<People>) -> Result<Self> {
        let mut findings = Findings::read(&folder.as_ref().join(FILES[3]))?;
        findings.count_range = findings.count_range.map(|_| people.count_range());
        let log = Self::new(visits_of(&people, add_span), findings);
        Self { people: Some(people), ..log }.in_folder(folder.as_ref())
    }

    /// Saves reading the boxes again, where `earlier` is a log of the same recordings.
    #[cfg(feature = "images")]
    #[must_use]
    pub fn with_boxes_of(self, earlier: &Self) -> Self {
        Self { paths: earlier.paths.clone(), ..self }
    }

    /// Counts all the time by the zones of a result's `folder`, and writes the [`FILES`] there.
    pub fn update(self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        let log = self.in_folder(folder)?;
        let counts = log.count(&log.counting())?;
        // Those who were only in ignored zones keep a row, for the day when the zones change.
        let counted = BTreeSet::from_iter(counts.people().iter().map(|own| own.person().id()));
        write(folder, &counts, log.visits.people().filter(|own| !counted.contains(own.id())))?;
        log.findings.write(&folder.join(FILES[3]))
    }

    fn in_folder(self, folder: &Path) -> Result<Self> {
        let log = Self { people: self.people, ..Self::new(self.visits, self.findings) };
        Ok(Self { zones: zones_in(folder)?, folder: Some(folder.to_owned()), ..log })
    }
}

/// Writes `visitors.csv`, `occupancy.csv` and `flows.csv` into a folder that holds no result, whose
/// own tables would be lost. The folder is made if need be.
pub fn write_tables(folder: impl AsRef<Path>, counts: &Counts) -> Result<()> {
    let folder = folder.as_ref();
    if folder.join(VISITS).exists() {
        return Err(Error::io(
            folder,
            "this holds a result with tables of its own; name another folder",
        ));
    }
    create_folder(folder)?;
    write(folder, counts, [])
}

fn write<'a>(
    folder: &Path,
    counts: &Counts,
    others: impl IntoIterator<Item = &'a Person>,
) -> Result<()> {
    let [visitors, occupancy, flows, _] = FILES.map(|name| folder.join(name));
    write_csv(&visitors, counts.visitor_table(others))?;
    write_csv(&occupancy, counts.occupancy_table())?;
    write_csv(&flows, counts.flow_table())
}

pub(crate) fn zones_in(folder: &Path) -> Result<Vec<Zone>> {
    let path = folder.join(ZONES);
    if path.exists() { read_zones(path) } else { Ok(Vec::new()) }
}

fn add_span(visits: &mut Visits, person: &str, (camera, _, span): Place<'_>) {
    visits.add(person, camera, span);
}

/// Lets `add` add each visit of `people` under the id of its person.
pub(super) fn visits_of(people: &People, add: impl Fn(&mut Visits, &str, Place<'_>)) -> Visits {
    let (mut visits, legs) = (Visits::new(), people.legs());
    for journey in journeys(legs) {
        let number = legs[journey[0]].person().unwrap_or_default();
        let id = number.to_string();
        for leg in journey.iter().map(|&at| &legs[at]) {
            add(&mut visits, &id, (leg.camera(), leg.track(), leg.visit_span()));
        }
        let name = people.name_of(number).filter(|name| *name != id);
        let person = name.into_iter().fold(Person::new(id), Person::with_name);
        let person = people.group_of(number).into_iter().fold(person, Person::with_group);
        visits.describe(person.with_returning(people.is_returning(number)));
    }
    visits
}

/// Lets `add` add each row of a folder's `visits.csv` under the id of its person, who may be one
/// of `people`.
pub(super) fn read_legs<'a>(
    folder: &Path,
    people: impl IntoIterator<Item = &'a Person>,
    add: impl Fn(&mut Visits, &str, Place<'_>),
) -> Result<Visits> {
    let named = people.into_iter().map(|person| (person.name().unwrap_or(person.id()), person));
    let (by_name, mut visits) = (HashMap::<_, _>::from_iter(named), Visits::new());
    read_visits(&folder.join(VISITS), |leg| {
        let known = by_name.get(leg.person).copied().cloned();
        let person = known.unwrap_or_else(|| known_as(leg.person));
        add(&mut visits, person.id(), (leg.camera, leg.track, leg.span));
        visits.describe(person);
    })?;
    Ok(visits)
}

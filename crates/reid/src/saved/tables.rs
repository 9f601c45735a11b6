//! Who is who, as a folder's tables say.

use std::collections::HashMap;
use std::path::Path;

use reid_core::Result;
use reid_data::results::{read_visitors, read_visits};
use reid_track::review::{Known, Leg, Proposal};

use super::{VISITORS, VISITS};
use crate::gallery::number_named;

/// `visits.csv` has a person's name or else their number, and `visitors.csv` has both. Release 0.2
/// wrote only the first, so those whom it names are numbered after all others.
pub(crate) fn proposal_of_tables(folder: &Path) -> Result<Proposal> {
    let (mut people, visitors) = (HashMap::new(), folder.join(VISITORS));
    if visitors.exists() {
        let rows = read_visitors(&visitors, |id, name, group, is_returning| {
            Some((
                name.unwrap_or(id).to_owned(),
                (number_named(id)?, Known::new(name, group, is_returning)),
            ))
        })?;
        people.extend(rows.into_iter().flatten());
    }
    let visits = read_visits(&folder.join(VISITS), |row| {
        (row.person.to_owned(), Leg::of_visit(0, row.camera, row.track, row.span))
    })?;
    let numbers = visits.iter().filter_map(|(label, _)| number_named(label));
    let mut last = numbers.chain(people.values().map(|own| own.0)).max().unwrap_or(0);
    let legs = Vec::from_iter(visits.into_iter().map(|(label, leg)| {
        let (person, _) =
            people.entry(label).or_insert_with_key(|label| match number_named(label) {
                Some(number) => (number, Known::default()),
                None => {
                    last += 1;
                    (last, Known::new(Some(label), None, false))
                }
            });
        leg.with_person(*person)
    }));
    Ok(Proposal::of_visits(legs).with_known(people.into_values()))
}

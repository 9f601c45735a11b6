//! Files that say who trains and who tests in each trial.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use reid_core::{Error, PersonSplit, Result};

use crate::columns::Columns;
use crate::table::read_table;

/// Reads a CSV file with the columns `trial`, `person` and `role`, where a role is `train` or
/// `test`. Trials come back in the order of their numbers.
///
/// Fails if a trial has a person on both sides, or nobody to test.
pub fn read_splits(path: impl AsRef<Path>) -> Result<Vec<PersonSplit>> {
    let path = path.as_ref();
    let mut trains = HashMap::new();
    let mut trials: BTreeMap<_, (Vec<String>, Vec<String>)> = BTreeMap::new();
    read_table(path, &["trial", "person", "role"], &[], &Columns::default(), |row| {
        let (trial, person) = (row.require("trial")?, row.require("person")?);
        let is_training = row.choose("role", &[("train", true), ("test", false)])?;
        match trains.insert((trial.to_owned(), person.to_owned()), is_training) {
            Some(earlier) if earlier != is_training => {
                let problem = format!("trial {trial} both trains and tests on person {person:?}");
                return Err(row.error(problem));
            }
            Some(_) => {}
            None => {
                // Shorter names first puts 2 before 10.
                let (train, test) = trials.entry((trial.len(), trial.to_owned())).or_default();
                if is_training { train } else { test }.push(person.to_owned());
            }
        }
        Ok(())
    })?;
    let splits = trials.into_iter().map(|((_, trial), (train, test))| {
        if test.is_empty() {
            return Err(Error::input(format!("trial {trial} tests nobody")).at(path.display()));
        }
        Ok(PersonSplit::new(train, test))
    });
    splits.collect()
}

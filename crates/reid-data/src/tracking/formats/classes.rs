//! Which of a tracker's classes are people.

use std::collections::{HashMap, HashSet};

use reid_core::{Error, Result};

use super::cells::{bare, number, whole};
use crate::reading::a_few;
use crate::tracking::row::TrackRow;

const PEOPLE: &str = "person persons people pedestrian pedestrians human man woman child";

/// A box that is this much taller than wide may be a person's.
const UPRIGHT: f64 = 1.1;

/// The class of each row.
#[derive(Default)]
pub(in crate::tracking) struct Classes {
    kinds: Vec<Class>,
    places: HashMap<Class, usize>,
    of_rows: Vec<usize>,
}

/// It has neither a name nor a number where the tracker gave none, or -1.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Class {
    name: String,
    number: Option<u64>,
}

impl Classes {
    pub(super) fn push(&mut self, cells: [&str; 2]) {
        let name = cells
            .into_iter()
            .find(|cell| cell.contains(char::is_alphabetic) && number(cell).is_none());
        let name = name.map(bare).filter(|name| !["nan", "none", "null"].contains(&name.as_str()));
        let class =
            Class { name: name.unwrap_or_default(), number: cells.into_iter().find_map(whole) };
        let place = self.places.entry(class).or_insert_with_key(|class| {
            self.kinds.push(class.clone());
            self.kinds.len() - 1
        });
        self.of_rows.push(*place);
    }

    pub(super) fn keep(&mut self, is_kept: &[bool]) {
        let mut marks = is_kept.iter();
        self.of_rows.retain(|_| marks.next() == Some(&true));
    }

    /// Forgets the classes of a column that turned out to hold something else.
    pub(super) fn clear(&mut self) {
        self.kinds.fill(Class::default());
    }

    /// Each row's class as a number.
    pub(in crate::tracking) fn numbers(&self) -> impl Iterator<Item = Option<u64>> {
        self.of_rows.iter().map(|&place| self.kinds[place].number)
    }

    /// Whether each row is a person's. A row of no class is. `stated` lists names or numbers.
    pub(super) fn people(
        &self,
        stated: Option<&str>,
        rows: &[TrackRow],
        are_fractions: bool,
    ) -> Result<Vec<bool>> {
        let chosen = match stated {
            _ if self.known().next().is_none() => Vec::new(),
            Some(all) if bare(all) == "all" => self.known().collect(),
            Some(stated) => self.stated(stated)?,
            None => self.guessed(rows, are_fractions)?,
        };
        let chosen = HashSet::<_>::from_iter(chosen);
        let is_person = |class: &Class| *class == Class::default() || chosen.contains(class);
        let kinds = Vec::from_iter(self.kinds.iter().map(is_person));
        Ok(self.of_rows.iter().map(|&place| kinds[place]).collect())
    }

    /// No box need be of that class, but a name is of no use where there are only numbers.
    fn stated(&self, list: &str) -> Result<Vec<&Class>> {
        let has_alike = |word: &str| match whole(word) {
            Some(_) => self.known().any(|class| class.number.is_some()),
            None => self.known().any(|class| !class.name.is_empty()),
        };
        if !words_of(list).any(has_alike) {
            return Err(self.unclear(&format!("`class` is {list:?}")));
        }
        Ok(self.among(list))
    }

    /// Most detectors give people the number 0. Some count from 1, and some begin with cars.
    fn guessed(&self, rows: &[TrackRow], are_fractions: bool) -> Result<Vec<&Class>> {
        let named = self.among(PEOPLE);
        if !named.is_empty() {
            return Ok(named);
        }
        let is_alone = self.known().count() == 1;
        let is_people = |class: &&Class| match class.number {
            _ if !class.name.is_empty() => false,
            Some(0) if are_fractions => true,
            // Fractions do not tell a box's shape.
            _ if are_fractions => false,
            Some(0 | 1) if is_alone => true,
            Some(number) if is_alone || number <= 1 => self.is_upright(class, rows),
            _ => false,
        };
        let lowest = self.known().min_by_key(|class| class.number).filter(is_people);
        lowest.map(|class| vec![class]).ok_or_else(|| self.unclear("no class is clearly people"))
    }

    fn is_upright(&self, class: &Class, rows: &[TrackRow]) -> bool {
        let own = rows.iter().zip(&self.of_rows).filter(|(_, place)| self.kinds[**place] == *class);
        let vote = |[.., width, height]: [f64; 4]| if height > UPRIGHT * width { 1 } else { -1 };
        own.map(|(row, _)| vote(row.bounds())).sum::<i64>() > 0
    }

    fn among(&self, list: &str) -> Vec<&Class> {
        let is = |class: &Class, word: &str| match whole(word) {
            None => class.name == bare(word),
            number => class.number == number,
        };
        let is_listed =
            |class: &&Class| is(class, list) || words_of(list).any(|word| is(class, word));
        self.known().filter(is_listed).collect()
    }

    fn known(&self) -> impl Iterator<Item = &Class> {
        self.kinds.iter().filter(|class| **class != Class::default())
    }

    fn unclear(&self, problem: &str) -> Error {
        let shown = |class: &Class| match (class.name.as_str(), class.number) {
            ("", Some(number)) => number.to_string(),
            (name, _) => name.to_owned(),
        };
        Error::input(format!(
            "the classes are {}, and {problem}; give the site file a column `class` with the \
             people's, or with `all`",
            a_few(self.known().map(shown))
        ))
    }
}

fn words_of(list: &str) -> impl Iterator<Item = &str> {
    list.split([' ', ',', ';', '|']).filter(|word| !word.is_empty())
}

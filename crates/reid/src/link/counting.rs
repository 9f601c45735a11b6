//! A result as visits to count.

use reid_counts::{Person, Visits};

use super::links::Links;
use crate::counts::{Findings, SiteLog};

impl SiteLog {
    /// The legs of a result. To count by zones, write it to a folder and [open](Self::open) that.
    pub fn of_links(links: &Links) -> Self {
        let mut visits = Visits::new();
        for legs in links.journeys() {
            let (number, id) = (legs[0].person(), legs[0].person().to_string());
            legs.iter().for_each(|leg| visits.add(&id, leg.camera(), leg.span));
            let name = Some(links.name_of(number)).filter(|name| *name != id);
            let person = name.into_iter().fold(Person::new(id), Person::with_name);
            let person = links.group_of(number).into_iter().fold(person, Person::with_group);
            visits.describe(person.with_returning(links.is_returning(number)));
        }
        Self::new(visits, Findings::of(links.model(), links.count_range()))
    }
}

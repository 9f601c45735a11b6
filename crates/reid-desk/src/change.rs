//! What an operator says.

use reid::{Error, Result, Time};
use serde::{Deserialize, Serialize};

use crate::times;
use crate::visit_id::VisitId;

const LONGEST_NAME: usize = 200;

/// One change to who is who. A `person` is whoever has that visit now.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Change {
    /// Gives a person a name that nobody else has, in place of their own. An empty one takes it off.
    Name { person: VisitId, name: String },
    /// Puts a person in a group, such as `staff`, or in none.
    Group { person: VisitId, group: Option<String> },
    /// Makes one person of all the visits of two. The name and the group of the first come first.
    Merge { person: VisitId, other: VisitId },
    /// Takes one visit off its person.
    Detach { visit: VisitId },
    /// Says that a visit shows somebody else from this time on.
    Split {
        visit: VisitId,
        #[serde(deserialize_with = "times::read")]
        time: Time,
    },
    /// Says that none of a person's visits shows a person.
    NotAPerson { person: VisitId },
    /// Says that of one visit.
    NotAPersonVisit { visit: VisitId },
    /// Answers that two visits show one person.
    Same { visits: [VisitId; 2] },
    /// Answers that they show two.
    Different { visits: [VisitId; 2] },
}

/// What became of a change, or of undoing one.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Changed {
    /// What [`Desk::undo`](crate::Desk::undo) names it by.
    pub id: String,
    /// What was done, in a few words.
    pub description: String,
    /// The id of the person whom it concerns most, unless they are gone.
    pub person: Option<String>,
    /// How many people there are now.
    pub person_count: usize,
    /// The fewest and the most that there may be, if linking has told its doubts.
    pub count_range: Option<[usize; 2]>,
    /// The site's [version](crate::Desk::version) now.
    pub version: String,
}

/// A name as files keep it, or `None` for an empty one.
pub(crate) fn checked_name(name: &str) -> Result<Option<String>> {
    let name = checked_text("name", name)?;
    if name
        .as_ref()
        .is_some_and(|name| name.chars().all(|own| own.is_ascii_digit() || "+-.,".contains(own)))
    {
        return Err(Error::input("a name needs more than a number, since people are numbered too"));
    }
    Ok(name)
}

/// Likewise a group, which is in lower case.
pub(crate) fn checked_group(group: Option<&str>) -> Result<Option<String>> {
    checked_text("group", &group.unwrap_or_default().to_lowercase())
}

pub(crate) fn checked_text(what: &str, text: &str) -> Result<Option<String>> {
    let text = text.trim();
    if text.chars().count() > LONGEST_NAME || text.contains(char::is_control) {
        return Err(Error::input(format!(
            "a {what} is one line of at most {LONGEST_NAME} characters"
        )));
    }
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

//! What labels mean, wherever they were read: the parts of a split, and slips of spelling.

use std::collections::HashMap;

use reid_core::{Error, Label, Result, Role};

use crate::junk::without_zero_fraction;
use crate::reading::Reading;

/// The words for the parts of a split, in a column or as the names of folders.
const ROLES: [(&str, Role); 5] = [
    ("train training bounding_box_train image_train", Role::Train),
    ("query queries probe image_query", Role::Query),
    ("gallery", Role::Gallery),
    ("test testing bounding_box_test image_test", Role::Test),
    ("val valid validation dev", Role::Validation),
];

pub(crate) const ROLE_CHOICES: &str = "train, query, gallery, test, val";

pub(crate) fn role_named(word: &str) -> Option<Role> {
    let is_among = |words: &str| words.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    ROLES.iter().find(|(words, _)| is_among(words)).map(|&(_, role)| role)
}

/// Settles what `test` and `val` stand for, which depends on the other parts, and says so.
pub(crate) fn settle_roles(labels: &mut [Label], reading: &mut Reading) {
    let count = |role| labels.iter().filter(|label| label.role() == Some(role)).count();
    let [queries, gallery, test, validation] =
        [Role::Query, Role::Gallery, Role::Test, Role::Validation].map(count);
    let mut recast = |from, to| {
        for label in labels.iter_mut().filter(|label| label.role() == Some(from)) {
            *label = label.clone().with_role(to);
        }
    };
    let mut say = |count, name, what| {
        reading.warnings.push(format!("the {count} images of `{name}` {what}"));
    };
    match (queries, gallery, test) {
        (_, _, 0) | (0, 0, _) => {}
        (_, 0, _) => recast(Role::Test, Role::Gallery),
        (0, _, _) => recast(Role::Test, Role::Query),
        _ => say(test, "test", "are not used, since there are `query` and `gallery`"),
    }
    if validation > 0 && queries + gallery + test == 0 {
        recast(Role::Validation, Role::Test);
        say(validation, "val", "are tested on, since there is no `test`");
    } else if validation > 0 {
        say(validation, "val", "are neither trained nor tested on");
    }
}

/// Fails if one camera, person or track seems to go by two names. `place` names an image.
///
/// Such a camera would let a query find its own neighboring frames "on another camera".
pub(crate) fn check_spellings(labels: &[Label], place: &dyn Fn(usize) -> String) -> Result<()> {
    type Column = (&'static str, fn(&Label) -> Option<&str>, fn(&str) -> String);
    let as_number = |name: &str| without_zero_fraction(name).to_owned();
    let columns: [Column; 3] = [
        ("camera", Label::camera, gist_of_camera),
        ("person", Label::known_person, as_number),
        ("track", Label::track, as_number),
    ];
    for (what, name_of, gist) in columns {
        let mut first_of = HashMap::new();
        for (at, label) in labels.iter().enumerate() {
            let Some(name) = name_of(label) else { continue };
            let scope = label.camera().filter(|_| what == "track");
            let first = *first_of.entry((scope, gist(name))).or_insert(name);
            if first != name {
                return Err(Error::input(format!(
                    "the {what} `{name}` looks like another spelling of `{first}`; spell them \
                     alike, or give them names that differ more"
                ))
                .at(place(at)));
            }
        }
    }
    Ok(())
}

/// A camera's name without what spellings differ in: `Cam_01`, `c1` and `1.0` give the same.
fn gist_of_camera(name: &str) -> String {
    let letters: Vec<char> = without_zero_fraction(name).to_lowercase().chars().collect();
    let is_gap = |letter: &char| " _-".contains(*letter);
    let runs = letters.chunk_by(|a, b| (a.is_numeric(), is_gap(a)) == (b.is_numeric(), is_gap(b)));
    let words = runs.filter(|run| !is_gap(&run[0])).map(|run| {
        let word = String::from_iter(run);
        word.parse::<u64>().map_or(word, |number| format!("{number} "))
    });
    match &words.collect::<Vec<_>>()[..] {
        [kind, number] if ["c", "cam", "camera"].contains(&kind.as_str()) => number.clone(),
        words => words.concat(),
    }
}

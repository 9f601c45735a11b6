//! A user's own tree: `PERSON/*.jpg`, `PERSON/CAMERA/*.jpg` or `PERSON/CAMERA/TRACK/*.jpg`, and
//! the trees that only look like one.

use std::collections::BTreeSet;

use reid_core::{Error, Label, Result};

use super::entry::Entry;
use crate::labeling::role_named;
use crate::reading::{Reading, a_few};

const ADVICE: &str = "arrange the images as PERSON/*.jpg or PERSON/CAMERA/*.jpg, list them in a \
                      CSV manifest, or spell the folders out, as in the layout '{person}/**/*'";

/// Words that, with a number after them, say what a folder is.
const CAMERA_WORDS: &str = "c cam camera view ch channel";
const PERSON_WORDS: &str = "p person id pid identity ped pedestrian subject";
const TRACK_WORDS: &str = "track tracklet trk";

/// Fewer folders than this may as well be cameras as people.
const MANY: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Person,
    Camera,
    Track,
}

/// Each entry's label.
pub(super) fn read(entries: &[Entry], reading: &mut Reading) -> Result<Vec<Label>> {
    if entries.iter().all(|entry| entry.folders.is_empty()) {
        reading.layout = "images without labels".to_owned();
        reading.warnings.push(
            "the images name no person, camera or track; if their names hold any, add \
             the layout '{person}_c{camera}*'"
                .to_owned(),
        );
        return Ok(vec![Label::unnamed(); entries.len()]);
    }
    refuse_classes(entries)?;
    if let Some(entry) = entries.iter().find(|entry| !(1..=3).contains(&entry.folders.len())) {
        let place = if entry.folders.is_empty() { "in no person's folder" } else { "too deep" };
        return Err(Error::input(format!("{} is {place}; {ADVICE}", entry.key())));
    }
    let (deep, shallow): (Vec<_>, Vec<_>) = entries.iter().partition(|one| one.folders.len() > 1);
    if !deep.is_empty() && deep.len() <= shallow.len() {
        let (deep, shallow) = (deep[0].key(), shallow[0].key());
        let problem = format!("{deep} is in a camera's folder, and {shallow} is not; {ADVICE}");
        return Err(Error::input(problem));
    }
    let levels = levels(entries, reading)?;
    let depth = entries.iter().map(|entry| entry.folders.len()).max().unwrap_or(0);
    reading.layout = pattern(&levels[..depth]);
    if let (false, Some(stray)) = (deep.is_empty(), shallow.first()) {
        return Err(Error::input(format!(
            "{} lies beside the folders that hold the other images; move it, or add the layout '{}' \
             to leave such images out",
            stray.key(),
            reading.layout
        )));
    }

    let label = |entry: &Entry| {
        let name = |wanted| entry.folder(levels.iter().position(|&level| level == wanted)?);
        let label = name(Level::Person).map_or_else(Label::unnamed, Label::new);
        let label = name(Level::Camera).into_iter().fold(label, Label::with_camera);
        name(Level::Track).into_iter().fold(label, Label::with_track)
    };
    Ok(entries.iter().map(label).collect())
}

/// What each level of folders stands for, if the evidence is firm.
fn levels(entries: &[Entry], reading: &mut Reading) -> Result<Vec<Level>> {
    use Level::{Camera, Person, Track};

    let [first, second, third] = [0, 1, 2].map(|level| -> BTreeSet<_> {
        entries.iter().filter_map(|entry| entry.folder(level)).collect()
    });
    let below = if third.is_empty() { "*" } else { "**/*" };
    let doubt = |problem: &str, choices: &[&[Level]]| {
        let setting =
            |levels: &&[Level]| format!("the layout '{}'", pattern(levels).replace('*', below));
        let settings: Vec<_> = choices.iter().map(setting).collect();
        format!("the folders {} {problem}; add {}", a_few(&first), settings.join(" or "))
    };
    let refuse = |problem, choices| Err(Error::input(doubt(problem, choices)));
    let either: &[&[Level]] = &[&[Camera, Person], &[Camera, Track], &[Person, Camera]];
    let usual = Ok(vec![Person, Camera, Track]);
    match (level_named(&first), level_named(&second)) {
        (Some(Camera), _) if second.is_empty() => refuse("are cameras, not people", &[&[Camera]]),
        (Some(Camera), Some(Person)) => Ok(vec![Camera, Person, Track]),
        (Some(Camera), Some(Track)) if third.is_empty() => Ok(vec![Camera, Track]),
        // Trackers count from 1 on every camera, so equal numbers need not be one person.
        (Some(Camera), _) => {
            refuse("are cameras, and those in them people or tracks", &either[..2])
        }
        (Some(Track), _) if second.is_empty() => refuse("may be tracks", &[&[Track], &[Person]]),
        (_, Some(Track)) if third.is_empty() && first.len() >= MANY => Ok(vec![Person, Track]),
        (_, Some(Track)) => {
            refuse("may be cameras or people", &[&[Camera, Track], &[Person, Track]])
        }
        (_, Some(Camera)) | (Some(Person), _) => usual,
        _ if second.iter().all(|name| role_named(name).is_some()) && first.len() >= MANY => usual,
        _ if first.len() == 1 && second.len() > 1 => {
            let only = a_few(&first);
            Err(Error::input(format!(
                "all images are in the one folder {only}; open that, or if it is a camera add \
                 the layout '{{camera}}/{{person}}/{below}' or the layout '{{camera}}/{{track}}/{below}'"
            )))
        }
        (_, Some(Person)) => refuse("hold folders that are named like people", either),
        _ if second.len() > first.len() && second.len() >= MANY => {
            let pairs: BTreeSet<_> =
                entries.iter().map(|one| (one.folder(0), one.folder(1))).collect();
            // Folders that no two people share are sightings, which serve as cameras would.
            if first.len() < MANY || pairs.len() > second.len() {
                return refuse("may be cameras, as they are fewer than those in them", either);
            }
            reading.warnings.push(doubt("are taken for people; if they are not", &either[..2]));
            usual
        }
        _ => {
            if first.len() < MANY && entries.len() >= 2 * MANY * first.len() {
                let choice = if second.is_empty() { &[Camera][..] } else { either[0] };
                reading
                    .warnings
                    .push(doubt("are taken for people; if they are cameras", &[choice]));
            }
            usual
        }
    }
}

/// What folders are, if all are named like `cam1`, `cam_a`, `person_007` or `track 12`.
fn level_named(folders: &BTreeSet<&str>) -> Option<Level> {
    let is_named = |folder: &str, words: &str| {
        let folder = folder.to_lowercase();
        words.split(' ').filter_map(|word| Some((word, folder.strip_prefix(word)?))).any(
            |(word, rest)| {
                let index = rest.trim_start_matches(['_', '-', ' ']);
                let is_letter = index.len() == 1 && word.len() > 2;
                is_letter || index.parse::<u64>().is_ok()
            },
        )
    };
    [(CAMERA_WORDS, Level::Camera), (PERSON_WORDS, Level::Person), (TRACK_WORDS, Level::Track)]
        .into_iter()
        .find(|(words, _)| !folders.is_empty() && folders.iter().all(|name| is_named(name, words)))
        .map(|(_, level)| level)
}

fn pattern(levels: &[Level]) -> String {
    let names = levels.iter().map(|level| match level {
        Level::Person => "{person}/",
        Level::Camera => "{camera}/",
        Level::Track => "{track}/",
    });
    names.chain(["*"]).collect()
}

/// Detectors save their crops by class, as `crops/person/*.jpg`.
fn refuse_classes(entries: &[Entry]) -> Result<()> {
    let class = entries.iter().find_map(|entry| {
        Some((entry, entry.folders.iter().position(|folder| folder == "person")?))
    });
    let Some((entry, level)) = class else { return Ok(()) };
    let class = entry.folders[..=level].join("/");
    let advice = match entry.folders.len() - level {
        1 => "their names say nothing of who is who, so list them in a manifest with a camera and \
              a track, or `index` them as they are"
            .to_owned(),
        _ => format!(
            "if the folders in it are people, add the layout '{class}/{{person}}/*', and if they are \
             a tracker's numbers, the layout '{class}/{{track}}/*'"
        ),
    };
    Err(Error::input(format!(
        "these look like a detector's crops, in which {class} is a class and not one person; {advice}"
    )))
}

//! The public benchmarks, as their authors distribute them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use reid_core::{Error, Label, Result, Role};

use super::entry::Entry;
use super::market;
use crate::benchmark::Benchmark;
use crate::folder::has_extension;
use crate::image_file::Labeled;

const CAMERAS: [&str; 2] = ["cam_a", "cam_b"];

/// The people of PRID 2011 whom both cameras saw.
const PRID_SHARED_PEOPLE: &str = "0200";

/// The images that CAVIAR4REID has of a person from one camera.
const CAVIAR_SHOTS: usize = 10;

/// The images that CUHK01 has of a person from one camera.
const CUHK01_SHOTS: usize = 2;

/// How many folders deep a benchmark may lie, as in `download/prid_2011/single_shot`.
const MAX_WRAPPERS: usize = 2;

/// The images below one folder, each with the folders between that one and itself.
type Listing<'a> = [(Vec<&'a str>, &'a Entry)];

/// A benchmark whose folders are there, with each of their images or the path of one that does not
/// fit its names.
type Recognized = Option<(Benchmark, Vec<Result<Labeled, PathBuf>>)>;

/// Finds the benchmark in the folder, or in the only folder that wraps it.
pub(super) fn recognize(entries: &[Entry]) -> Result<Option<(Benchmark, Vec<Labeled>)>> {
    let listing = entries.iter().map(|e| (e.folders.iter().map(String::as_str).collect(), e));
    let mut listing: Vec<(Vec<&str>, _)> = listing.collect();
    for _ in 0..=MAX_WRAPPERS {
        if let Some((benchmark, files)) = recognize_here(&listing) {
            let files = files.into_iter().collect::<Result<_, _>>().map_err(|stray: PathBuf| {
                let stray = stray.display();
                Error::input(format!(
                    "this is {benchmark}, but {stray} is not named like its images"
                ))
            })?;
            return Ok(Some((benchmark, files)));
        }
        let folders: BTreeSet<&str> =
            listing.iter().filter_map(|(folders, _)| folders.first().copied()).collect();
        let sequences = folders.iter().filter(|name| matches(name, "seq#"));
        let sequences: Vec<_> =
            sequences.copied().filter(|name| ethz(&inside(&listing, name)).is_some()).collect();
        if sequences.len() > 1 {
            return Err(Error::input(format!(
                "each sequence of ETHZ is a benchmark of its own; open one of {}",
                sequences.join(", ")
            )));
        }
        let known = ["single_shot", "multi_shot", "CAVIARa", "Persons", "campus"];
        let only = folders.first().copied().filter(|_| folders.len() == 1);
        let Some(wrapper) = known.into_iter().find(|name| folders.contains(name)).or(only) else {
            break;
        };
        listing = inside(&listing, wrapper);
    }
    Ok(None)
}

fn recognize_here(listing: &Listing<'_>) -> Recognized {
    let layouts = [viper, prid_single_shot, prid_multi_shot, prid_450s, market, ethz, numbered];
    let mut candidates = layouts.into_iter().filter_map(|layout| layout(listing));
    candidates.find(|(_, files)| 2 * files.iter().flatten().count() > files.len())
}

fn inside<'a>(listing: &Listing<'a>, folder: &str) -> Vec<(Vec<&'a str>, &'a Entry)> {
    let below = listing.iter().filter(|(folders, _)| folders.first() == Some(&folder));
    below.map(|(folders, entry)| (folders[1..].to_vec(), *entry)).collect()
}

fn viper(listing: &Listing<'_>) -> Recognized {
    let files = label_parts(listing, &CAMERAS, |camera, folders, entry| {
        let (person, angle) = entry.stem.split_once('_')?;
        let fits = folders.is_empty() && matches(person, "###") && is_number(angle);
        fits.then(|| entry.labeled(Label::new(person).with_camera(camera)))
    })?;
    Some((Benchmark::Viper, files))
}

fn prid_single_shot(listing: &Listing<'_>) -> Recognized {
    let files = label_parts(listing, &CAMERAS, |camera, folders, entry| {
        Some(entry.labeled(prid_label(&entry.stem, camera).filter(|_| folders.is_empty())?))
    })?;
    Some((Benchmark::Prid2011, files))
}

fn prid_multi_shot(listing: &Listing<'_>) -> Recognized {
    let files = label_parts(listing, &CAMERAS, |camera, folders, entry| {
        let [track] = folders else { return None };
        Some(entry.labeled(prid_label(track, camera)?.with_track(*track)))
    })?;
    Some((Benchmark::Prid2011MultiShot, files))
}

fn prid_label(name: &str, camera: &str) -> Option<Label> {
    let number = name.strip_prefix("person_").filter(|number| matches(number, "####"))?;
    let is_shared = number <= PRID_SHARED_PEOPLE;
    let person = if is_shared { number.to_owned() } else { format!("{number}-{camera}") };
    Some(Label::new(person).with_camera(camera))
}

fn prid_450s(listing: &Listing<'_>) -> Recognized {
    let is_mask =
        |entry: &Entry| !entry.stem.starts_with("img_") && matches(&entry.stem, "???_####");
    let photos: Vec<_> = listing.iter().filter(|(_, entry)| !is_mask(entry)).cloned().collect();
    let files = label_parts(&photos, &CAMERAS, |camera, folders, entry| {
        let person = entry.stem.strip_prefix("img_").filter(|number| matches(number, "####"))?;
        let (mut file, label) = entry.labeled(Label::new(person).with_camera(camera));
        let mask = |kind| entry.path.with_file_name(format!("{kind}_{person}.png"));
        file.mask = ["man", "seg"].into_iter().map(mask).find(|mask| mask.is_file());
        folders.is_empty().then_some((file, label))
    })?;
    Some((Benchmark::Prid450s, files))
}

fn market(listing: &Listing<'_>) -> Recognized {
    let parts = [
        ("bounding_box_test", Role::Gallery),
        ("bounding_box_train", Role::Train),
        ("query", Role::Query),
    ];
    let mut found = Vec::new();
    for (part, role) in parts {
        let images = Some(inside(listing, part)).filter(|images| !images.is_empty())?;
        found
            .extend(images.into_iter().map(|(_, one)| (one, market::Name::parse(&one.stem, role))));
    }
    let names: Vec<_> = found.iter().filter_map(|(_, name)| name.as_ref()).collect();
    let mut labels = market::labels(&names).into_iter();
    let files = found.iter().map(|(entry, name)| {
        let label = name.as_ref().and_then(|_| labels.next());
        label.map(|label| entry.labeled(label)).ok_or_else(|| entry.path.clone())
    });
    Some((Benchmark::Market1501, files.collect()))
}

/// Labels the images below each of the folders `parts`, if all of them are there.
fn label_parts(
    listing: &Listing<'_>,
    parts: &[&str],
    label: impl Fn(&str, &[&str], &Entry) -> Option<Labeled>,
) -> Option<Vec<Result<Labeled, PathBuf>>> {
    let mut files = Vec::new();
    for part in parts {
        for (folders, entry) in Some(inside(listing, part)).filter(|images| !images.is_empty())? {
            files.push(label(part, &folders, entry).ok_or_else(|| entry.path.clone()));
        }
    }
    Some(files)
}

/// ETHZ's protocol tests on the people it trains on, so a user's own tree of `p001`, `p002`, … must
/// not be taken for it. The sequence's name or the frames' names have to agree too.
fn ethz(listing: &Listing<'_>) -> Recognized {
    let sequence = listing.first()?.1.path.parent()?.parent()?;
    let sequence = Path::new(".").join(sequence).canonicalize().ok()?;
    let is_sequence = matches(&sequence.file_name()?.to_string_lossy(), "seq#");
    let files = listing.iter().map(|(folders, entry)| {
        let [person] = folders[..] else { return None };
        let is_frame = entry.stem.starts_with("frame") && entry.stem.contains("Person");
        let fits = matches(person, "p###") && has_extension(&entry.path, &["png"]);
        (fits && (is_sequence || is_frame)).then(|| Ok(entry.labeled(Label::new(person))))
    });
    Some((Benchmark::Ethz, files.collect::<Option<_>>()?))
}

/// CAVIAR4REID, CUHK01 and i-LIDS name their files alike. The folder's name tells them apart, or
/// else the counts: CAVIAR4REID has 10 or 20 images of everyone, and CUHK01 has 4.
fn numbered(listing: &Listing<'_>) -> Recognized {
    let mut shots_of = BTreeMap::<_, Vec<usize>>::new();
    for (folders, entry) in listing {
        if !folders.is_empty() || !matches(&entry.stem, "#######") {
            return None;
        }
        shots_of.entry(&entry.stem[..4]).or_default().push(entry.stem[4..].parse().ok()?);
    }
    // A video's frames are numbered like this too, but do not start again from 1 for each person.
    let counts_up = |shots: &&Vec<usize>| {
        shots.len() > 1 && shots.iter().zip(1..).all(|(&shot, expected)| shot == expected)
    };
    let is_small = |shot: &usize| (1..=3 * CAVIAR_SHOTS).contains(shot);
    let folder = listing.first()?.1.path.parent()?.file_name().and_then(|name| name.to_str());
    let has_own_name = matches!(folder, Some("Persons" | "CAVIARa" | "campus"));
    if shots_of.len() < 2
        || !shots_of.values().flatten().all(is_small)
        || !has_own_name && 2 * shots_of.values().filter(counts_up).count() < shots_of.len()
    {
        return None;
    }
    let all_have = |fits: fn(usize) -> bool| shots_of.values().all(|shots| fits(shots.len()));
    let (benchmark, shots_per_camera) = match folder {
        Some("Persons") => (Benchmark::Ilids, None),
        Some("CAVIARa") => (Benchmark::Caviar, Some(CAVIAR_SHOTS)),
        Some("campus") => (Benchmark::Cuhk01, Some(CUHK01_SHOTS)),
        _ if all_have(|count| count.is_multiple_of(CAVIAR_SHOTS)) => {
            (Benchmark::Caviar, Some(CAVIAR_SHOTS))
        }
        _ if all_have(|count| count == 2 * CUHK01_SHOTS) => (Benchmark::Cuhk01, Some(CUHK01_SHOTS)),
        _ => (Benchmark::Ilids, None),
    };
    let files = listing.iter().map(|(_, entry)| {
        let (person, shot) = entry.stem.split_at(4);
        let camera =
            |last: usize| CAMERAS[usize::from(shot.parse().is_ok_and(|n: usize| n > last))];
        let label =
            shots_per_camera.map(camera).into_iter().fold(Label::new(person), Label::with_camera);
        Ok(entry.labeled(label))
    });
    Some((benchmark, files.collect()))
}

/// Whether `name` fits `pattern`, in which `#` is any digit and `?` any letter.
fn matches(name: &str, pattern: &str) -> bool {
    name.len() == pattern.len()
        && name.bytes().zip(pattern.bytes()).all(|(found, wanted)| match wanted {
            b'#' => found.is_ascii_digit(),
            b'?' => found.is_ascii_alphabetic(),
            _ => found == wanted,
        })
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

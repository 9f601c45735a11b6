//! The public benchmarks, as their authors distribute them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use reid_core::{Error, Label, Result, Role};

use super::{Benchmark, Entry};
use crate::folder::has_extension;
use crate::image_file::Labeled;

pub(super) const CAMERAS: [&str; 2] = ["cam_a", "cam_b"];

/// The people of PRID 2011 whom both cameras saw.
const PRID_SHARED_PEOPLE: &str = "0200";

/// The images that CAVIAR4REID has of a person from one camera.
const CAVIAR_SHOTS: usize = 10;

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
        let known = ["single_shot", "multi_shot", "CAVIARa", "Persons"];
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
    let kept = listing.iter().filter(|(_, entry)| !entry.stem.starts_with("-1_"));
    let parts = ["bounding_box_test", "bounding_box_train", "query"];
    let files = label_parts(&kept.cloned().collect::<Vec<_>>(), &parts, |part, _, entry| {
        let (person, rest) = entry.stem.split_once("_c").filter(|(person, _)| is_number(person))?;
        let camera = rest.split(['s', '_']).next().filter(|camera| is_number(camera))?;
        let role = match part {
            "bounding_box_train" => Role::Train,
            "query" => Role::Query,
            _ => Role::Gallery,
        };
        Some(entry.labeled(Label::new(person).with_camera(format!("c{camera}")).with_role(role)))
    })?;
    Some((Benchmark::Market1501, files))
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

/// CAVIAR4REID and i-LIDS name their files alike. The folder's name tells them apart, or else the
/// counts: CAVIAR4REID has 10 or 20 images of everyone.
fn numbered(listing: &Listing<'_>) -> Recognized {
    let mut counts = BTreeMap::new();
    for (folders, entry) in listing {
        if !folders.is_empty() || !matches(&entry.stem, "#######") {
            return None;
        }
        *counts.entry(&entry.stem[..4]).or_insert(0_usize) += 1;
    }
    // A video's frames are numbered like this too, but by the hundred.
    if counts.len() < 2 || counts.values().any(|&count| count > 10 * CAVIAR_SHOTS) {
        return None;
    }
    let folder = listing.first()?.1.path.parent()?;
    let is_caviar = folder.ends_with("CAVIARa")
        || !folder.ends_with("Persons") && counts.values().all(|n| n.is_multiple_of(CAVIAR_SHOTS));
    let files = listing.iter().map(|(_, entry)| {
        let (person, shot) = entry.stem.split_at(4);
        let is_first_camera = shot.parse().is_ok_and(|shot: usize| shot <= CAVIAR_SHOTS);
        let camera = CAMERAS[usize::from(!is_first_camera)];
        let label = Label::new(person);
        Ok(entry.labeled(if is_caviar { label.with_camera(camera) } else { label }))
    });
    Some((if is_caviar { Benchmark::Caviar } else { Benchmark::Ilids }, files.collect()))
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

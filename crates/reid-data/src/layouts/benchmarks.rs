//! The public benchmarks, as their authors distribute them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use reid_core::{Error, Label, Result, Role};

use super::{Benchmark, Entry};
use crate::folder::has_extension;
use crate::image_file::Labeled;

/// The people of PRID 2011 whom both cameras saw.
const PRID_SHARED_PEOPLE: &str = "0200";

/// The images that CAVIAR4REID has of a person from one camera.
const CAVIAR_SHOTS: usize = 10;

/// How many folders deep a benchmark may lie, as in `download/prid_2011/single_shot`.
const MAX_WRAPPERS: usize = 2;

/// The images below one folder, each with the folders between that one and itself.
type Listing<'a> = [(Vec<&'a str>, &'a Entry)];
type Recognized = Option<(Benchmark, Vec<Labeled>)>;

/// Finds the benchmark in the folder, or in the only folder that wraps it.
pub(super) fn recognize(entries: &[Entry]) -> Result<Recognized> {
    let listing = entries.iter().map(|e| (e.folders.iter().map(String::as_str).collect(), e));
    let mut listing: Vec<(Vec<&str>, _)> = listing.collect();
    for _ in 0..=MAX_WRAPPERS {
        if let Some(found) = recognize_here(&listing) {
            return Ok(Some(found));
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
    layouts.into_iter().find_map(|layout| layout(listing))
}

fn inside<'a>(listing: &Listing<'a>, folder: &str) -> Vec<(Vec<&'a str>, &'a Entry)> {
    let below = listing.iter().filter(|(folders, _)| folders.first() == Some(&folder));
    below.map(|(folders, entry)| (folders[1..].to_vec(), *entry)).collect()
}

fn viper(listing: &Listing<'_>) -> Recognized {
    let files = two_cameras(listing, |camera, folders, entry| {
        let (person, angle) = entry.stem.split_once('_')?;
        let fits = folders.is_empty() && matches(person, "###") && is_number(angle);
        fits.then(|| entry.labeled(Label::new(person).with_camera(camera)))
    })?;
    Some((Benchmark::Viper, files))
}

fn prid_single_shot(listing: &Listing<'_>) -> Recognized {
    let files = two_cameras(listing, |camera, folders, entry| {
        Some(entry.labeled(prid_label(&entry.stem, camera).filter(|_| folders.is_empty())?))
    })?;
    Some((Benchmark::Prid2011, files))
}

fn prid_multi_shot(listing: &Listing<'_>) -> Recognized {
    let files = two_cameras(listing, |camera, folders, entry| {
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
    let files = two_cameras(&photos, |camera, folders, entry| {
        let person = entry.stem.strip_prefix("img_").filter(|number| matches(number, "####"))?;
        let (mut file, label) = entry.labeled(Label::new(person).with_camera(camera));
        let mask = |kind| entry.path.with_file_name(format!("{kind}_{person}.png"));
        file.mask = ["man", "seg"].into_iter().map(mask).find(|mask| mask.is_file());
        folders.is_empty().then_some((file, label))
    })?;
    Some((Benchmark::Prid450s, files))
}

/// Labels the images below `cam_a` and `cam_b`, if both are there and `label` knows every name.
fn two_cameras(
    listing: &Listing<'_>,
    label: impl Fn(&str, &[&str], &Entry) -> Option<Labeled>,
) -> Option<Vec<Labeled>> {
    let mut files = Vec::new();
    for camera in ["cam_a", "cam_b"] {
        let images = Some(inside(listing, camera)).filter(|images| !images.is_empty())?;
        for (folders, entry) in images {
            files.push(label(camera, &folders, entry)?);
        }
    }
    Some(files)
}

fn market(listing: &Listing<'_>) -> Recognized {
    let parts = [
        ("bounding_box_test", Role::Gallery),
        ("bounding_box_train", Role::Train),
        ("query", Role::Query),
    ];
    let mut files = Vec::new();
    for (folder, role) in parts {
        for (_, entry) in Some(inside(listing, folder)).filter(|images| !images.is_empty())? {
            let (person, rest) = entry.stem.split_once("_c")?;
            let camera = rest.split(['s', '_']).next().filter(|camera| is_number(camera))?;
            if person != "-1" {
                let label = Label::new(person).with_camera(format!("c{camera}"));
                files.push(entry.labeled(label.with_role(role)));
            }
        }
    }
    Some((Benchmark::Market1501, files))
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
        (fits && (is_sequence || is_frame)).then(|| entry.labeled(Label::new(person)))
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
    // A video's frames are numbered like this too, but from 0 and without gaps between people.
    if counts.len() < 2 || counts.values().any(|&count| count > 10 * CAVIAR_SHOTS) {
        return None;
    }
    let folder = listing.first()?.1.path.parent()?;
    let is_caviar = folder.ends_with("CAVIARa")
        || !folder.ends_with("Persons") && counts.values().all(|n| n.is_multiple_of(CAVIAR_SHOTS));
    let files = listing.iter().map(|(_, entry)| {
        let (person, shot) = entry.stem.split_at(4);
        let is_first_camera = shot.parse().is_ok_and(|shot: usize| shot <= CAVIAR_SHOTS);
        let camera = if is_first_camera { "cam_a" } else { "cam_b" };
        let label = Label::new(person);
        entry.labeled(if is_caviar { label.with_camera(camera) } else { label })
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

//! Recognizing how a folder is laid out, and reading labels from its names.

mod benchmarks;
mod entry;
mod file_names;
mod market;
mod parts;
mod pattern;
mod tree;

use std::path::Path;

use reid_core::{Error, Label, Result};

use crate::benchmark::Benchmark;
use crate::folder;
use crate::image_file::Labeled;
use crate::labeling::{check_spellings, settle_roles};
use crate::reading::Reading;
use entry::Entry;
use pattern::Pattern;

/// The labeled images of a folder, in sorted order. A `pattern` takes the place of all guessing.
pub(crate) fn read_folder(
    root: &Path,
    pattern: Option<&str>,
) -> Result<(Option<Benchmark>, Vec<Labeled>, Reading)> {
    let pattern = pattern.map(Pattern::new).transpose()?;
    let entries: Vec<_> =
        folder::images_below(root)?.into_iter().map(|path| Entry::new(path, root)).collect();
    let read = || {
        if entries.is_empty() {
            return Err(Error::input("the folder holds no images"));
        }
        if pattern.is_none()
            && let Some((benchmark, files)) = benchmarks::recognize(&entries)?
        {
            return Ok((Some(benchmark), files, Reading::of(benchmark.to_string())));
        }
        let (files, reading) = read_own(entries, pattern.as_ref())?;
        Ok((None, files, reading))
    };
    read().map_err(|error| error.at(root.display()))
}

/// Reads a folder that is no benchmark.
fn read_own(mut entries: Vec<Entry>, pattern: Option<&Pattern>) -> Result<(Vec<Labeled>, Reading)> {
    let mut reading = Reading::default();
    let roles = match pattern {
        Some(pattern) if pattern.covers_parts() => None,
        _ => parts::take_roles(&mut entries, &mut reading),
    };
    let labels: Vec<Option<Label>> = match pattern {
        Some(pattern) => pattern.read(&entries, &mut reading)?,
        None => match file_names::read(&entries, &mut reading)? {
            Some(labels) => labels,
            None => tree::read(&entries, &mut reading)?.into_iter().map(Some).collect(),
        },
    };
    if roles.is_some() {
        reading.layout += ", in a folder for each part of the split";
    }
    let kept = labels.into_iter().enumerate().filter_map(|(at, label)| {
        let role = roles.as_ref().map(|roles| roles[at]);
        Some((&entries[at], role.into_iter().fold(label?, Label::with_role)))
    });
    let (kept, mut labels): (Vec<_>, Vec<_>) = kept.unzip();
    check_spellings(&labels, &|at| kept[at].key())?;
    settle_roles(&mut labels, &mut reading);
    Ok((kept.iter().zip(labels).map(|(entry, label)| entry.labeled(label)).collect(), reading))
}

//! Signs that a score is higher than real use would give.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;
use reid_core::{Context, Image, Labels, Result};
use reid_linalg::{squared_distance, strided};

use crate::Trial;

/// With no more people than this in the gallery, even a guess is right by rank 10.
const TINY_GALLERY: usize = 10;

/// The queries that are looked at, and the matches of each that are compared with it.
const MOST_QUERIES: usize = 256;
const MOST_MATCHES: usize = 32;

/// A near copy lies within this share of the median distance between two people.
const NEAR: f32 = 0.12;

/// The columns and rows of a picture's sketch: so coarse that a shift of a pixel hardly shows.
const SKETCH: [usize; 2] = [4, 8];

/// A query with the gallery's images that count as right for it.
struct Sample {
    query: usize,
    matches: Vec<usize>,
}

/// Each reason to doubt the scores of `trials`, as a sentence.
///
/// To find near copies, `sketch_of` gives an image's [`sketch`] or its embedding, unless it cannot be
/// read. `name_of` says how a message refers to it.
pub fn warnings(
    labels: &Labels,
    trials: &[Trial],
    sketch_of: &(dyn Fn(usize) -> Option<Vec<f32>> + Sync),
    name_of: &dyn Fn(usize) -> String,
    cx: &Context,
) -> Result<Vec<String>> {
    let samples = samples(labels, trials);
    let reasons = [
        own_camera(labels, &samples),
        near_copies(labels, sketch_of, name_of, &samples, cx)?,
        tiny_gallery(trials),
    ];
    Ok(reasons.into_iter().flatten().map(|why| format!("the scores may flatter: {why}")).collect())
}

fn samples(labels: &Labels, trials: &[Trial]) -> Vec<Sample> {
    let queries = trials
        .iter()
        .flat_map(|trial| trial.queries().indices().iter().map(move |&query| (query, trial)));
    let mut queries: Vec<_> = queries.collect();
    queries.sort_by_key(|&(query, _)| query);
    queries.dedup_by_key(|&mut (query, _)| query);
    let (people, cameras, tracks) = (labels.people(), labels.cameras(), labels.tracks());
    let samples = strided(queries.iter(), MOST_QUERIES).map(|&(query, trial)| {
        let barred = cameras[query].filter(|_| trial.ignores_same_camera());
        let counts = |&image: &usize| {
            people[image] == people[query]
                && tracks[image] != tracks[query]
                && (barred.is_none() || cameras[image] != barred)
        };
        Sample {
            query,
            matches: trial.gallery().indices().iter().copied().filter(counts).collect(),
        }
    });
    samples.filter(|sample| !sample.matches.is_empty()).collect()
}

fn own_camera(labels: &Labels, samples: &[Sample]) -> Option<String> {
    let cameras = labels.cameras();
    let is_easy = |one: &&Sample| one.matches.iter().any(|&at| cameras[at] == cameras[one.query]);
    let easy = samples.iter().filter(is_easy).count();
    let frames = match labels.as_slice().iter().any(|label| label.track().is_some()) {
        true => "",
        false => ", even the next frame of its track",
    };
    match labels.camera_names().len() {
        _ if easy == 0 => None,
        0 => Some(format!("no camera is named, so a match from the query's own counts{frames}")),
        _ => Some(format!(
            "for {easy} of {} queries looked at, a match from the query's own camera counts{frames}",
            samples.len()
        )),
    }
}

fn near_copies(
    labels: &Labels,
    sketch_of: &(dyn Fn(usize) -> Option<Vec<f32>> + Sync),
    name_of: &dyn Fn(usize) -> String,
    samples: &[Sample],
    cx: &Context,
) -> Result<Option<String>> {
    let compared =
        |sample: &Sample| strided(sample.matches.iter(), MOST_MATCHES).copied().collect();
    let compared: Vec<(usize, Vec<usize>)> =
        samples.iter().map(|sample| (sample.query, compared(sample))).collect();
    let images = compared.iter().flat_map(|(query, matches)| matches.iter().chain([query]));
    let images: BTreeSet<usize> = images.copied().collect();
    let images = images.into_par_iter().filter(|_| cx.check_cancelled().is_ok());
    let sketches = images.filter_map(|image| Some((image, sketch_of(image)?)));
    let sketches: HashMap<_, _> = sketches.collect();
    cx.check_cancelled()?;
    let distance = |a, b| Some(squared_distance(sketches.get(&a)?, sketches.get(&b)?).sqrt());

    let people = labels.people();
    let others = samples.iter().cycle().skip(samples.len() / 2);
    let strangers = samples.iter().zip(others).filter(|(a, b)| people[a.query] != people[b.query]);
    let mut apart: Vec<_> = strangers.filter_map(|(a, b)| distance(a.query, b.query)).collect();
    apart.sort_by(f32::total_cmp);
    let reach = apart.get(apart.len() / 2).map_or(0.0, |median| NEAR * median);

    let copies = compared.iter().filter_map(|(query, matches)| {
        let is_near =
            |&&other: &&usize| distance(*query, other).is_some_and(|apart| apart <= reach);
        Some([*query, *matches.iter().find(is_near)?])
    });
    let copies: Vec<_> = copies.collect();
    Ok(copies.first().map(|pair| {
        let [query, copy] = pair.map(name_of);
        let (count, all) = (copies.len(), samples.len());
        format!(
            "for {count} of {all} queries looked at, a match is a copy or a near copy, such as \
             {query} and {copy}"
        )
    }))
}

/// The mean color of each cell of a coarse grid.
pub fn sketch(image: &Image) -> Vec<f32> {
    let [columns, rows] = SKETCH;
    let mut sums = vec![[0.0; 4]; columns * rows];
    for (at, &[red, green, blue]) in image.rgb().as_chunks().0.iter().enumerate() {
        let (x, y) = (at % image.width(), at / image.width());
        let cell = &mut sums[y * rows / image.height() * columns + x * columns / image.width()];
        for (sum, level) in cell.iter_mut().zip([red, green, blue, 1]) {
            *sum += f64::from(level);
        }
    }
    let mean = |[red, green, blue, count]: [f64; 4]| {
        [red, green, blue].map(|sum| (sum / count.max(1.0)) as f32)
    };
    sums.into_iter().flat_map(mean).collect()
}

fn tiny_gallery(trials: &[Trial]) -> Option<String> {
    let people = |trial: &Trial| BTreeSet::from_iter(trial.gallery().people()).len();
    let fewest = trials.iter().map(people).min().filter(|&people| people <= TINY_GALLERY)?;
    Some(format!(
        "the gallery is tiny (people: {fewest}), so a guess is right {:.0}% of the time",
        100.0 / fewest as f64
    ))
}

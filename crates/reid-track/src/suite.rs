//! The tests that every cue must pass, for crates that add one.
//!
//! They hold the promises of [`FittedCue`] on a small site, with and without boxes, times and codes,
//! and on degenerate ones. Its cameras are `door` and `hall`. They share a floor, which eight people
//! cross within the first 40 seconds.
//!
//! ```
//! reid_track::suite::check(&reid_track::cues::Motion::new())?;
//! # Ok::<(), reid_core::Error>(())
//! ```

use std::collections::HashSet;

use reid_core::{
    BoundingBox, Context, Cue, Error, FittedCue, Registry, Result, Sighting, Time, Tracklet,
};

/// Runs every test but saving on `cue`. The error lists each site on which it failed, and why.
pub fn check(cue: &dyn Cue) -> Result<()> {
    run(cue, None)
}

/// [`check`] for a cue that can be saved, and whose loader `registry` holds.
pub fn check_with_registry(cue: &dyn Cue, registry: &Registry) -> Result<()> {
    run(cue, Some(registry))
}

fn run(cue: &dyn Cue, registry: Option<&Registry>) -> Result<()> {
    let failures = Vec::from_iter(sites().into_iter().filter_map(|(name, site)| {
        Some(format!("- {name}: {}", check_site(cue, &site, registry).err()?))
    }));
    ensure(failures.is_empty(), || format!("{cue:?} failed:\n{}", failures.join("\n")))
}

fn check_site(cue: &dyn Cue, site: &[Tracklet], registry: Option<&Registry>) -> Result<()> {
    let fitted = cue.fit(site, &Context::new())?;
    let all = evidence(&*fitted, site)?;
    ensure(evidence(&*cue.fit(site, &Context::new())?, site)? == all, || {
        "two fits with one seed differ".into()
    })?;
    if let Some(pairs) = fitted.pairs(site) {
        let mut listed = HashSet::new();
        for [a, b] in pairs {
            ensure(a != b && a.max(b) < site.len(), || format!("{a} and {b} are no pair"))?;
            ensure(listed.insert([a.min(b), a.max(b)]), || {
                format!("`pairs` lists {a} and {b} twice")
            })?;
        }
        for ([a, b], value) in all_pairs(site.len()).zip(&all) {
            ensure(*value == 0.0 || listed.contains(&[a, b]), || {
                format!("`pairs` leaves out {a} and {b}, whose evidence is {value}")
            })?;
        }
    }
    let Some(registry) = registry else { return Ok(()) };
    let loaded = registry.load_cue(&fitted.to_state()?)?;
    ensure(loaded.name() == fitted.name() && evidence(&*loaded, site)? == all, || {
        "the loaded cue differs".into()
    })
}

/// The evidence of all pairs, if it is finite and symmetric.
fn evidence(cue: &dyn FittedCue, site: &[Tracklet]) -> Result<Vec<f32>> {
    let of_pair = |[a, b]: [usize; 2]| {
        let (there, back) = (cue.log_odds(&site[a], &site[b])?, cue.log_odds(&site[b], &site[a])?);
        ensure(there.is_finite(), || format!("the evidence of {a} and {b} is not finite"))?;
        ensure((there - back).abs() <= 1e-4 * there.abs().max(1.0), || {
            format!("the evidence of {a} and {b} is {there}, but {back} in the other order")
        })?;
        Ok(there)
    };
    all_pairs(site.len()).map(of_pair).collect()
}

fn all_pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| [a, b]))
}

fn ensure(condition: bool, problem: impl FnOnce() -> String) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::input(problem())) }
}

fn sites() -> Vec<(&'static str, Vec<Tracklet>)> {
    let walks = walks();
    let each = |change: &dyn Fn(&Tracklet) -> Tracklet| Vec::from_iter(walks.iter().map(change));
    let boxes = |change: &dyn Fn(Sighting) -> Sighting| {
        each(&|own| {
            own.clone().with_sightings(own.sightings().iter().map(|&s| change(s)).collect())
        })
    };
    let untimed = |own: &Tracklet| own.clone().with_sightings(Vec::new());
    let no_size = BoundingBox::new(0.0, 0.0, 0.0, 0.0);
    vec![
        ("boxes and codes", walks.clone()),
        ("in reverse order", walks.iter().rev().cloned().collect()),
        ("no codes", each(&|own| own.clone().with_code(Vec::new(), 0.0))),
        ("no boxes", each(&|own| untimed(own).with_span(own.span()))),
        ("no times", each(&untimed)),
        ("only tracks", each(&|own| Tracklet::new("", own.track()).with_place(own.place()))),
        ("codes of zeros", each(&|own| own.clone().with_code(vec![0.0; 4], 1.0))),
        ("one box each", each(&|own| own.clone().with_sightings(own.sightings()[..1].to_vec()))),
        ("no feet", boxes(&|own| own.with_feet(false))),
        ("boxes of no size", boxes(&|own| Sighting::new(own.time(), no_size))),
        ("all at one moment", boxes(&|own| Sighting::new(Time::from_micros(0), own.bounds()))),
        ("one tracklet", walks[..1].to_vec()),
        ("no tracklets", Vec::new()),
    ]
}

/// Each person's 16 seconds on each camera, as one track in pieces of a second.
fn walks() -> Vec<Tracklet> {
    let piece = |track: usize, place: usize| {
        let (person, is_door) = (track / 2, track.is_multiple_of(2));
        let own = person as f32;
        let sighting = |frame: usize| {
            let frame = 15 * person + 5 * place + frame;
            let seconds = frame as f32 / 5.0;
            let x = 220.0 * ((0.3 + 0.03 * own) * seconds + 2.4 * own).sin();
            let y = 140.0 * ((0.6 - 0.04 * own) * seconds + 1.1 * own).cos();
            let [x, y] = if is_door { [x, y] } else { [0.3 * y - x, 0.2 * x - y] };
            let bounds = BoundingBox::new(400.0 + x, 250.0 + y, 40.0, 100.0);
            Sighting::new(Time::from_micros(200_000 * frame as i64), bounds)
        };
        let code = |at: usize| (1.7 * own * (at + 1) as f32 + 0.02 * place as f32).sin();
        Tracklet::new(if is_door { "door" } else { "hall" }, track)
            .with_place(place)
            .with_sightings((0..5).map(sighting).collect())
            .with_code((0..4).map(code).collect(), 1.0)
    };
    (0..16).flat_map(|track| (0..16).map(move |place| piece(track, place))).collect()
}

//! How long an operator waits for each screen and each change, on a synthetic site of 10,000 people
//! with 100,000 visits: as a folder, and as a SQLite gallery.
//!
//! `cargo bench -p reid-workspace --bench desk`. Each round makes every change, and opens a screen
//! after each, so that no screen finds its data at hand.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use reid::data::{Scene, results::write_visits, write_csv, write_png};
use reid::link::update_folder;
use reid::saved::SavedResult;
use reid::track::review::{Leg, Proposal, Tie};
use reid::{Batch, Gallery, Item, Model, Result, Span, Time, Visit};
use reid_desk::{Change, Desk, Order, PeopleFilter, Period};

const PEOPLE: usize = 10_000;
const VISITS_EACH: usize = 10;
const CAMERAS: usize = 12;
const DIM: usize = 128;
const ROUNDS: usize = 5;

/// The seconds that each thing took, each time.
#[derive(Default)]
struct Waits(BTreeMap<&'static str, Vec<f64>>);

impl Waits {
    fn time<T>(&mut self, what: &'static str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (start, outcome) = (Instant::now(), work()?);
        self.0.entry(what).or_default().push(start.elapsed().as_secs_f64());
        Ok(outcome)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (folder, legs) = (tempfile::tempdir()?, Vec::from_iter((0..PEOPLE * VISITS_EACH).map(leg)));
    let gallery = folder.path().join("site.reid");
    write_folder(folder.path(), &legs)?;
    write_gallery(&gallery, &legs)?;
    let [mut in_folder, mut in_gallery] = [operate(folder.path())?, operate(&gallery)?];
    println!(
        "| Milliseconds | Folder, median | Longest | Gallery, median | Longest |\n|{}",
        " --- |".repeat(5)
    );
    for (what, of_folder) in &mut in_folder.0 {
        let cells = [of_folder, in_gallery.0.entry(what).or_default()].map(|waits| {
            waits.sort_by(f64::total_cmp);
            format!("{:.0} | {:.0}", 1e3 * waits[waits.len() / 2], 1e3 * waits[waits.len() - 1])
        });
        println!("| {what} | {} |", cells.join(" | "));
    }
    Ok(())
}

/// From 0 up to 1, and the same for the same `seed`.
fn chance(seed: usize) -> f64 {
    let mixed = (seed as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 11) as f64 / (1_u64 << 53) as f64
}

/// Somebody arrives every minute for a week, and goes from camera to camera.
fn leg(number: usize) -> Leg {
    let (person, step) = (number / VISITS_EACH, number % VISITS_EACH);
    let start = Time::default().shifted(1.77e9 + 60.0 * person as f64 + 40.0 * step as f64);
    let span = Span::between(start, start.shifted(5.0 + (25.0 * chance(number)).round()));
    let camera = format!("camera {}", (person + step * step) % CAMERAS);
    Leg::of_visit(person + 1, &camera, &number.to_string(), Some(span))
}

/// Each visit is linked to its person's last, and each person has five near misses.
fn write_folder(folder: &Path, legs: &[Leg]) -> Result<()> {
    let linked = (0..legs.len()).filter(|at| at % VISITS_EACH > 0);
    let links = linked.map(|at| Tie::new([at - 1, at], 0.5 + 12.0 * chance(at + 1) as f32));
    let missed = (3 * VISITS_EACH..legs.len())
        .step_by(2)
        .map(|at| [at, at - VISITS_EACH * (2 + at % 4 / 2)]);
    let misses = missed.map(|pair| Tie::new(pair, -0.5 - 12.0 * chance(pair[0] + 2) as f32));
    write_png(folder.join("crop.png"), &Scene::new().draw(0, 0, 0)?)?;
    let rows =
        legs.iter().map(|leg| ["crop.png", leg.camera(), leg.track(), "1"].map(str::to_owned));
    write_csv(
        &folder.join("people.csv"),
        [["path", "camera", "track", "person"].map(str::to_owned)].into_iter().chain(rows),
    )?;
    write_visits(&folder.join("visits.csv"), [(["1", "camera 0", "0"].map(str::to_owned), None)])?;
    SavedResult::create(folder, Proposal::new(legs.to_vec(), links.chain(misses).collect()))?;
    update_folder(folder)
}

/// One code for each visit, and no crops.
fn write_gallery(path: &Path, legs: &[Leg]) -> Result<()> {
    let code = |at: usize| {
        (0..DIM).map(move |axis| {
            (chance(at / VISITS_EACH * DIM + axis) + 0.3 * chance(at * DIM + axis)) as f32
        })
    };
    let (codes, mut batch) = (Vec::from_iter((0..legs.len()).flat_map(code)), Batch::new());
    for (leg, code) in legs.iter().zip(codes.chunks(DIM)) {
        let Some((person, span)) = leg.person().map(|own| own.to_string()).zip(leg.span()) else {
            continue;
        };
        let item = Item::new(leg.track())
            .with_person(&person)
            .with_camera(leg.camera())
            .with_track(leg.track());
        let visit = Visit::new(person, leg.camera(), leg.track(), span.start(), span.end());
        batch = batch.add(item.with_time(span.middle()), code).add_visit(visit);
    }
    Gallery::create(path, Model::for_embeddings("synthetic", DIM)?)?.write(batch).map(drop)
}

fn operate(site: &Path) -> Result<Waits> {
    let mut waits = Waits::default();
    let desk = waits.time("Starting, once", || Desk::open(site))?;
    for round in 0..ROUNDS {
        let journey = |place: usize| desk.journey(&(1000 * place + 100 * round + 50).to_string());
        let question = waits.time("Screen: review", || desk.review(&[]))?.question;
        let visits =
            question.expect("there are thousands of doubts").sides.map(|side| side.visit.id);
        let answer =
            if round % 2 == 0 { Change::Same { visits } } else { Change::Different { visits } };
        waits.time("Change: an answer, with the next question", || {
            desk.change(&answer).and_then(|_| desk.review(&[]))
        })?;
        waits.time("Screen: overview", || {
            desk.summary().and_then(|_| desk.counts(&Period::default())).map(|own| own.to_json())
        })?;

        let name = Change::Name { person: journey(1)?.person.key, name: format!("guest {round}") };
        waits.time("Change: name", || desk.change(&name))?;
        let filter = PeopleFilter {
            camera: Some("camera 3".into()),
            order: Order::Longest,
            offset: 3000,
            ..PeopleFilter::default()
        };
        waits.time("Screen: people, with 60 pictures", || {
            Ok(Vec::from_iter(
                desk.people(&filter)?.people.iter().map(|own| desk.picture(&own.key)),
            ))
        })?;

        let merge = Change::Merge { person: journey(2)?.person.key, other: journey(3)?.person.key };
        waits.time("Change: merge", || desk.change(&merge))?;
        let key = waits
            .time("Screen: a person", || {
                journey(4).and_then(|own| desk.playback(&own.visits[5].id))
            })?
            .visit
            .id;
        waits.time("Change: a visit off", || desk.change(&Change::Detach { visit: key }))?;
        waits.time("Screen: cameras", || desk.cameras())?;
        waits.time("Change: undo", || desk.undo(None))?;
        waits.time("Until the folder's files follow", || desk.flush())?;
    }
    Ok(waits)
}

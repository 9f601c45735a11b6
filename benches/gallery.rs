//! Adding, opening and searching synthetic codes of 128 numbers, on one thread.
//!
//! `cargo bench -p reid-workspace --bench gallery` runs memory and SQLite at 100,000 and 1,000,000
//! codes. With `-- STORE CODES` it runs one case; `postgres` needs `REID_POSTGRES_URL`, and leaves a
//! gallery named `bench_*` there.

use std::error::Error;
use std::process::Command;
use std::time::{Instant, UNIX_EPOCH};
use std::{env, fs};

use reid::{Gallery, Item, Matrix, Model, Search};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const DIM: usize = 128;
const VIEWS_PER_PERSON: usize = 10;
const CODES_PER_WRITE: usize = 2_000;
const QUERIES: usize = 100;
const HITS: usize = 10;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1).filter(|word| word != "--bench"));
    if let [store, codes] = arguments.as_slice() {
        rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
        return run(store, codes.parse()?);
    }
    // A process for each case, so that each has its own peak memory.
    for store in ["memory", "sqlite"] {
        for codes in ["100000", "1000000"] {
            if !Command::new(env::current_exe()?).args([store, codes]).status()?.success() {
                return Err(format!("{store} failed at {codes} codes").into());
            }
        }
    }
    Ok(())
}

fn run(store: &str, codes: usize) -> Result<()> {
    println!("{store}, {codes} codes");
    let folder = tempfile::tempdir()?;
    let location = match store {
        "memory" => None,
        "sqlite" => Some(folder.path().join("bench.reid").display().to_string()),
        "postgres" => {
            let server = env::var("REID_POSTGRES_URL").map_err(|_| "set REID_POSTGRES_URL")?;
            let joint = if server.contains('?') { '&' } else { '?' };
            Some(format!("{server}{joint}gallery=bench_{}", UNIX_EPOCH.elapsed()?.as_millis()))
        }
        _ => return Err("the stores are memory, sqlite and postgres".into()),
    };
    let model = Model::for_embeddings("bench", DIM)?;
    let mut gallery = match &location {
        Some(location) => Gallery::create(location, model)?,
        None => Gallery::in_memory(model)?,
    };
    println!("  add                  {:9.0} ms", fill(&gallery, codes)?);

    let people = codes / VIEWS_PER_PERSON;
    let queries =
        Matrix::from_fn(QUERIES, DIM, |q, at| number(q * people / QUERIES, codes + q, at));
    if let Some(location) = &location {
        drop(gallery);
        let start = Instant::now();
        gallery = Gallery::open(location)?;
        gallery.search(queries.row(0), HITS)?;
        println!("  open, first search   {:9.0} ms", milliseconds(start));
    }
    let one = median(21, |query| gallery.search(queries.row(query), HITS))?;
    println!("  top 10 of 1 query    {one:9.1} ms");
    if store == "postgres" {
        return walk(&gallery, &queries);
    }
    let all = median(5, |_| gallery.search_all(queries.iter(), HITS))?;
    println!("  top 10 of {QUERIES}        {all:9.1} ms");
    if let Some(peak) = peak_bytes() {
        let ratio = peak / (codes * DIM * size_of::<f32>()) as f64;
        println!("  peak memory          {:9.0} MB, {ratio:.2} times the codes", peak / 1e6);
    }
    Ok(())
}

/// The milliseconds spent in the gallery, without those spent making the codes.
fn fill(gallery: &Gallery, codes: usize) -> Result<f64> {
    let mut spent = 0.0;
    for first in (0..codes).step_by(CODES_PER_WRITE) {
        let person = |row: usize| (first + row) / VIEWS_PER_PERSON;
        let rows = CODES_PER_WRITE.min(codes - first);
        let batch = Matrix::from_fn(rows, DIM, |row, at| number(person(row), first + row, at));
        let item =
            |row: usize| Item::new((first + row).to_string()).with_person(person(row).to_string());
        let start = Instant::now();
        gallery.add_codes(gallery.model().fingerprint(), (0..rows).map(item), &batch)?;
        spent += milliseconds(start);
    }
    Ok(spent)
}

fn walk(gallery: &Gallery, queries: &Matrix) -> Result<()> {
    let exact = gallery.search_all(queries.iter(), HITS)?;
    let start = Instant::now();
    gallery.build_hnsw()?;
    println!("  build HNSW           {:9.0} ms", milliseconds(start));
    for breadth in [10, 40, 100, 400] {
        let mut found = 0;
        let latency = median(QUERIES, |query| {
            let hits =
                gallery.search(queries.row(query), Search::items(HITS).with_hnsw(breadth))?;
            found += hits.iter().filter(|hit| exact[query].contains(hit)).count();
            Ok(())
        })?;
        let recall = found as f64 / (QUERIES * HITS) as f64;
        println!("  HNSW, breadth {breadth:<6} {latency:9.1} ms, recall at 10 {recall:.3}");
    }
    Ok(())
}

/// One number of a view of a person. As in learned codes, later numbers tell people apart less,
/// so a person's own views are often not the nearest.
fn number(person: usize, view: usize, column: usize) -> f32 {
    let identity = noise(2 * (person * DIM + column)) / (1.0 + column as f32 / 8.0);
    identity + 0.25 * noise(2 * (view * DIM + column) + 1)
}

/// SplitMix64's hash of `index`, as a number from -1 to 1.
fn noise(index: usize) -> f32 {
    let mut bits = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    (bits >> 40) as f32 / (1 << 23) as f32 - 1.0
}

fn median<T>(runs: usize, mut work: impl FnMut(usize) -> reid::Result<T>) -> Result<f64> {
    let mut times = Vec::new();
    for run in 0..runs {
        let start = Instant::now();
        work(run)?;
        times.push(milliseconds(start));
    }
    times.sort_by(f64::total_cmp);
    Ok(times[runs / 2])
}

fn milliseconds(start: Instant) -> f64 {
    1e3 * start.elapsed().as_secs_f64()
}

/// Known only on Linux.
fn peak_bytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(1024.0 * peak.trim().strip_suffix(" kB")?.parse::<f64>().ok()?)
}

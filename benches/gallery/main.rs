//! Adding, opening and searching synthetic codes of 128 numbers, on one thread.
//!
//! `cargo bench -p reid-workspace --bench gallery` runs memory and SQLite at 100,000 and 1,000,000
//! codes. With `-- STORE CODES` it runs one case. `postgres` needs `REID_POSTGRES_URL` and `citus`
//! needs `REID_CITUS_URL`; each leaves a gallery named `bench_*` there. With that name in
//! `REID_BENCH_GALLERY`, they only search it again.

mod codes;
mod server;

use std::error::Error;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use reid::Gallery;

use codes::{DIM, QUERIES};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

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
        "postgres" => return server::run("REID_POSTGRES_URL", "", codes),
        "citus" => return server::run("REID_CITUS_URL", "&shards=4", codes),
        _ => return Err("the stores are memory, sqlite, postgres and citus".into()),
    };
    let model = codes::model()?;
    let mut gallery = match &location {
        Some(location) => Gallery::create(location, model)?,
        None => Gallery::in_memory(model)?,
    };
    println!("  add                  {:9.0} ms", codes::fill(&gallery, codes, 0, 1)?);

    let queries = codes::queries(codes);
    if let Some(location) = &location {
        drop(gallery);
        let start = Instant::now();
        gallery = Gallery::open(location)?;
        gallery.search(queries.row(0), HITS)?;
        println!("  open, first search   {:9.0} ms", milliseconds(start));
    }
    let one = median(21, |query| gallery.search(queries.row(query), HITS))?;
    println!("  top 10 of 1 query    {one:9.1} ms");
    let all = median(5, |_| gallery.search_all(queries.iter(), HITS))?;
    println!("  top 10 of {QUERIES}        {all:9.1} ms");
    if let Some(peak) = peak_bytes() {
        let ratio = peak / (codes * DIM * size_of::<f32>()) as f64;
        println!("  peak memory          {:9.0} MB, {ratio:.2} times the codes", peak / 1e6);
    }
    Ok(())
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

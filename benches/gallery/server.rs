//! The cases of PostgreSQL and Citus.

use std::time::{Instant, UNIX_EPOCH};
use std::{env, thread};

use reid::{Gallery, Search};

use crate::codes::{self, QUERIES};
use crate::{HITS, Result, median, milliseconds};

/// `variable` holds the server's URL.
pub(crate) fn run(variable: &str, settings: &str, codes: usize) -> Result<()> {
    let server = env::var(variable).map_err(|_| format!("set {variable}"))?;
    let url = |name: &str| {
        format!("{server}{}gallery={name}{settings}", if server.contains('?') { '&' } else { '?' })
    };
    if let Ok(name) = env::var("REID_BENCH_GALLERY") {
        return search(&Gallery::open(url(&name))?, codes);
    }
    let mut administrator = postgres::Client::connect(&server, postgres::NoTls)?;
    for writers in [4, 1] {
        let name = format!("bench_{}", UNIX_EPOCH.elapsed()?.as_millis());
        let gallery = Gallery::create(url(&name), codes::model()?)?;
        let spent = fill_together(&gallery, codes, writers)?;
        println!("  add, writers: {writers}      {spent:9.0} ms");
        if writers == 1 {
            // As autovacuum soon would, but not in the middle of the searches.
            administrator.batch_execute(&format!("VACUUM ANALYZE {name}.items"))?;
            search(&gallery, codes)?;
            println!("  left as the gallery {name}");
        } else {
            administrator.batch_execute(&format!("DROP SCHEMA {name} CASCADE"))?;
        }
    }
    Ok(())
}

/// The milliseconds of the slowest writer.
fn fill_together(gallery: &Gallery, codes: usize, writers: usize) -> Result<f64> {
    thread::scope(|scope| {
        let start = |writer| scope.spawn(move || codes::fill(gallery, codes, writer, writers));
        let mut slowest: f64 = 0.0;
        for writer in Vec::from_iter((0..writers).map(start)) {
            slowest = slowest.max(writer.join().map_err(|_| "a writer panicked")??);
        }
        Ok(slowest)
    })
}

fn search(gallery: &Gallery, codes: usize) -> Result<()> {
    let (queries, mut exact) = (codes::queries(codes), Vec::new());
    let latency = median(QUERIES, |query| {
        gallery.search(queries.row(query), HITS).map(|hits| exact.push(hits))
    })?;
    println!("  exact top 10         {latency:9.1} ms");
    let start = Instant::now();
    gallery.build_hnsw()?;
    println!("  build HNSW           {:9.0} ms", milliseconds(start));
    for breadth in [10, 40, 100, 400, 1000] {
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

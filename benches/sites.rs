//! Links the real sites of `REID_DATA/sites`, and shows how far the probabilities can be believed.
//!
//! `cargo bench -p reid-workspace --bench sites` runs all of them. After `--`, name the sites to run
//! only those. `--cues` also links without each cue in turn, which is slow. A path that ends in
//! `.onnx` joins that network to the descriptor, and needs `--features networks`.

#[path = "../tests/sites/scoring.rs"]
mod scoring;
#[path = "../tests/sites/site.rs"]
mod site;

use std::env;
use std::error::Error;
use std::time::Instant;

use reid::{Linking, Pipeline, Preset};

use scoring::{found_people, idf1};
use site::RealSite;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SITES: [&str; 6] = ["terrace", "terrace-apart", "pets09", "stadtmitte", "mall", "grid"];
const CUES: [&str; 6] = ["tracker", "motion", "side by side", "floor", "travel", "looks"];
const BIN_EDGES: [f32; 8] = [0.0, 0.2, 0.5, 0.7, 0.85, 0.95, 0.99, 1.0];

fn main() -> Result<()> {
    let (mut pipeline, mut names, mut drops_cues) =
        (Pipeline::preset(Preset::default()), Vec::new(), false);
    for word in env::args().skip(1) {
        match word.as_str() {
            "--bench" => {}
            "--cues" => drops_cues = true,
            path if path.ends_with(".onnx") => pipeline = with_network(pipeline, path)?,
            _ => names.push(word),
        }
    }
    if names.is_empty() {
        names = SITES.map(str::to_owned).into();
    }
    let linking = Linking::learning(pipeline);

    let (mut verdicts, mut without_cues) = (Vec::new(), Vec::new());
    header("Site | Not linked | Linked | People found | Count | Range | Seconds");
    for name in &names {
        let start = Instant::now();
        let site = RealSite::open(name)?;
        let links = site.link(&linking)?;
        let seconds = start.elapsed().as_secs_f64();
        let (unlinked, linked) = (site.idf1_unlinked(), idf1(&site.truth, links.people()));
        let (found, count) = (found_people(&site.truth, links.people()), links.person_count());
        let (least, most) = links.count_range().ok_or("the count has no range")?.into_inner();
        println!(
            "| {name} | {unlinked:.1} | {linked:.1} | {found} | {count} | {least} to {most} | {seconds:.1} |"
        );
        verdicts.extend(site.verdicts(&links));
        if drops_cues {
            let mut row = format!("| {name} | {linked:.1} |");
            for cue in CUES {
                let links = site.link(&linking.clone().without_cue(cue))?;
                row += &format!(" {:.1} |", idf1(&site.truth, links.people()));
            }
            without_cues.push(row);
        }
    }
    if drops_cues {
        header(&format!("Site | All cues | No {}", CUES.join(" | No ")));
        println!("{}", without_cues.join("\n"));
    }
    print_reliability(&verdicts);
    Ok(())
}

#[cfg(feature = "networks")]
fn with_network(pipeline: Pipeline, path: &str) -> Result<Pipeline> {
    Ok(pipeline.with_network(reid::Network::open(path)?))
}

#[cfg(not(feature = "networks"))]
fn with_network(_: Pipeline, path: &str) -> Result<Pipeline> {
    Err(format!("{path} needs `--features networks`").into())
}

fn header(columns: &str) {
    println!("\n| {columns} |\n|{}", " --- |".repeat(columns.split('|').count()));
}

fn print_reliability(verdicts: &[(f32, bool)]) {
    header("Probability | Links and near misses | One person");
    for &[from, to] in BIN_EDGES.array_windows() {
        let bin = verdicts.iter().filter(|own| from <= own.0 && (own.0 < to || to == 1.0));
        let (count, right) = (bin.clone().count(), bin.filter(|own| own.1).count());
        let share = match count {
            0 => String::new(),
            _ => format!("{:.0}%", 100.0 * right as f64 / count as f64),
        };
        println!("| {from} to {to} | {count} | {share} |");
    }
}

//! Links a working day: eight hours of four cameras as busy as `REID_DATA/sites/terrace`.
//!
//! `cargo bench -p reid-workspace --bench day` does what `reid link site.csv -o FOLDER` does, on a site
//! file that repeats terrace's two recordings. Each video is therefore decoded only once, while all
//! else is done for every repeat. After `--`, a number sets the minutes. It needs Linux and ffmpeg.

#[path = "../tests/sites/scoring.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod scoring;

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, io};

use reid::data::SiteFile;
use reid::link::{Footage, Origin, Output, Tracking};
use reid::{Context, Event, Linking, Links};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const RECORDING_SECONDS: usize = 120;

/// One row in so many is scored.
const SCORED_STEP: usize = 23;

fn main() -> Result<()> {
    let minutes = env::args().skip(1).find(|word| word != "--bench");
    let minutes: usize = minutes.map_or(Ok(8 * 60), |own| own.parse())?;
    let data = env::var_os("REID_DATA").ok_or("set REID_DATA")?;
    let (terrace, scratch) = (PathBuf::from(data).join("sites/terrace"), tempfile::tempdir()?);
    let (list, folder) = (scratch.path().join("site.csv"), scratch.path().join("people"));
    fs::write(&list, site_file(&terrace.canonicalize()?, 60 * minutes)?)?;

    println!("| At the start of | Processor seconds | Peak memory, MB |\n| --- | --- | --- |");
    let last = Mutex::new(String::new());
    let cx = Context::new().with_observer(move |event| match (event, last.lock()) {
        (Event::Progress { stage, .. }, Ok(mut last)) if *last != *stage => {
            *last = stage.to_string();
            show(stage);
        }
        (Event::Warning(text), _) => eprintln!("warning: {text}"),
        _ => {}
    });
    let tracking = Tracking::new().with_folder(&folder).with_context(cx.clone());
    let recordings = tracking.run(&SiteFile::list(&list)?)?;
    show("cutting");
    let footage = Footage::new(recordings)?;
    show("fitting cues");
    let links = Linking::default().with_context(cx).link_footage(&footage)?;
    show("writing");
    Output::new(&folder, Origin::Footage(&footage), true).write(&links)?;
    show("the end");

    let [rows, crops] = [links.people().len(), footage.crops().len()];
    println!("\n{minutes} minutes of four cameras: {rows} rows, {crops} crops described");
    println!("Disk: {} MB", bytes_in(&folder)? / 1_000_000);
    let (tracks, people, range) = (links.track_count(), links.person_count(), links.count_range());
    println!(
        "{tracks} tracks are {people} people ({range:?}), IDF1 {:.1}",
        idf1(&terrace, &links)?
    );
    Ok(())
}

/// Its rows are terrace's, again and again. The third and fourth camera repeat the first two.
fn site_file(terrace: &Path, seconds: usize) -> Result<String> {
    let mut text = String::from("camera,tracks,frames,fps,start\n");
    for start in (0..seconds).step_by(RECORDING_SECONDS) {
        for camera in 0..4 {
            let path = terrace.join(format!("c{}", camera % 2));
            let path = path.display();
            writeln!(text, "c{camera},\"{path}.txt\",\"{path}.mp4\",25,{start}")?;
        }
    }
    Ok(text)
}

fn idf1(terrace: &Path, links: &Links) -> Result<f64> {
    let text = fs::read_to_string(terrace.join("truth.csv"))?;
    let truth = text.lines().skip(1).map(|line| line.rsplit(',').next()?.parse().ok());
    let truth = Vec::from_iter(truth);
    let rows = (0..links.people().len()).step_by(SCORED_STEP);
    let (truth, given): (Vec<_>, Vec<_>) =
        rows.map(|row| (truth[row % truth.len()], links.people()[row])).unzip();
    Ok(scoring::idf1(&truth, &given))
}

fn show(stage: &str) {
    match usage() {
        Some([seconds, megabytes]) => println!("| {stage} | {seconds:.0} | {megabytes:.0} |"),
        None => println!("| {stage} | | |"),
    }
}

/// The processor seconds so far, ffmpeg's included, and the most megabytes that were in memory.
fn usage() -> Option<[f64; 2]> {
    let [stat, status] =
        ["stat", "status"].map(|own| fs::read_to_string(format!("/proc/self/{own}")));
    let (stat, status) = (stat.ok()?, status.ok()?);
    let ticks = stat.rsplit(") ").next()?.split(' ').skip(11).take(4);
    let ticks: f64 = ticks.map(|own| own.parse::<f64>().ok()).sum::<Option<_>>()?;
    let peak = status.lines().find_map(|own| own.strip_prefix("VmHWM:")?.split_whitespace().next());
    Some([ticks / 100.0, peak?.parse::<f64>().ok()? * 1.024e-3])
}

fn bytes_in(path: &Path) -> io::Result<u64> {
    match path.is_dir() {
        true => fs::read_dir(path)?.map(|entry| bytes_in(&entry?.path())).sum(),
        false => Ok(path.metadata()?.len()),
    }
}

//! How the cost of training and linking grows, on generated people. It needs Linux.
//!
//! `cargo bench -p reid-workspace --bench scale` runs all cases, and `-- JOB SIZE` one.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use reid::counts::{Counting, Visits, Zone};
use reid::data::{Scene, Site};
use reid::metric::BandedXqda;
use reid::{BoundingBox, Detection, Image, Labels, Linker, Linking, Matrix, Pipeline, Preset};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CASES: [(&str, &[usize]); 6] = [
    ("train", &[300, 1_000, 2_400, 2_600, 10_000, 13_000, 100_000]),
    ("learn", &[5_000, 50_000]),
    ("link", &[10_000, 100_000]),
    ("live", &[60]),
    ("days", &[2, 7]),
    ("count", &[100_000]),
];

const DIM: usize = 64;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1).filter(|word| word != "--bench"));
    let [job, size] = &arguments[..] else {
        // A process for each case, so that each has its own peak memory.
        for (job, size) in
            CASES.iter().flat_map(|(job, sizes)| sizes.iter().map(move |size| (job, size)))
        {
            if !Command::new(env::current_exe()?)
                .args([job, &*size.to_string()])
                .status()?
                .success()
            {
                return Err(format!("{job} failed at {size}").into());
            }
        }
        return Ok(());
    };
    let size = size.parse()?;
    let (what, seconds) = match job.as_str() {
        "train" => ("images, `balanced` with labels", train(size)?),
        "learn" => ("tracks of embeddings, without labels", learn(size, false)?),
        "link" => ("tracks of embeddings, with learning", learn(size, true)?),
        "live" => ("seconds of 8 cameras, 10 frames a second, 10 people each", live(size)?),
        "days" => ("days of a visitor a minute", days(size)?),
        "count" => ("visits, ten of each person, ten times", count(size)?),
        _ => return Err("the jobs are train, learn, link, live, days and count".into()),
    };
    let status = fs::read_to_string("/proc/self/status")?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    let megabytes = peak.ok_or("no peak memory")?.parse::<f64>()? * 1.024e-3;
    println!("{job} {size} {what}: {seconds:.1} processor seconds, {megabytes:.0} MB");
    Ok(())
}

fn processor_seconds<T>(work: impl FnOnce() -> reid::Result<T>) -> Result<f64> {
    let now = || -> Result<f64> {
        let stat = fs::read_to_string("/proc/self/stat")?;
        let ticks = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(2);
        Ok(ticks.map(str::parse::<f64>).sum::<std::result::Result<f64, _>>()? / 100.0)
    };
    let start = now()?;
    work()?;
    Ok(now()? - start)
}

/// A day in ten cameras, each with a zone. A visit is a walk of ten seconds through it.
fn count(visit_count: usize) -> Result<f64> {
    let mut visits = Visits::new();
    for visit in 0..visit_count {
        let (person, camera) = (visit / 10, visit * 7 % 10);
        let start = reid::Time::from_seconds((person * 7919 % 86_400 + visit % 10 * 30) as f64)?;
        let feet = (0..40_u8).map(|at| (start.shifted(f64::from(at) / 4.0), [f32::from(at), 9.0]));
        visits.add_path(&person.to_string(), &camera.to_string(), feet);
    }
    let corners = vec![[10.0, 0.0], [30.0, 0.0], [30.0, 20.0], [10.0, 20.0]];
    let zones = visits.cameras().map(|camera| Zone::new(camera, camera, corners.clone()));
    let counting = Counting::new().with_zones(zones.collect::<reid::Result<_>>()?);
    processor_seconds(|| (0..10).try_for_each(|_| counting.count(&visits).map(drop)))
}

/// The time includes drawing the people.
fn train(images: usize) -> Result<f64> {
    let people = Scene::new().with_people(images / 4).with_cameras(2).with_shots(2).dataset()?;
    processor_seconds(|| Pipeline::preset(Preset::Balanced).train(&people))
}

fn noise(key: impl Hash) -> f32 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    (hasher.finish().to_le_bytes().map(f32::from).iter().sum::<f32>() - 1020.0) / 209.0
}

fn embedding(person: impl Hash, view: impl Hash) -> impl Iterator<Item = f32> {
    (0..DIM).map(move |column| noise((&person, column)) + 0.7 * noise((&person, &view, column)))
}

/// A visitor of six cameras leaves 2.6 tracks on average.
fn tracks(count: usize) -> Result<(Matrix, Labels)> {
    let site = Site::new().with_people(count * 10 / 26).with_cameras(6).with_frames(1);
    let truth = site.dataset()?;
    let rows =
        truth.labels().as_slice().iter().flat_map(|own| embedding(own.person(), own.camera()));
    Ok((Matrix::new(rows.collect(), DIM)?, site.unlabeled()?.labels().clone()))
}

fn learn(count: usize, links: bool) -> Result<f64> {
    let ((rows, labels), pipeline) = (tracks(count)?, Pipeline::for_embeddings(BandedXqda::new()));
    match links {
        true => processor_seconds(|| Linking::learning(pipeline).link_embeddings(&rows, &labels)),
        false => processor_seconds(|| pipeline.train_embeddings(&rows, &labels)),
    }
}

/// Everybody stays in view for ten seconds. It runs in real time, and also prints how long frames take.
fn live(seconds: usize) -> Result<f64> {
    let model =
        Pipeline::preset(Preset::Balanced).train(&Site::new().with_cameras(8).unlabeled()?)?;
    let (mut linker, mut frames) = (Linker::new(model), Vec::new());
    let people = (0..seconds + 80).map(|person| Scene::new().draw(person, 0, 0));
    let people = people.collect::<reid::Result<Vec<_>>>()?;
    for ten in people.windows(10) {
        frames.push(Image::from_fn(480, 128, |x, y| {
            ten[x / 48].rgb().as_chunks().0[48 * y + x % 48]
        })?);
    }
    let (start, mut times) = (Instant::now(), Vec::new());
    let spent = processor_seconds(|| {
        for (step, camera) in
            (0..10 * seconds).flat_map(|step| (0..8).map(move |camera| (step, camera)))
        {
            let first = step / 10 + 10 * camera;
            let detection = |at: usize| {
                Detection::new(
                    (first + at) as u64,
                    BoundingBox::new(48.0 * at as f32, 0.0, 48.0, 128.0),
                )
            };
            let (name, detections) =
                (Scene::camera_name(camera), Vec::from_iter((0..10).map(detection)));
            thread::sleep(Duration::from_millis(100 * step as u64).saturating_sub(start.elapsed()));
            let arrival = Instant::now();
            linker.update(&name, step as f64 / 10.0, frames[first].view(), &detections)?;
            times.push(arrival.elapsed());
        }
        Ok(())
    });
    times.sort_unstable();
    let [median, high, most] =
        [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    println!("a frame takes {median:.1?}; 99% take up to {high:.1?}, and the slowest {most:.1?}");
    spent
}

/// Each visitor passes two cameras.
fn days(days: usize) -> Result<f64> {
    let mut linker = Linker::new(reid::Model::for_embeddings("generated", DIM)?);
    processor_seconds(|| {
        for (visitor, (camera, delay)) in
            (0..days as u64 * 1440).flat_map(|at| [(at, ("door", 0.0)), (at, ("hall", 30.0))])
        {
            let looks = Vec::from_iter(embedding(visitor, camera));
            linker.update_with(camera, 60.0 * visitor as f64 + delay, [(visitor, &looks)])?;
        }
        Ok(())
    })
}

//! Our side of the comparison that `compare.py` drives.
//!
//! `peers FOLDER JOB [ARGUMENT]` reads the job's input from the `.npy` files in the folder, and
//! prints its widest vector instructions once it is ready. For each line on stdin it runs the job
//! and prints the seconds. An `answer` line also writes the result to `answer.npy`.

mod jobs;

use std::error::Error;
use std::io;
use std::path::PathBuf;
use std::time::Instant;

use reid::data::{read_npy, write_npy};
use reid::{Matrix, Result};

type Outcome = std::result::Result<(), Box<dyn Error>>;

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|one| one != "--bench").collect();
    let [folder, job, rest @ ..] = &arguments[..] else {
        println!("Run `python3 benches/peers/compare.py`, which drives this program.");
        return Ok(());
    };
    let (session, argument) = (Session { folder: folder.into() }, rest.first().map(String::as_str));
    match (job.as_str(), argument) {
        ("crops", data) => jobs::crops(&session, data),
        ("extract", Some(descriptor)) => jobs::extract(&session, descriptor),
        #[cfg(feature = "networks")]
        ("embed", Some(network)) => jobs::embed(&session, network, rest.get(1)),
        #[cfg(feature = "networks")]
        ("detect", Some(detector)) => jobs::detect(&session, detector, rest.get(1)),
        ("forstner", None) => jobs::forstner(&session),
        ("fit", Some(learner)) => jobs::fit(&session, learner),
        ("search", None) => jobs::search(&session),
        ("score", None) => jobs::score(&session),
        ("rerank", None) => jobs::rerank(&session),
        ("all-pairs", None) => jobs::all_pairs(&session),
        _ => Err(format!("there is no job `{}`", arguments[1..].join(" ")).into()),
    }
}

/// The exchange with `compare.py`.
struct Session {
    folder: PathBuf,
}

impl Session {
    fn input(&self, name: &str) -> Result<Matrix> {
        read_npy(self.folder.join(name).with_extension("npy"))
    }

    /// Times `job` on demand. `answer` puts its result in the form that is checked, untimed.
    fn serve<T>(
        &self,
        job: impl Fn() -> Result<T>,
        answer: impl Fn(T) -> Result<Matrix>,
    ) -> Outcome {
        println!("{}", instructions());
        for request in io::stdin().lines() {
            let start = Instant::now();
            let result = std::hint::black_box(job()?);
            let seconds = start.elapsed().as_secs_f64();
            if request? == "answer" {
                write_npy(self.folder.join("answer.npy"), &answer(result)?)?;
            }
            println!("{seconds}");
        }
        Ok(())
    }
}

fn instructions() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512f") {
        return "AVX-512";
    } else if is_x86_feature_detected!("avx2") {
        return "AVX2";
    }
    std::env::consts::ARCH
}

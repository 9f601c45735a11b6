//! Any set of frames, as an expression of bounded length for ffmpeg's `select` filter.

/// This keeps the command line short enough for every system.
const MOST_RUNS: usize = 400;

/// Every `step`th frame from `first`, until the next run begins or `last` is passed.
#[derive(Debug, Clone, Copy)]
struct Run {
    first: u64,
    last: u64,
    step: u64,
}

/// The frames that ffmpeg is to pipe: the wanted ones, and more if those are too irregular.
#[derive(Debug)]
pub(super) struct Selection {
    runs: Vec<Run>,
}

impl Selection {
    /// `wanted` rises, and is not empty.
    pub(super) fn covering(wanted: &[u64]) -> Self {
        let mut runs: Vec<Run> = Vec::new();
        for &frame in wanted {
            match runs.last_mut() {
                Some(run) if run.first == run.last || frame - run.last == run.step => {
                    (run.step, run.last) = (frame - run.last, frame);
                }
                _ => runs.push(Run { first: frame, last: frame, step: 1 }),
            }
        }
        if runs.len() > MOST_RUNS {
            let cover = |frames: &[u64]| Run {
                first: frames[0],
                last: frames[frames.len() - 1],
                step: frames.iter().fold(0, |step, frame| gcd(step, frame - frames[0])).max(1),
            };
            runs = wanted.chunks(wanted.len().div_ceil(MOST_RUNS)).map(cover).collect();
        }
        Self { runs }
    }

    pub(super) fn frames(&self) -> impl Iterator<Item = u64> {
        self.runs.iter().flat_map(|run| (run.first..=run.last).step_by(run.step as usize))
    }

    /// For a filter whose `n` is 0 at the frame `origin`.
    pub(super) fn expression(&self, origin: u64) -> String {
        search(&self.runs, origin)
    }
}

/// A binary search, since ffmpeg evaluates it for every frame and limits its depth.
fn search(runs: &[Run], origin: u64) -> String {
    if let [Run { first, last, step }] = *runs {
        let (first, last) = (first - origin, last - origin);
        return format!("between(n,{first},{last})*not(mod(n-{first},{step}))");
    }
    let (early, late) = runs.split_at(runs.len() / 2);
    let split = late[0].first - origin;
    format!("if(lt(n,{split}),{},{})", search(early, origin), search(late, origin))
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

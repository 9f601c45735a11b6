//! Market-1501's names, and the times and tracks that follow from them.

use std::collections::{BTreeMap, HashMap};

use reid_core::{Label, Role};

const FRAMES_PER_SECOND: f64 = 25.0;

/// After more frames than this without a person, a camera's next image of them starts a new track.
const LONGEST_GAP: u64 = 150;

const DISTRACTOR: &str = "0000";

/// What a name such as `0002_c1s1_000451_03` says.
pub(super) struct Name<'a> {
    person: &'a str,
    camera: &'a str,
    sequence: u32,
    frame: u32,
    role: Role,
}

impl<'a> Name<'a> {
    pub(super) fn parse(stem: &'a str, role: Role) -> Option<Self> {
        let [person, view, frame, ..] = stem.split('_').collect::<Vec<_>>()[..] else {
            return None;
        };
        let (camera, sequence) = view.split_once('s')?;
        person.parse::<i64>().ok().and(camera.strip_prefix('c')?.parse::<u32>().ok())?;
        Some(Self {
            person,
            camera,
            sequence: sequence.parse().ok()?,
            frame: frame.parse().ok()?,
            role,
        })
    }
}

/// The label of each name. Junk must be among them, as it shows how long the sequences are.
pub(super) fn labels(names: &[&Name<'_>]) -> Vec<Label> {
    let frames = frames_since_start(names);
    let owner = |at: usize| (names[at].role as u8, names[at].person, names[at].camera);
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_key(|&at| (owner(at), frames[at]));
    let continues = |&a: &usize, &b: &usize| {
        owner(a) == owner(b)
            && frames[b] - frames[a] <= LONGEST_GAP
            && names[a].person != DISTRACTOR
    };
    let mut tracks: Vec<_> = order.chunk_by(continues).collect();
    // Numbered by time, so that a track's name says nothing of its person.
    tracks.sort_by_key(|track| (frames[track[0]], names[track[0]].camera));

    let mut labels = vec![Label::unnamed(); names.len()];
    for (number, track) in tracks.into_iter().enumerate() {
        for &at in track {
            labels[at] = Label::new(names[at].person)
                .with_camera(names[at].camera)
                .with_track(number.to_string())
                .with_time(frames[at] as f64 / FRAMES_PER_SECOND)
                .with_role(names[at].role);
        }
    }
    labels
}

/// Each image's frame number, counted on through its camera's earlier sequences.
fn frames_since_start(names: &[&Name<'_>]) -> Vec<u64> {
    let mut lengths = BTreeMap::new();
    for name in names {
        let length = lengths.entry((name.camera, name.sequence)).or_insert(0);
        *length = name.frame.max(*length);
    }
    let (mut totals, mut starts) = (HashMap::new(), HashMap::new());
    for ((camera, sequence), length) in lengths {
        let total = totals.entry(camera).or_insert(0);
        starts.insert((camera, sequence), *total);
        *total += u64::from(length);
    }
    names.iter().map(|name| starts[&(name.camera, name.sequence)] + u64::from(name.frame)).collect()
}

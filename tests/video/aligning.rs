//! Boxes that do not lie on the people are put right or refused. The people are generated.

use std::fs;
use std::sync::LazyLock;

use reid::data::{Film, Recording, SiteFile, TrackRow};
use reid::{Context, Result};

use crate::support::{FAST, Folder};

/// A video of 300 frames of 320 × 240, and the rows that go with it.
static FILMED: LazyLock<(Vec<u8>, Vec<TrackRow>)> = LazyLock::new(|| {
    let folder = Folder::new();
    let film = Film::new().with_people(6).with_seconds(50.0).with_fps(6.0).with_rooms(&[1]);
    film.with_guard(30.0).write_videos(folder.path(""), &Context::new()).unwrap();
    let rows = SiteFile::list(folder.path("site.csv")).unwrap().recordings()[0].rows().to_vec();
    (fs::read(folder.path("cam00.mp4")).unwrap(), rows)
});

fn filmed() -> Folder {
    let folder = Folder::new();
    fs::write(folder.path("film.mp4"), &FILMED.0).unwrap();
    folder
}

type Placed = Option<(u64, [f64; 4])>;

/// Opens the rows as a tracker wrote them. `cells` are `frames`, `fps`, `stride`, `width`, `height`.
fn open(
    folder: &Folder,
    cells: &str,
    write: impl Fn(u64, [f64; 4]) -> Placed,
) -> Result<Recording> {
    let line = |row: &TrackRow| {
        let (frame, [left, top, width, height]) = write(row.frame(), row.bounds())?;
        Some(format!("{frame},{},{left},{top},{width},{height}\n", row.track()?))
    };
    fs::write(folder.path("rows.txt"), String::from_iter(FILMED.1.iter().filter_map(line)))
        .unwrap();
    let site = format!("camera,tracks,frames,fps,stride,width,height\nview,rows.txt,{cells}");
    fs::write(folder.path("site.csv"), site).unwrap();
    Ok(SiteFile::open(folder.path("site.csv"))?.recordings()[0].clone())
}

/// The rows are the film's own in the frames that were `seen`, and at its times.
#[track_caller]
fn assert_right(recording: Result<Recording>, seen: impl Fn(u64) -> bool) {
    let recording = recording.unwrap();
    let expected = Vec::from_iter(FILMED.1.iter().filter(|row| seen(row.frame())));
    assert_eq!(recording.rows().len(), expected.len());
    for (row, expected) in recording.rows().iter().zip(expected) {
        assert_eq!(row.frame(), expected.frame());
        assert!(
            row.bounding_box().overlap(expected.bounding_box()) > 0.99,
            "{row:?}, {expected:?}"
        );
    }
    assert_eq!(recording.time_of(61).seconds(), 10.0);
}

fn scaled([across, down]: [f64; 2]) -> impl Fn(u64, [f64; 4]) -> Placed {
    move |frame, [x, y, w, h]| Some((frame, [x * across, y * down, w * across, h * down]))
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn boxes_for_another_frame_size_are_scaled() {
    let folder = filmed();
    for scale in [[1.0; 2], [0.75; 2], [4.0, 3.0]] {
        assert_right(open(&folder, "film.mp4", scaled(scale)), |_| true);
    }
    assert_right(open(&folder, "film.mp4,,,1120,264", scaled([3.5, 1.1])), |_| true);
    let centres = |frame, [x, y, w, h]: [f64; 4]| Some((frame, [x + w / 2.0, y + h / 2.0, w, h]));
    assert_right(open(&folder, "film.mp4", centres), |_| true);
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn skipped_frames_are_found_or_stated() {
    let folder = filmed();
    for (cells, rest) in [("film.mp4", 1), ("film.mp4,2", 0), ("film.mp4,,3", 1)] {
        let counted =
            |frame: u64, bounds| (frame % 3 == rest).then_some((frame.div_ceil(3), bounds));
        assert_right(open(&folder, cells, counted), |frame| frame % 3 == rest);
    }
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn frames_come_as_the_tracker_saw_them() {
    let (folder, cx) = (filmed(), Context::new());
    let first = |recording: &Recording| {
        recording.frames(&cx).unwrap().next().unwrap().unwrap().image().to_image()
    };
    let upright = first(&open(&folder, "film.mp4", scaled([1.0; 2])).unwrap());
    for matrix in [[-1, 0, 0, -1], [0, 1, -1, 0]] {
        folder.turn("film.mp4", matrix, "turned.mp4");
        assert!(first(&open(&folder, "turned.mp4", scaled([1.0; 2])).unwrap()) == upright);
    }
    folder.ffmpeg(&format!(
        "-i film.mp4 -vf scale=160:240,setsar=2,transpose=cclock {FAST} lying.mp4"
    ));
    folder.turn("lying.mp4", [0, 1, -1, 0], "turned.mp4");
    let recording = open(&folder, "turned.mp4", scaled([0.5, 1.0])).unwrap();
    assert_eq!(recording.video().unwrap().size(), [160, 120]);
    let (row, own) = (recording.rows()[0].bounds(), FILMED.1[0].bounds());
    assert_eq!(row, own.map(|pixels| pixels / 2.0));
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn boxes_may_follow_a_change_of_size_or_not() {
    let folder = filmed();
    folder.ffmpeg("-i film.mp4 -frames:v 150 -c copy a.ts");
    folder.ffmpeg(&format!("-i film.mp4 -vf trim=start_frame=150,scale=160:120 {FAST} b.ts"));
    folder.join(&["a.ts", "b.ts"], "joined.ts");
    let following = |frame, bounds| scaled([if frame > 150 { 0.5 } else { 1.0 }; 2])(frame, bounds);
    assert_right(open(&folder, "joined.ts", following), |_| true);
    assert_right(open(&folder, "joined.ts", scaled([1.0; 2])), |_| true);
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn boxes_that_fit_in_no_way_are_refused() {
    let folder = filmed();
    let refusal = |write: &dyn Fn(u64, [f64; 4]) -> Placed| {
        open(&folder, "film.mp4", write).unwrap_err().to_string()
    };
    let backwards = refusal(&|frame, bounds| Some((301 - frame, bounds)));
    assert!(backwards.contains("rows.txt: the boxes do not lie on the people"), "{backwards}");
    let early = refusal(&|frame, bounds| (frame > 6).then(|| (frame - 6, bounds)));
    assert!(early.contains("ahead of the video"), "{early}");
    let long = refusal(&|frame, bounds| Some((frame + 400, bounds)));
    assert!(long.contains("shorter than its tracks: it has 300 frames"), "{long}");
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn a_dim_or_busy_picture_is_no_reason_to_refuse() {
    let folder = filmed();
    for filter in [
        "eq=contrast=0.12:saturation=0.12",
        "noise=alls=60:allf=t",
        "eq=eval=frame:brightness=sin(n)/8",
    ] {
        folder.ffmpeg(&format!("-i film.mp4 -vf {filter} {FAST} hard.mp4"));
        assert_right(open(&folder, "hard.mp4", scaled([1.0; 2])), |_| true);
    }
}

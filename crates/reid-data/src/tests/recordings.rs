//! Site files, trackers' rows and their frames.

use std::fs;
use std::process::Command;

use proptest::prelude::*;
use reid_core::ErrorKind::{InvalidInput, Io};
use reid_core::{Context, Image, Result};

use super::{Folder, assert_fails, mutations, seeded};
use crate::{SiteFile, encode_png};

const ROWS: &str =
    "3,7,10.5,-2,8,20,0.9,-1,-1,-1\n1,7,9,0,8,20,1,-1,-1,-1\n3,-1,50,30,20,20,0.5,-1,-1,-1\n";

impl Folder {
    /// With frames of 64 × 48 in `frames/`, whose red is ten times the number in their name.
    fn with_frames(numbers: impl IntoIterator<Item = u8>) -> Self {
        let folder = Self::new();
        for number in numbers {
            let frame = Image::from_fn(64, 48, |_, _| [10 * number, 0, 0]).unwrap();
            folder.write(&format!("frames/f{number}.png"), encode_png(&frame).unwrap());
        }
        folder
    }

    /// A site of one recording, whose row ends in `frames_and_fps`.
    fn site(&self, rows: impl AsRef<[u8]>, frames_and_fps: &str) -> Result<SiteFile> {
        self.write("rows.txt", rows);
        let text = format!("camera,tracks,frames,fps\ndoor,rows.txt,{frames_and_fps}");
        SiteFile::list(self.write("site.csv", text))
    }
}

/// The number in the name of each frame that is read.
fn shown(site: Result<SiteFile>) -> Result<Vec<u8>> {
    let site = site?.aligned(&Context::new())?;
    let frames = site.recordings()[0].frames(&Context::new())?;
    frames.map(|frame| Ok(frame?.image().row(0)[0] / 10)).collect()
}

fn rows_at(frames: &[u64]) -> String {
    frames.iter().map(|frame| format!("{frame},1,5,5,10,20\n")).collect()
}

#[test]
fn rows_read_alike_however_trackers_write_them() {
    let folder = Folder::with_frames(1..=3);
    let read = |text: &str| {
        let site = folder.site(text, "frames,5").unwrap();
        let rows = site.recordings()[0].rows().iter();
        Vec::from_iter(rows.map(|row| (row.frame(), row.track(), row.bounds())))
    };
    let expected = [
        (3, Some(7), [10.5, -2.0, 8.0, 20.0]),
        (1, Some(7), [9.0, 0.0, 8.0, 20.0]),
        (3, None, [50.0, 30.0, 20.0, 20.0]),
    ];
    for text in [
        ROWS,
        &ROWS.replace(',', " "),
        &ROWS.replace(',', ", ").replace('\n', ",\r\n\r\n"),
        &ROWS.replace(',', ";").replace('.', ","),
        &ROWS.replace(',', "\t").replace('.', ","),
        &format!("\u{feff}# by hand\nframe,id,bb_left,bb_top,bb_width,bb_height\n{ROWS}"),
        "2.0,7.0,1.05e+01,-2,8,20\n0.0,7.0,9,0,8,20\n2.0,-1.0,50,30,20,20",
    ] {
        assert_eq!(read(text), expected, "{text}");
    }
    for (row, words) in [
        ("1,2,3,4,5", "only 5 columns"),
        ("1,2,3,nan,5,6", "the top"),
        ("0.04,2,3,4,5,6", "the frame"),
        ("1,-2,3,4,5,6", "the track"),
        ("frame,id,x1,y1,x2,y2", "the frame"),
    ] {
        let site = folder.site(format!("{ROWS}{row}"), "frames,5");
        assert_fails(site, InvalidInput, &["rows.txt, row 4", words]);
    }
}

#[test]
fn only_the_second_column_changes_when_rows_are_written_back() {
    let folder = Folder::with_frames([1]);
    let site =
        folder.site("2, 17 ,1.50,2,3,4,x\n0,-1,1,2,3,4\n\n0 17 1 2 3 4\n", "frames,5").unwrap();
    let write = |people| site.recordings()[0].write_rows(folder.path("out"), people);
    write(&[Some(100), Some(2), None]).unwrap();
    let expected = "2, 100 ,1.50,2,3,4,x\n0,-1,1,2,3,4\n\n0 -1 1 2 3 4\n";
    assert_eq!(fs::read_to_string(folder.path("out")).unwrap(), expected);
    assert_fails(write(&[None]), InvalidInput, &["3 rows"]);
}

#[test]
fn a_folders_frames_go_by_their_order_or_by_their_numbers() {
    let read = |names: &[u8], frames: &[u64]| {
        shown(Folder::with_frames(names.iter().copied()).site(rows_at(frames), "frames,5"))
    };
    assert_eq!(read(&Vec::from_iter(1..=11), &[10, 2]).unwrap(), [2, 10]);
    assert_eq!(read(&[0, 1, 2], &[0, 2]).unwrap(), [0, 2]);
    assert_eq!(read(&[0, 1, 2], &[1, 3]).unwrap(), [0, 2]);
    assert_eq!(read(&[0, 5, 10], &[1, 2]).unwrap(), [0, 5]);
    assert_eq!(read(&[20, 21, 22], &[1, 3]).unwrap(), [20, 22]);
    assert_eq!(read(&[20, 21, 22], &[21]).unwrap(), [21]);
    assert_eq!(read(&[1, 2, 4, 5, 6], &[2, 4]).unwrap(), [2, 4]);
    assert_fails(read(&[1, 2, 4, 5, 6], &[3, 4]), InvalidInput, &["frame 3", "no image"]);
    assert_fails(read(&[1, 2], &[1, 9]), InvalidInput, &["has 2 frames", "frame 9"]);
}

/// Runs itself again in a process that finds no programs.
#[test]
fn a_missing_ffmpeg_is_named() {
    let folder = Folder::of(["video.mp4"]);
    if std::env::var_os("WITHOUT_FFMPEG").is_some() {
        for row in ["video.mp4", "video.mp4,25"] {
            assert_fails(shown(folder.site(ROWS, row)), Io, &["video.mp4", "install ffmpeg"]);
        }
        return;
    }
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.arg("a_missing_ffmpeg").env("PATH", folder.path("")).env("WITHOUT_FFMPEG", "1");
    let printed = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(printed.contains("ok. 1 passed"), "{printed}");
}

#[test]
fn boxes_for_another_frame_size_are_refused_or_doubted() {
    let folder = Folder::with_frames([1]);
    let read = |place: &dyn Fn([f64; 4]) -> [f64; 4]| {
        let rows = (0..120).map(|at| {
            let [x, y, w, h] = place([f64::from(at % 60), f64::from(at / 4), 8.0, 20.0]);
            format!("1,{at},{x},{y},{w},{h}\n")
        });
        let site = folder.site(rows.collect::<String>(), "frames,5")?;
        Ok(site.aligned(&Context::new())?.warnings().concat())
    };
    let scaled = |factor: f64| read(&|bounds| bounds.map(|pixels| factor * pixels));
    assert_eq!(scaled(1.0).unwrap(), "");
    assert!(scaled(0.5).unwrap().contains("another frame size"));
    assert_fails(scaled(1.5), InvalidInput, &["rows.txt", "64 × 48", "another frame size"]);
    assert_fails(scaled(0.02), InvalidInput, &["in pixels"]);
    assert_fails(read(&|[x, y, w, h]| [x, y, x + w, y + h]), InvalidInput, &["corners"]);
}

#[test]
fn recordings_have_a_start_or_start_together() {
    let folder = Folder::with_frames([1]);
    folder.write("t", ROWS);
    let open = |rows: &[&str]| {
        let rows: String = rows.iter().map(|row| format!("\nt,frames,{row}")).collect();
        SiteFile::list(folder.write("site.csv", format!("tracks,frames,camera,fps,start{rows}")))
    };
    let site = open(&["a,10,1970-01-02T00:00:00Z", "a,20/4,1970-01-03 00:00Z"]).unwrap();
    let times = Vec::from_iter(site.recordings().iter().map(|one| one.time_of(11).seconds()));
    assert_eq!((times, site.warnings().len()), (vec![86_401.0, 172_802.0], 0));
    assert!(open(&["a,5", "b,5"]).unwrap().warnings()[0].contains("start together"));
    for (second, words) in
        [("a,5", "second recording"), ("A,5", "spelling"), ("b,0", "`fps`"), ("b", "`fps`")]
    {
        assert_fails(open(&["a,5", second]), InvalidInput, &["row 3", words]);
    }
    assert_fails(open(&["a,5,0", "b,5"]), InvalidInput, &["row 3", "`start`"]);

    let cameras = ["door", "../x", "door", "door-1", "/etc/y", "nul", "a:b", "a/b", "门"];
    let rows = cameras.map(|camera| format!("{camera},5,0"));
    let site = open(&rows.each_ref().map(String::as_str)).unwrap();
    let names = Vec::from_iter(site.recordings().iter().map(|one| one.file_name()));
    let stems = ["door-1~1", "_.._x", "door-2", "door-1", "_etc_y", "_nul", "a_b", "a_b~8", "门"];
    assert_eq!(names, stems.map(|stem| format!("{stem}.txt")));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn mutated_rows_are_named_or_survive_being_written_back(bytes in mutations(ROWS.into())) {
        let folder = Folder::of(["frames/1.png"]);
        match folder.site(bytes, "frames,5") {
            Err(error) => prop_assert!(error.to_string().contains("rows.txt")),
            Ok(site) => {
                let rows = site.recordings()[0].rows();
                let tracks = Vec::from_iter(rows.iter().map(|row| row.track().map(|n| n as usize)));
                site.recordings()[0].write_rows(folder.path("out"), &tracks).unwrap();
                let again = folder.site(fs::read(folder.path("out")).unwrap(), "frames,5").unwrap();
                prop_assert_eq!(again.recordings()[0].rows(), rows);
            }
        }
    }
}

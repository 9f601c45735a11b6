//! The formats in which trackers write their boxes.

use std::fs;

use reid_core::ErrorKind::{InvalidInput, LimitExceeded};
use reid_core::Result;

use super::{Folder, assert_fails};
use crate::{Recording, SiteFile, TrackRow, TrueTracks, limits};

/// A frame from 1, a track, and the left, top, width and height.
type Seen = (u64, Option<u64>, [f64; 4]);

/// Two people in frames of 128 × 64, from the second frame on.
fn walks() -> Vec<Seen> {
    let seen =
        |frame: u64, track: u64| (frame, Some(track), [(4 * frame + track) as f64, 8.0, 8.0, 24.0]);
    (2..8).flat_map(|frame| [seen(frame, 7), seen(frame, 30)]).collect()
}

/// Fills in a line's `{names}`: `f` counts frames from 1 and `i` from 0, and capitals are fractions.
fn line(pattern: &str, (frame, track, [x, y, w, h]): Seen) -> String {
    let (cx, cy, frame) = (x + w / 2.0, y + h / 2.0, frame as f64);
    let names = "f i t x y w h r b cx cy CX CY W H X Y R B".split(' ');
    let pixels = [frame, frame - 1.0, track.unwrap() as f64, x, y, w, h, x + w, y + h, cx, cy];
    let fractions =
        [cx, cy, w, h, x, y, x + w, y + h].into_iter().zip([128.0, 64.0].into_iter().cycle());
    let values = pixels.into_iter().chain(fractions.map(|(pixels, side)| pixels / side));
    let fill = |text: String, (name, value): (&str, f64)| {
        text.replace(&format!("{{{name}}}"), &value.to_string())
    };
    names.zip(values).fold(format!("{pattern}\n"), fill)
}

fn lines(header: &str, pattern: &str) -> String {
    walks().into_iter().fold(header.to_owned(), |text, seen| text + &line(pattern, seen))
}

impl Folder {
    /// The camera `c004`, with more columns of the site file as `name=value`.
    fn recording(&self, tracks: &str, stated: &[&str]) -> Result<Recording> {
        self.write("door.mp4", "");
        let (names, values): (Vec<_>, Vec<_>) =
            stated.iter().filter_map(|own| own.split_once('=')).unzip();
        let (names, values) = (names.join(","), values.join(","));
        let site = format!("camera,tracks,frames,{names}\nc004,{tracks},door.mp4,{values}");
        Ok(SiteFile::list(self.write("site.csv", site))?.recordings()[0].clone())
    }

    /// A file for each frame, named by `name`.
    fn frame_files(&self, name: &str, pattern: &str) {
        for frame in walks().chunks(2) {
            self.write(
                line(name, frame[0]).trim(),
                line(pattern, frame[0]) + &line(pattern, frame[1]),
            );
        }
    }
}

fn read(text: &str, stated: &[&str]) -> Result<Recording> {
    let folder = Folder::new();
    folder.write("rows", text);
    folder.recording("rows", stated)
}

/// The people's rows, in pixels.
fn people(recording: Result<Recording>) -> Vec<Seen> {
    let recording = recording.unwrap();
    let is_fraction = recording.rows()[0].bounds()[3] < 1.0;
    let scale = if is_fraction { [128.0, 64.0] } else { [1.0; 2] };
    let seen = |row: &TrackRow| {
        (row.frame(), row.track(), [0, 1, 2, 3].map(|at| row.bounds()[at] * scale[at % 2]))
    };
    recording.rows().iter().filter(|row| row.is_person()).map(seen).collect()
}

#[test]
fn every_table_gives_the_same_rows() {
    let supervision =
        "x_min,y_min,x_max,y_max,class_id,confidence,tracker_id,class_name,frame_index\r\n";
    for (header, pattern) in [
        ("", "{f},{t},{x},{y},{w},{h},0.9,-1,-1,-1"),
        ("", "{f},{t},{x},{y},{w},{h},1,-4.15,{x},0"),
        ("", "{f},{t},{x},{y},{w},{h},1,{x},{y},0"),
        ("", "4 {t} {f} {x} {y} {w} {h} -1 -1"),
        ("", "3,{t},{f},1,1,9,9,-1,-1\n4,{t},{f},{x},{y},{w},{h},-1,-1"),
        ("", "{i} {t} Pedestrian 0 0 -10 {x} {y} {r} {b} -1 -1 -1 -1000 -1000 -1000 -10 0.9"),
        ("frame,id,x_center,y_center,w,h\n", "{f},{t},{cx},{cy},{w},{h}"),
        ("# frame id x1 y1 x2 y2\n", "{f} {t} {x} {y} {r} {b}"),
        ("Door, 14 March\n\nTrack ID;Frame No.;X0;Y0;X1;Y1\n", "{t};{f};{x},0;{y};{r};{b}\n;;;;;"),
        (
            ",Frame ID,Track ID,Box Left,Box Top,Box Width,Box Height\n",
            "0,{f},{t}.0,{x},{y},{w},{h}",
        ),
        ("note\tframe\tid\tcx\tcy\twidth\theight\n", "\"a,\nb\"\t{f}\t{t}\t{CX}\t{CY}\t{W}\t{H}"),
        ("cam,frame,id,x,y,w,h\n", "c004,{f},{t},{x},{y},{w},{h}\nhall,{f},{t},1,1,9,9"),
        (supervision, "{x},{y},{r},{b},1,0.9,{t},person,{i}\n1,1,9,9,0,0.9,5,traffic light,{i}"),
        (
            "",
            r#"{"frame":{f},"track_id":{t},"name":"person","class":0,"box":{"x1":{x},"y1":{y},"x2":{r},"y2":{b}}}"#,
        ),
    ] {
        assert_eq!(people(read(&lines(header, pattern), &[])), walks(), "{header}{pattern}");
    }
    let record = r#"{"x_min":{x},"y_min":{y},"x_max":{r},"y_max":{b},"class_id":"","tracker_id":{t},"frame_index":{i}},"#;
    let list = lines("[\n", record);
    assert_eq!(people(read(&format!("{}]", list.trim_end_matches([',', '\n'])), &[])), walks());
    assert_fails(read(&list, &[]), InvalidInput, &["cut short"]);
}

#[test]
fn the_site_file_states_what_a_table_cannot_tell() {
    for (pattern, stated) in [
        ("{i},{t},{x},{y},{w},{h}", "first_frame=0"),
        ("{x},{y},{r},{b},{t},{f}", "format=x1 y1 x2 y2 id frame"),
        ("9,{t},{f},{x},{y},{w},{h}", "format=AI City"),
        ("{f},{t},{x},{y},{w},{h},1,2\n{f},5,1,1,30,9,1,0", "class=2"),
        ("{f},{t},{x},{y},{w},{h},1,{t}", "class=7 30"),
        ("{f},{t},{x},{y},{w},{h},1,{t}", "class=all"),
    ] {
        assert_eq!(people(read(&lines("", pattern), &[stated])), walks(), "{stated}");
    }
}

#[test]
fn an_unclear_table_is_refused_with_what_to_add() {
    let cases: [(&str, &str, &str, &[&str]); 11] = [
        ("", "0 {CX} {CY} {W} {H} {t}", "", &["no frame numbers", "folder"]),
        ("", "0 {CX} {CY} {W} {H}", "", &["no frame numbers"]),
        ("x_min,y_min,x_max,y_max,tracker_id\n", "{x},{y},{r},{b},{t}", "", &["`frame_index`"]),
        ("frame,x,y,w,h\n", "{f},{x},{y},{w},{h}", "", &["`track`"]),
        ("frame,id,a,b,c,d\n", "{f},{t},{x},{y},{w},{h}", "", &["a box", "`format`"]),
        ("", "{f},{t},{x},{y},{w},{h},1,2\n{f},5,1,1,30,9,1,0", "", &["2, 0", "`class`"]),
        ("", "{f},{t},{x},{y},{w},{h},1,0", "class=person", &["the classes are 0"]),
        ("", "1 {t} {f} {x} {y} {w} {h}\n2 {t} {f} {x} {y} {w} {h}", "", &["1, 2", "`camera`"]),
        ("", "{f},{t},{x},{y},{w},{h}", "first_frame=3", &["frame 2", "`first_frame`"]),
        ("", "{f},{t},{x},{y},{w},{h}", "format=sort", &["site.csv, row 2", "the choices"]),
        ("", "<p>", "", &["no row"]),
    ];
    for (header, pattern, stated, words) in cases {
        assert_fails(read(&lines(header, pattern), &[stated]), InvalidInput, words);
    }
    let too_many = "1\n".repeat(limits::IMAGES as usize + 1);
    assert_fails(read(&too_many, &[]), LimitExceeded, &["10000001 rows"]);
}

#[test]
fn tracks_have_64_bits_and_all_ones_is_none() {
    let track = |cell: &str| Ok(read(&format!("1,{cell},0,0,9,9"), &[])?.rows()[0].track());
    for number in [0, (1 << 53) + 1, (0xC0FF_EE11 << 32) + 5, u64::MAX - 1] {
        assert_eq!(track(&number.to_string()).unwrap(), Some(number));
    }
    assert_eq!(track(&i64::MIN.to_string()).unwrap(), Some(1 << 63));
    for none in
        ["-1", "-1.0", "", "nan", "18446744073709551615", "4294967295", "1.8446744073709552e19"]
    {
        assert_eq!(track(none).unwrap(), None, "{none}");
    }
    assert_fails(track("1.39E+19"), InvalidInput, &["all its digits"]);
}

#[test]
fn a_folder_has_a_file_for_each_frame() {
    let pose = format!("0 {{CX}} {{CY}} {{W}} {{H}}{} {{t}}", " 0.5 0.5 0.9".repeat(17));
    let zeros = "0.0 0.0 0.0 0.0 0.0 0.0 0.0";
    let kitti = format!("Person {{t}} 0.0 0 0.0 {{x}} {{y}} {{r}} {{b}} {zeros} 0.9");
    let car = format!("{kitti}\nroad sign 5 0.0 0 0.0 1 1 9 9 {zeros} 0.9");
    for (name, pattern) in [
        ("run/labels/clip_{f}.txt", "0 {CX} {CY} {W} {H} {t}"),
        ("run/clip_{f}.txt", "0 {CX} {CY} {W} {H} 0.9 {t}\n2 0.5 0.5 0.1 0.1 1 5"),
        ("run/clip_{f}.txt", "0 {X} {Y} {R} {Y} {CX} {B} 0.9 {t}"),
        ("run/clip_{f}.txt", &pose),
        ("run/00_000_00000{i}.txt", &car),
    ] {
        let folder = Folder::new();
        folder.frame_files(name, pattern);
        assert_eq!(people(folder.recording("run", &[])), walks(), "{pattern}");
    }

    let folder = Folder::new();
    folder.frame_files("run/00_001_00000{i}.txt", &kitti);
    folder.write("run/00_002_000000.txt", "");
    assert_fails(folder.recording("run", &[]), InvalidInput, &["several videos", "00_001_*.txt"]);
    assert_eq!(people(folder.recording("run/00_001_*.txt", &[])), walks());
    folder.frame_files("run/door_{f}.txt", "0 {CX} {CY} {W} {H} {t}");
    assert_eq!(people(folder.recording("run", &[])), walks());
}

#[test]
fn a_labels_sixth_number_is_a_track_or_a_confidence() {
    let read = |text: &str| {
        let folder = Folder::new();
        folder.write("run/door_1.txt", text.replace('_', "0 0.5 0.5 0.1 0.3"));
        let recording = folder.recording("run", &[]).unwrap();
        Vec::from_iter(recording.rows().iter().map(|row| (row.track(), row.confidence())))
    };
    assert_eq!(read("_ 1\n_"), [(Some(1), None), (None, None)]);
    assert_eq!(read("_ 1\n_ 0.5 1"), [(None, Some(1.0)), (Some(1), Some(0.5))]);
}

#[test]
fn other_formats_and_reids_own_rows_are_written_as_motchallenge() {
    let folder = Folder::new();
    let written = |recording: &Recording, people| {
        recording.write_rows(folder.path("out"), people).unwrap();
        fs::read_to_string(folder.path("out")).unwrap()
    };
    let text = "id,frame_index,x1,y1,x2,y2,label\n7,4,1.5,2,4,9,person\n8,0,1,1,9,3,car\n";
    let mut recording = read(text, &[]).unwrap();
    let expected = "5,3,1.5,2,2.5,7,1,-1,-1,-1\n1,-1,1,1,8,2,1,-1,-1,-1\n";
    assert_eq!(written(&recording, &[Some(3), Some(4)]), expected);
    recording.set_rows(vec![TrackRow::new(9, Some(1), [1.0, 2.0, 3.0, 4.0]).with_confidence(0.5)]);
    assert_eq!(written(&recording, &[Some(2)]), "9,2,1,2,3,4,0.5,-1,-1,-1\n");
}

#[test]
fn true_boxes_are_sorted_by_their_flags_and_classes() {
    let sorted = |ends: &[&str]| {
        let folder = Folder::new();
        let rows = ends.iter().zip(0..).map(|(end, track)| format!("1,{track},0,0,9,20,{end}\n"));
        folder.write("gt.txt", rows.collect::<String>());
        let truth = TrueTracks::read_all(folder.write("truth.csv", "camera,tracks\ndoor,gt.txt"));
        let truth = &truth.unwrap()[0];
        [truth.people(), truth.distractors(), truth.ignored()].map(<[_]>::len)
    };
    assert_eq!(sorted(&["1,1,0.5", "0,1,1", "0,7,1", "1,12,1", "1,3,1", "0,9,1"]), [1, 2, 3]);
    assert_eq!(sorted(&["1,2.0,7.5,0", "1,-4.1,1,0", "0,1,1,0"]), [2, 0, 1]);
}

//! Folders as the users of other tools lay them out.

use reid_core::ErrorKind::{InvalidInput, InvalidParameter};
use reid_core::{Label, Result, Role};

use super::{Folder, assert_fails};
use crate::{Benchmark, Dataset, Reader};

/// A folder with one file for each of ten people under each of two cameras, both counted from 1.
fn tree(name: impl Fn(usize, usize) -> String) -> Folder {
    Folder::of((0..20).map(|at| name(at / 2 + 1, at % 2 + 1)))
}

fn open(folder: &Folder) -> Result<Dataset> {
    Dataset::open(folder.path(""))
}

fn open_as(folder: &Folder, pattern: &str) -> Result<Dataset> {
    Reader::new().with_layout(pattern).open(folder.path(""))
}

/// The images, people and cameras.
fn counts(dataset: Result<Dataset>) -> [usize; 3] {
    let dataset = dataset.unwrap();
    [dataset.len(), dataset.labels().person_count(), dataset.labels().camera_names().len()]
}

#[test]
fn the_usual_file_names_give_people_and_cameras() {
    let names: [fn(usize, usize) -> String; 6] = [
        |p, c| format!("{p:04}_c{c}s1_000001_00.png"),
        |p, c| format!("crops/{p:04}_c{c}_f0000001.png"),
        |p, c| format!("{p:04}/{p:04}C{c}T0001F001.jpg"),
        |p, c| format!("name {p}/{p}_c{c}.jpg"),
        |p, c| format!("view {c}/{p}_c{c}.jpg"),
        |p, c| format!("{p}/{c}/{p}_c{c}.jpg"),
    ];
    for name in names {
        assert_eq!(counts(open(&tree(name))), [20, 10, 2], "{}", name(1, 1));
    }
    let frames = tree(|p, c| format!("{p}/{:04}_c{c}.jpg", 2 * p + c));
    assert_fails(open(&frames), InvalidInput, &["do not agree", "the layout"]);
}

#[test]
fn the_folders_of_a_split_are_roles_and_not_people() {
    let places: [fn(usize, usize) -> String; 3] = [
        |p, c| format!("{p:04}_c{c}_f1.png"),
        |p, c| format!("{p:04}/{p:04}_c{c}s1_1.png"),
        |p, c| format!("{p}/cam{c}/1.png"),
    ];
    for parts in [["train", "query", "gallery"], ["all/Train", "all/query", "all/test"]] {
        for place in places {
            let folder =
                tree(|p, c| format!("{}/{}", parts[if p < 5 { 0 } else { c }], place(p, c)));
            let dataset = open(&folder).unwrap();
            let with =
                |role| dataset.labels().as_slice().iter().filter(move |l| l.role() == Some(role));
            assert_eq!(
                [Role::Train, Role::Query, Role::Gallery].map(|r| with(r).count()),
                [8, 6, 6]
            );
            assert_eq!((dataset.benchmark(), counts(Ok(dataset))), (None, [20, 10, 2]));
        }
    }
}

#[test]
fn cameras_first_are_read_on_firm_evidence_and_else_refused_with_the_flag() {
    assert_eq!(counts(open(&tree(|p, c| format!("cam{c}/person{p}/0.png")))), [20, 10, 2]);
    let tracks = open(&tree(|p, c| format!("cam{c}/track_{p}/0.png"))).unwrap();
    assert_eq!(
        tracks.labels().as_slice()[0],
        Label::unnamed().with_camera("cam1").with_track("track_1")
    );
    for cameras in [["cam1", "cam2"], ["door", "hall"], ["1", "2"]] {
        let folder = tree(|p, c| format!("{}/{p}/0.png", cameras[c - 1]));
        assert_fails(open(&folder), InvalidInput, &["the layout '{camera}/{person}/*'"]);
        assert_eq!(counts(open_as(&folder, "{camera}/{person}/*")), [20, 10, 2]);
    }
}

#[test]
fn a_stray_image_is_named_and_a_layout_leaves_it_out() {
    let folder = tree(|p, c| format!("{p}/cam{c}/0.png"));
    folder.write("3/cover.png", "");
    assert_fails(open(&folder), InvalidInput, &["cover.png", "the layout '{person}/{camera}/*'"]);
    let dataset = open_as(&folder, "{person}/{camera}/*").unwrap();
    assert!(dataset.reading().warnings()[0].contains("cover.png"));
    assert_eq!((dataset.reading().left_out(), counts(Ok(dataset))), (1, [20, 10, 2]));
}

#[test]
fn a_detectors_classes_are_not_people() {
    let folder = tree(|p, c| format!("crops/person/{p}/{c}.png"));
    assert_fails(open(&folder), InvalidInput, &["detector", "'crops/person/{person}/*'"]);
    assert_eq!(counts(open_as(&folder, "crops/person/{person}/{camera}")), [20, 10, 2]);
    assert_fails(open(&Folder::of(["car/1.jpg", "person/1.jpg"])), InvalidInput, &["detector"]);
}

#[test]
fn seven_digits_are_a_benchmark_only_if_they_count_each_persons_shots() {
    for step in [1, 250, 1000] {
        let frames = open(&tree(|p, c| format!("{:07}.png", 1 + step * (2 * p + c)))).unwrap();
        assert_eq!((frames.benchmark(), frames.labels().is_fully_named()), (None, false));
    }
    for name in ["campus", "renamed"] {
        let shots = (0..12).map(|at| format!("{name}/{:04}{:03}.png", at / 4 + 1, at % 4 + 1));
        let dataset = open(&Folder::of(shots)).unwrap();
        let cameras: Vec<_> =
            dataset.labels().as_slice().iter().filter_map(Label::camera).collect();
        assert_eq!(dataset.benchmark(), Some(Benchmark::Cuhk01));
        assert_eq!(cameras[..5], ["cam_a", "cam_a", "cam_b", "cam_b", "cam_a"]);
    }
}

#[test]
fn market_has_a_clock_and_a_track_for_each_visit() {
    let folder = Folder::of([
        "bounding_box_test/-1_c1s1_001000_00.jpg",
        "bounding_box_test/0000_c1s1_000001_00.jpg",
        "bounding_box_test/0000_c1s1_000002_00.jpg",
        "bounding_box_train/0002_c1s1_000900_00.jpg",
        "bounding_box_train/0002_c1s2_000050_00.jpg",
        "bounding_box_train/0002_c1s2_000201_00.jpg",
        "query/0001_c2s2_000025_00.jpg",
    ]);
    let dataset = open(&folder).unwrap();
    let times: Vec<_> = dataset.labels().as_slice().iter().filter_map(Label::time).collect();
    assert_eq!(times, [0.04, 0.08, 36.0, 42.0, 48.04, 1.0]);
    assert_eq!(dataset.labels().tracks(), [0, 1, 2, 2, 3, 4]);
}

#[test]
fn a_pattern_takes_labels_from_anywhere_in_the_path() {
    let folder = Folder::of(["day/007_c12s3_t5_10.5.jpg", "day/notes.png"]);
    for (pattern, expected) in [
        ("{person}_c{camera}*", Label::new("007").with_camera("12")),
        (
            "{camera}/*_t{track}_{time}",
            Label::unnamed().with_camera("day").with_track("5").with_time(10.5),
        ),
        ("**/{person}_*.jpg", Label::new("007")),
    ] {
        let dataset = open_as(&folder, pattern).unwrap();
        assert_eq!(
            (dataset.labels().as_slice(), dataset.reading().left_out()),
            (&[expected][..], 1)
        );
    }
    assert_fails(
        open_as(&folder, "{person}/{camera}/*"),
        InvalidInput,
        &["no image fits", "007_c12"],
    );
    for pattern in ["{persn}/*", "{person", "{person}/{person}", "{person}{camera}"] {
        assert_fails(open_as(&folder, pattern), InvalidParameter, &[]);
    }
}

use reid_core::ErrorKind::InvalidInput;
use reid_core::{Label, Role};

use super::{Folder, assert_fails};
use crate::{Benchmark, Dataset};

/// Asserts the benchmark, and each image's `person/camera/track`.
#[track_caller]
fn assert_reads(folder: &Folder, below: &str, benchmark: Option<Benchmark>, expected: &[&str]) {
    let dataset = Dataset::open(folder.path(below)).unwrap();
    let names = |label: &Label| {
        let names = [Some(label.person()), label.camera(), label.track()];
        names.into_iter().flatten().collect::<Vec<_>>().join("/")
    };
    assert_eq!(dataset.benchmark(), benchmark);
    assert_eq!(dataset.labels().as_slice().iter().map(names).collect::<Vec<_>>(), expected);
}

#[test]
fn viper_is_recognized_under_any_name() {
    let names = ["cam_b/000_45.bmp", "cam_a/005_0.bmp", "cam_a/000_45.bmp", "cam_b/005_180.bmp"];
    let folder = Folder::of(names.map(|name| format!("download/renamed/{name}")));
    folder.write("download/renamed/README.txt", "");
    for below in ["download", "download/renamed"] {
        let expected = ["000/cam_a", "005/cam_a", "000/cam_b", "005/cam_b"];
        assert_reads(&folder, below, Some(Benchmark::Viper), &expected);
    }
    folder.write("download/renamed/cam_a/000_45 copy.bmp", "");
    let words = ["VIPeR", "000_45 copy.bmp"];
    assert_fails(Dataset::open(folder.path("download")), InvalidInput, &words);
}

#[test]
fn prid_2011_shares_only_the_first_200_people() {
    let folder = Folder::new();
    for place in
        ["cam_a/person_0200", "cam_a/person_0201", "cam_b/person_0200", "cam_b/person_0201"]
    {
        folder.write(&format!("single_shot/{place}.png"), "");
        folder.write(&format!("multi_shot/{place}/0001.png"), "");
    }
    let expected = ["0200/cam_a", "0201-cam_a/cam_a", "0200/cam_b", "0201-cam_b/cam_b"];
    assert_reads(&folder, "", Some(Benchmark::Prid2011), &expected);
    assert_reads(&folder, "single_shot", Some(Benchmark::Prid2011), &expected);
    let expected = expected.map(|label| format!("{label}/person_{}", &label[..4]));
    let expected = expected.each_ref().map(String::as_str);
    assert_reads(&folder, "multi_shot", Some(Benchmark::Prid2011MultiShot), &expected);
}

#[test]
fn prid_450s_masks_are_not_people() {
    let names = ["a/img", "a/man", "a/seg", "b/img", "b/seg"];
    let folder = Folder::of(names.map(|name| format!("cam_{name}_0001.png")));
    assert_reads(&folder, "", Some(Benchmark::Prid450s), &["0001/cam_a", "0001/cam_b"]);
}

#[test]
fn ethz_is_opened_one_sequence_at_a_time() {
    let folder = Folder::of([
        "ethz/seq1/p001/1.png",
        "ethz/seq1/p002/1.png",
        "ethz/seq2/p001/1.png",
        "renamed/p001/frame0001Person01.png",
        "mine/p001/1.png",
    ]);
    assert_reads(&folder, "ethz/seq1", Some(Benchmark::Ethz), &["p001", "p002"]);
    assert_reads(&folder, "renamed", Some(Benchmark::Ethz), &["p001"]);
    assert_reads(&folder, "mine", None, &["p001"]);
    assert_fails(Dataset::open(folder.path("ethz")), InvalidInput, &["seq1, seq2"]);
}

#[test]
fn caviar_has_cameras_and_ilids_has_none() {
    let shots = || (1..=20).map(|shot| (1, shot)).chain((1..=10).map(|shot| (2, shot)));
    let expected = [["0001/cam_a"; 10], ["0001/cam_b"; 10], ["0002/cam_a"; 10]];
    for name in ["CAVIARa", "renamed"] {
        let folder = Folder::of(shots().map(|(who, shot)| format!("{name}/{who:04}{shot:03}.jpg")));
        assert_reads(&folder, "", Some(Benchmark::Caviar), expected.as_flattened());
    }
    for name in ["Persons", "renamed"] {
        let folder =
            Folder::of(["0001001", "0001002", "0002001"].map(|n| format!("{name}/{n}.jpg")));
        assert_reads(&folder, name, Some(Benchmark::Ilids), &["0001", "0001", "0002"]);
    }
}

#[test]
fn market_drops_junk_and_keeps_distractors() {
    let folder = Folder::of([
        "bounding_box_test/-1_c1s1_000401_03.jpg",
        "bounding_box_test/0000_c6s1_000151_01.jpg",
        "bounding_box_test/0001_c2s1_000301_00.jpg.jpg",
        "bounding_box_test/Thumbs.db",
        "bounding_box_train/0002_c1s1_000451_03.jpg",
        "gt_bbox/0001_c1s1_001051_00.jpg",
        "gt_query/0001_c1s1_001051_00_good.mat",
        "query/0001_c1s1_001051_00.jpg",
    ]);
    let expected = ["0000/c6/0", "0001/c2/1", "0002/c1/3", "0001/c1/4"];
    assert_reads(&folder, "", Some(Benchmark::Market1501), &expected);
    let dataset = Dataset::open(folder.path("")).unwrap();
    let roles: Vec<_> = dataset.labels().as_slice().iter().filter_map(Label::role).collect();
    assert_eq!(roles, [Role::Gallery, Role::Gallery, Role::Train, Role::Query]);
}

#[test]
fn a_tree_leaves_clutter_out() {
    let folder = Folder::of([
        "7/door/a.JPG",
        "7/door/._a.JPG",
        "7/door/Thumbs.db",
        "007/door/walk/a.webp",
        "007/@eaDir/thumbnail.jpg",
        "李 明/门/照片.png",
        ".DS_Store",
        ".cache/a.png",
        "__MACOSX/7/a.JPG",
        "notes.txt",
    ]);
    assert_reads(&folder, "", None, &["007/door/walk", "7/door", "李 明/门"]);
}

#[test]
fn a_folder_that_names_no_people_gets_advice() {
    let open = |names: &[&str]| Dataset::open(Folder::of(names).path(""));
    assert_fails(open(&["notes.txt"]), InvalidInput, &["no images"]);
    assert_fails(open(&["a/1.jpg", "stray.jpg"]), InvalidInput, &["stray.jpg", "PERSON/*.jpg"]);
    assert_fails(open(&["a/b/c/d/deep.jpg"]), InvalidInput, &["deep.jpg", "too deep"]);
    assert_fails(open(&["cam_a/x.jpg", "cam_b/y.jpg"]), InvalidInput, &["cameras, not people"]);
}

#[cfg(target_os = "linux")]
#[test]
fn links_are_followed_but_not_in_circles() {
    use std::os::unix::fs::symlink;

    let folder = Folder::of(["people/a/1.png", "elsewhere/2.png"]);
    let links = [
        ("../elsewhere", "people/b"),
        ("..", "people/a/loop"),
        ("../..", "people/a/above"),
        ("../people", "elsewhere/back"),
        ("itself", "people/a/itself"),
        ("gone", "people/a/shortcut"),
        ("gone", "people/a/broken.png"),
    ];
    for (target, link) in links {
        symlink(target, folder.path(link)).unwrap();
    }
    assert_reads(&folder, "people", None, &["a", "a", "b"]);
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_stay_different() {
    use std::os::unix::ffi::OsStrExt;

    let folder = Folder::new();
    for name in [b"Zo\xE9", b"Zo\xEB"] {
        let person = folder.path("").join(std::ffi::OsStr::from_bytes(name));
        std::fs::create_dir(&person).unwrap();
        std::fs::write(person.join("1.png"), "").unwrap();
    }
    assert_reads(&folder, "", None, &["Zo\\xE9", "Zo\\xEB"]);
}

//! Data as users keep it gives the honest score, or a message.

use std::fs;

use reid::Matrix;
use reid::data::{Scene, read_npy, write_npy};
use serde_json::Value;

use crate::{Site, assert_has, column};

const PEOPLE: usize = 24;
const QUICK: &str = "--features dense-color --learner euclidean --trials 2";

/// Two frames of each person from each of two cameras, as `tree/PERSON/CAMERA/0/FRAME.png`.
fn tracked() -> Site {
    let site = Site::new();
    let scene = Scene::new().with_people(PEOPLE).with_shots(2).with_tracks(true);
    scene.dataset().unwrap().write_tree(site.path("tree"), &reid::Context::new()).unwrap();
    site
}

/// Each image of [`tracked`] with its person, camera and frame.
fn images() -> impl Iterator<Item = (String, [usize; 3])> {
    (0..4 * PEOPLE).map(|at| {
        let [person, camera, frame] = [at / 4, at / 2 % 2, at % 2];
        (format!("tree/{person:04}/cam{camera:02}/0/{frame:04}.png"), [person, camera, frame])
    })
}

impl Site {
    fn list(&self, header: &str, cells: impl Fn([usize; 3]) -> String) -> Value {
        let rows = images().map(|(path, numbers)| format!("\n{path},{}", cells(numbers)));
        self.write("list.csv", format!("{header}{}", rows.collect::<String>()));
        self.json(&format!("eval list.csv {QUICK}"))
    }

    fn arrange(&self, name: impl Fn([usize; 3]) -> String) {
        for (path, numbers) in images() {
            self.write(&name(numbers), fs::read(self.path(&path)).unwrap());
        }
    }
}

fn cmc(scores: &Value) -> &Value {
    &scores["results"][0]["cmc"]
}

#[test]
fn other_layouts_give_the_score_of_the_control() {
    let site = tracked();
    let control = site.list("path,person,camera", |[p, c, _]| format!("{p:02},{c}"));
    assert_eq!(control["warnings"], serde_json::json!([]));
    assert_eq!(
        cmc(&site.list("img_path,pid,camid", |[p, c, _]| format!("{p:02},{c}"))),
        cmc(&control)
    );
    site.list("path,person,where", |[p, c, _]| format!("{p:02},{c}"));
    site.arrange(|[p, c, f]| format!("flat/{p:04}_c{c}s1_{f:06}_00.png"));
    site.arrange(|[p, c, f]| format!("first/{}/{p:02}/{f}.png", ["door", "hall"][c]));
    site.arrange(|[p, c, f]| format!("loose/{p:02}/cam{c}/{f}.png"));
    site.draw("loose/00/cover.png", 0, 0);
    for data in [
        "list.csv --column camera=where",
        "flat",
        "loose --layout {person}/{camera}/*",
        "first --layout {camera}/{person}/*",
    ] {
        assert_eq!(cmc(&site.json(&format!("eval {data} {QUICK}"))), cmc(&control), "{data}");
    }
    site.fails(1, "eval first", &["--layout '{camera}/{person}/*'"]);
    site.fails(1, "eval loose", &["cover.png"]);
    let loose = site.json(&format!("eval loose --layout {{person}}/{{camera}}/* {QUICK}"));
    assert_eq!(loose["left_out"], 1);
    assert_has(&loose["warnings"].to_string(), &["cover.png"]);
}

#[test]
fn a_flattering_score_is_called_so_in_the_text_the_json_and_the_report() {
    let site = tracked();
    let blind = site.list("path,person", |[p, ..]| p.to_string());
    assert_has(&blind["warnings"].to_string(), &["no camera is named"]);
    let printed = site.run(&format!("eval list.csv {QUICK} --report r.html"));
    for text in [printed.out, printed.err, site.read("r.html")] {
        assert_has(&text, &["the scores may flatter: no camera is named"]);
    }

    let one = site.list("path,person,camera,track", |[p, c, _]| format!("{p},door,{p}-{c}"));
    assert_has(&one["warnings"].to_string(), &["own camera"]);
    assert!(cmc(&one)[0].as_f64() < cmc(&blind)[0].as_f64());

    let junk = site.list("path,person,camera", |[p, c, _]| format!("{},{c}", p as isize % 8 - 1));
    assert_eq!([&junk["people"], &junk["left_out"]], [7, 12]);
    assert_has(&junk["warnings"].to_string(), &["gallery is tiny", "person -1"]);
}

#[test]
fn a_shifted_picture_is_a_near_copy() {
    let site = Site::with_people(PEOPLE);
    for person in 0..PEOPLE {
        let crop = Scene::new().draw(person, 0, 0).unwrap();
        let shifted = crop.view().crop(reid::BoundingBox::new(1.0, 1.0, 47.0, 127.0)).unwrap();
        reid::data::write_png(site.path(&format!("b/{person:02}.png")), shifted).unwrap();
    }
    let warnings = site.json(&format!("eval people.csv {QUICK}"))["warnings"].to_string();
    assert_has(&warnings, &["near copy", "a/", "b/"]);
}

#[test]
fn odd_embeddings_are_named_and_unit_length_is_part_of_the_model() {
    let site = Site::with_people(PEOPLE);
    let write = |entry: &dyn Fn(usize, usize) -> f32| {
        write_npy(site.path("e.npy"), &Matrix::from_fn(2 * PEOPLE, 32, entry)).unwrap();
    };
    let noise = |row: usize, column: usize| (((row + 1) * (column + 3)).pow(2) as f32).sin();
    let plain = |row: usize, column| noise(row / 2, column) + 0.5 * noise(100 + row, column);
    let line = "people.csv --embeddings e.npy --learner euclidean";
    let eval = |more: &str| site.json(&format!("eval {line} {more}"));
    write(&plain);
    assert_eq!(eval("")["warnings"], serde_json::json!([]));

    write(&|row, column| plain(row / 2 * 2, column));
    assert_has(&eval("")["warnings"].to_string(), &["row 0 and row 1 are the same", "near copy"]);
    write(&|row, column| plain(row, column) * if row == 3 { 1e8 } else { 1.0 });
    assert_has(&site.run(&format!("train {line} -o m")).err, &["times as long", "row 3"]);

    write(&|row, column| plain(row, column) * (1 + row % 5) as f32);
    let (raw, scaled) = (eval(""), eval("--unit-length"));
    assert_has(&raw["warnings"].to_string(), &["vary widely", "--unit-length"]);
    assert!(cmc(&scaled)[0].as_f64() > cmc(&raw)[0].as_f64() && scaled["warnings"][0].is_null());
    site.run(&format!("train {line} --unit-length -o m"));
    site.run("embed m e.npy -o codes.npy");
    for code in read_npy(site.path("codes.npy")).unwrap().iter() {
        assert!((code.iter().map(|x| x * x).sum::<f32>() - 1.0).abs() < 1e-4);
    }
}

#[test]
fn every_command_says_what_it_understood() {
    let site = tracked();
    let summary =
        "Layout: {person}/{camera}/{track}/*. Images: 96, people: 24, cameras: 2, tracks: 48";
    for line in [
        &format!("eval tree {QUICK}"),
        "train tree --preset descriptive -o m",
        "index g tree --layout {person}/{camera}/{track}/*",
    ] {
        assert_has(&site.run(line).err, &[summary]);
    }
    site.write("tree/0000/cam00/0/0000.png", "info reads no image");
    assert_has(&site.run("info tree").out, &[summary, "person 0023  camera cam01"]);
    site.write("labels.csv", "pid,cam\n7,door\n8,door");
    let info = site.json("info labels.csv");
    assert_eq!((column(&info["samples"], "person"), &info["cameras"]), (vec!["7", "8"], &1.into()));

    site.write("door.txt", "1,4,0,0,9,9\n2,4,0,0,9,9");
    site.draw("frames/1.png", 0, 0);
    site.draw("frames/2.png", 0, 0);
    site.write("site.csv", "camera,tracks,frames,fps\ndoor,door.txt,frames,5");
    assert_has(&site.run("info site.csv").out, &["a site file", "door", "boxes 2  tracks 1"]);
}

#[test]
fn an_unknown_camera_gets_the_nearest_name() {
    let site = Site::with_people(3);
    assert!(!site.run("index g a --camera entrance").err.contains("unknown"));
    for line in [
        "search g b/00.png --camera",
        "search g b/00.png --only-camera",
        "search g b/00.png --exclude-camera",
        "index g b --camera",
    ] {
        assert!(!site.run(&format!("{line} entrance")).err.contains("unknown"), "{line}");
        assert_has(&site.run(&format!("{line} entrence")).err, &["`entrence`", "mean `entrance`"]);
    }
}

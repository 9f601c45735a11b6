//! Videos with a detector, `track`, and linking what it kept.

use std::fs;

use reid::Context;
use reid::data::{Film, KeptRecording};

use crate::Site;

const OWN_PIPELINE: &str = "--features dense-color --pca 8 --learner xqda --set max-dim=3";

#[test]
fn tracked_folders_link_as_their_site_does() {
    let site = Site::new();
    Film::new().with_people(3).with_seconds(14.0).write(site.path(""), &Context::new()).unwrap();
    let direct = site.json("link site.csv --preset fast -o direct");
    site.run("link site.csv --preset fast --no-crops -o bare");
    let bare = KeptRecording::in_folder(site.path("bare")).unwrap();
    assert!(bare.len() == 2 && bare.iter().all(|own| own.crop_count() == 0));
    site.fails(1, "link bare -o out", &["without crops"]);

    let listed = site.read("site.csv");
    let lines = Vec::from_iter(listed.lines());
    for (row, camera) in [(1, "cam00"), (2, "cam01")] {
        site.write("one.csv", format!("{}\n{}\n", lines[0], lines[row]));
        assert_eq!(site.json(&format!("track one.csv -o t{row}"))["recordings"], 1);
        site.run(&format!("track one.csv {OWN_PIPELINE} -o own{row}"));
        fs::remove_dir_all(site.path(camera)).unwrap();
    }
    assert_eq!(site.json("link t2 t1 --preset fast -o out"), direct);
    // A folder goes on with the pipeline that it was linked by.
    assert_eq!(site.json("link out -o again")["people"], direct["people"]);
    assert_eq!(site.json("info again/site.model")["model"], "fast");
    for file in ["cam00.txt", "cam01.txt", "visits.csv"] {
        let read = |folder| site.read(&format!("{folder}/{file}"));
        assert_eq!([read("out"), read("again"), read("bare")], ["direct"; 3].map(read));
    }
    // So do several, which learn anew from all of their cameras.
    site.run("link own1 own2 -o resumed");
    site.run(&format!("link t1 t2 {OWN_PIPELINE} -o named"));
    assert_eq!(site.json("info resumed/site.model"), site.json("info named/site.model"));
    site.fails(1, "link own1 out -o mixed", &["own1", "out", "different pipelines"]);
    site.fails(2, "link out --no-crops -o out", &["crops"]);
}

#[test]
fn a_video_asks_for_a_detector() {
    let site = Site::new();
    site.write("door.mp4", "");
    site.write("site.csv", "camera,frames\ndoor,door.mp4\n");
    for line in ["link door.mp4", "track door.mp4", "link site.csv"] {
        site.fails(2, &format!("{line} -o out"), &["door.mp4", "--detector", "https://"]);
    }
    site.fails(2, "link door.mp4 site.csv -o out", &["site.csv"]);
    assert!(!site.path("out").exists());
}

#[test]
#[cfg_attr(not(all(real_data, ffmpeg)), ignore = "needs REID_DATA and ffmpeg")]
fn a_real_video_gives_its_people_and_is_read_once() {
    let (site, data) = (Site::new(), std::path::PathBuf::from(std::env::var("REID_DATA").unwrap()));
    let listed = reid::data::SiteFile::list(data.join("sites/stadtmitte/site.csv")).unwrap();
    let link = || {
        let mut command = site.command("link --preset fast --json -o out");
        command
            .arg(listed.recordings()[0].frames_path())
            .arg("--detector")
            .arg(data.join("yolox_nano.onnx"));
        command
    };
    let first = link().output().unwrap();
    assert!(first.status.success(), "{first:?}");
    let result: serde_json::Value = serde_json::from_slice(&first.stdout).unwrap();
    assert!((8..=12).contains(&result["people"].as_u64().unwrap()), "ten walk by: {result}");
    // With no ffmpeg to be found, it cannot read the video.
    assert_eq!(link().env("PATH", "").output().unwrap().stdout, first.stdout);
}

//! Playing and exporting recordings that browsers cannot play.

use std::fs;
use std::io::Cursor;
use std::process::Command;

use reid::data::{Video, read_image};
use reid::{Context, Image, Time};
use serde_json::{Value, json};
use zip::ZipArchive;

use super::http::{Reply, Served};
use super::{LINK, film, list, text};
use crate::{Site, assert_has};

/// The cameras record MJPEG in AVI files, from 1000 s on.
fn recorded() -> Site {
    let (site, mut rows) = (Site::new(), "camera,tracks,frames,start\n".to_owned());
    film().write(site.path("film"), &Context::new()).unwrap();
    for camera in ["cam00", "cam01"] {
        let line =
            format!("-v error -r 2 -i film/{camera}/%06d.png -c:v mjpeg -q:v 2 {camera}.avi");
        let mut ffmpeg = Command::new("ffmpeg");
        assert!(
            ffmpeg.current_dir(site.path("")).args(line.split(' ')).status().unwrap().success()
        );
        rows += &format!("{camera},film/{camera}.txt,{camera}.avi,1000\n");
    }
    site.write("site.csv", rows);
    site.run(LINK);
    site
}

fn visits(served: &Served) -> Vec<Value> {
    let of = |key| list(&served.get(&format!("api/journey?visit={key}")).json()["visits"]).to_vec();
    served.keys().iter().flat_map(of).collect()
}

fn temporary_videos(site: &Site) -> usize {
    let folder = fs::read_dir(site.path("tmp")).unwrap().next().unwrap().unwrap().path();
    fs::read_dir(folder).unwrap().filter(|own| own.as_ref().unwrap().file_name() != "lock").count()
}

fn h264(site: &Site, bytes: &[u8]) -> Video {
    assert!(bytes.windows(4).any(|name| name == b"avc1"));
    site.write("played.mp4", bytes);
    Video::open(site.path("played.mp4"), None).unwrap()
}

fn seconds(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn difference(a: &Image, b: &Image) -> u64 {
    a.rgb().iter().zip(b.rgb()).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum()
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn segments_show_the_right_frames_in_ranges_until_an_erasure_or_the_video_is_gone() {
    let site = recorded();
    let served = Served::start(&site, "out");
    let is_across = |own: &&Value| {
        (seconds(&own["span"]["start"])..seconds(&own["span"]["end"]) - 1.0).contains(&1010.0)
    };
    let visit = visits(&served).iter().find(is_across).unwrap().clone();
    let (camera, playback) =
        (text(&visit["camera"]), format!("api/playback?visit={}", text(&visit["id"])));
    let segments = served.get(&playback).json()["segments"].clone();
    let times = [0, 1].map(|at| ["start", "end"].map(|edge| seconds(&segments[at][edge])));
    assert_eq!(times, [[1000.0, 1010.0], [1010.0, 1020.0]]);

    let url = text(&segments[1]["url"]);
    let [whole, part] = std::thread::scope(|scope| {
        let part = scope.spawn(|| served.send("GET", url, &["Range: bytes=100-199"], b""));
        [served.get(url), part.join().unwrap()]
    });
    assert_eq!(
        (part.status, &part.body[..], temporary_videos(&site)),
        (206, &whole.body[100..200], 1)
    );
    served.send("GET", url, &["Range: bytes=99999999-"], b"").fails(416, "Range");
    served.get(&url.replace("index=1", "index=3")).fails(404, "ends before");
    let played = h264(&site, whole.bytes("video/mp4"));
    let first = played.frame_at(Time::default()).unwrap().image().to_image();
    let filmed =
        |number: &u32| read_image(site.path(&format!("film/{camera}/{number:06}.png"))).unwrap();
    let nearest = (19..=23).min_by_key(|number| difference(&first, &filmed(number)));
    assert_eq!((nearest, played.frame_count()), (Some(21), 20));

    let of_visit = served.get(&format!("api/journey?visit={}", text(&visit["id"]))).json();
    let other = served.people().into_iter().find(|own| *own != of_visit["person"]).unwrap();
    served
        .post("api/erase", json!({"person": other["key"], "visit_count": other["visit_count"]}))
        .json();
    assert_eq!(temporary_videos(&site), 0);

    let url = text(&served.get(&playback).json()["segments"][0]["url"]).to_owned();
    served.get(&url).bytes("video/mp4");
    fs::remove_file(site.path(&format!("{camera}.avi"))).unwrap();
    served.get(&url).fails(404, camera);
    assert_has(text(&served.get(&playback).json()["problem"]), &[camera]);
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn clips_are_downloads_with_harmless_names_and_a_missing_one_is_listed() {
    let site = recorded();
    let served = Served::start(&site, "out");
    let visits = visits(&served);
    let [here, there] =
        ["cam00", "cam01"].map(|camera| visits.iter().find(|own| own["camera"] == camera).unwrap());
    let [id, other] = [here, there].map(|visit| text(&visit["id"]));
    served
        .post("api/change", json!({"kind": "name", "person": id, "name": "../Zoë\"; a.exe"}))
        .json();

    let clip = served.get(&format!("api/clip?visit={id}"));
    let length = seconds(&here["span"]["end"]) - seconds(&here["span"]["start"]);
    assert!((length..length + 3.0).contains(&h264(&site, clip.bytes("video/mp4")).seconds()));
    let disposition = clip.header("content-disposition").unwrap();
    assert_has(disposition, &["attachment", "Zo%C3%AB", ".mp4\";"]);
    assert!(disposition.matches(['"', ';', '/']).count() == 4, "{disposition}");

    fs::remove_file(site.path("cam01.avi")).unwrap();
    let packed = served.get(&format!("api/clips?visits={other},{id}"));
    let mut archive = ZipArchive::new(Cursor::new(packed.bytes("application/zip"))).unwrap();
    let [video, missing] = [0, 1].map(|at| {
        let (mut file, mut bytes) = (archive.by_index(at).unwrap(), Vec::new());
        std::io::copy(&mut file, &mut bytes).unwrap();
        (file.name().to_owned(), bytes)
    });
    assert!(video.0.starts_with("002-") && !video.0.contains('/') && video.1 == clip.body);
    assert!(missing.0 == "missing.txt" && missing.1.starts_with(b"001-"));
    assert_eq!(temporary_videos(&site), 0);
}

#[test]
#[cfg_attr(not(all(unix, ffmpeg)), ignore = "needs ffmpeg and a shell")]
fn two_encoders_run_at_once_and_hold_up_no_other_request() {
    let site = recorded();
    // An ffmpeg that notes each encoder, and has it wait while `hold` is there.
    let script = r#"#!/bin/sh
        case "$*" in *libx264*) echo >>started; while [ -e hold ]; do sleep 0.1; done;; esac
        PATH=${PATH#*:} exec ffmpeg "$@""#;
    for (name, text) in [("bin/ffmpeg", script), ("hold", ""), ("started", "")] {
        site.write(name, text);
    }
    assert!(
        Command::new("chmod").arg("+x").arg(site.path("bin/ffmpeg")).status().unwrap().success()
    );
    let served = Served::start(&site, "out");
    let recording = served.get("api/cameras").json()["cameras"][0]["recordings"][0]["id"].clone();
    let waiting = [0, 1, 2].map(|index| {
        let path = format!("api/segment?recording={}&index={index}", text(&recording));
        served.open("GET", &served.target(&path), &[])
    });
    let started = || site.read("started").len();
    assert!((0..1200).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        started() >= 2
    }));
    served
        .post("api/change", json!({"kind": "name", "person": served.keys()[0], "name": "anna"}))
        .json();
    served.get("api/frame?camera=cam00&time=1005").bytes("image/jpeg");
    assert_eq!(started(), 2);

    fs::remove_file(site.path("hold")).unwrap();
    let frames = waiting.map(|own| h264(&site, Reply::read(own).bytes("video/mp4")).frame_count());
    assert_eq!((frames, started()), ([20, 20, 8], 3));
}

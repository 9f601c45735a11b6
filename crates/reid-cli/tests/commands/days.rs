//! `link --gallery` over several days, and finding somebody there, on a generated film.

use reid::data::{Film, SiteFile, Video, write_png};
use reid::{Context, Filter, Gallery};

use crate::{Site, assert_has};

/// A site file for the same recordings, which start at `start`.
fn dated(site: &Site, name: &str, start: &str) {
    let file = SiteFile::open(site.path("site.csv")).unwrap();
    let rows =
        file.recordings().iter().map(|own| format!("{0},{0}.txt,{0}.mp4,{start}\n", own.camera()));
    site.write(name, "camera,tracks,frames,start\n".to_owned() + &String::from_iter(rows));
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn people_return_are_found_with_clips_and_expire() {
    let site = Site::new();
    Film::new()
        .with_people(6)
        .with_seconds(24.0)
        .with_rooms(&[1])
        .write_videos(site.path(""), &Context::new())
        .unwrap();
    dated(&site, "monday.csv", "2026-03-02 09:00");
    dated(&site, "tuesday.csv", "2026-03-03 09:00");

    let file = SiteFile::open(site.path("site.csv")).unwrap();
    let (recording, rows) = (&file.recordings()[0], file.recordings()[0].rows());
    let longest =
        rows.iter().max_by_key(|row| rows.iter().filter(|own| own.track() == row.track()).count());
    let track = Vec::from_iter(rows.iter().filter(|row| row.track() == longest.unwrap().track()));
    let video = Video::open(recording.frames_path(), None).unwrap();
    let row = track[track.len() / 2];
    let frame = video.frame_at(video.time_of(row.frame())).unwrap();
    write_png(site.path("frame.png"), &frame.image().to_image()).unwrap();
    write_png(site.path("anna.png"), &frame.image().crop(row.bounding_box()).unwrap().to_image())
        .unwrap();
    let region = row.bounding_box().bounds().map(|side| side.to_string()).join(",");

    site.fails(1, "index g frame.png --person anna", &["whole frame"]);
    site.run("index g anna.png --person anna --group staff");
    let monday = site.json("link monday.csv --preset fast --gallery g -o monday");
    assert_has(&site.read("monday/visitors.csv"), &[",anna,staff,"]);
    let once = site.json("info g --keys");
    assert_eq!(site.json("link monday.csv --preset fast --gallery g -o monday"), monday);
    assert_eq!((site.json("info g --keys"), &monday["returning"]), (once.clone(), &0.into()));

    let tuesday = site.json("link tuesday.csv --preset fast --gallery g --no-crops -o tuesday");
    assert_eq!([&tuesday["returning"], &tuesday["people"]], [&monday["people"]; 2]);
    let gallery = Gallery::open(site.path("g")).unwrap();
    let latest = gallery.items(&Filter::new()).unwrap().into_iter().max_by_key(reid::Item::time);
    assert_eq!(gallery.get(latest.unwrap().key()).unwrap().unwrap().crop(), None);

    site.fails(1, "search g frame.png", &["which person", "--box"]);
    let found = site.json(&format!("search g frame.png --box {region} --clips clips"));
    assert_eq!([&found["person"], &found["group"]], ["anna", "staff"]);
    let visits = gallery.visits(&Filter::new().with_person("anna")).unwrap();
    assert_eq!(found["visits"].as_array().unwrap().len(), visits.len());
    let clip = Video::open(site.path(found["clips"][0].as_str().unwrap()), None).unwrap();
    assert!(
        clip.seconds() >= visits.iter().map(|own| own.span().seconds()).fold(f64::MAX, f64::min)
    );

    site.fails(2, "remove g --retention 30", &["unit"]);
    site.run("remove g --before 2026-03-03 --retention 30d");
    let left = site.json("info g");
    assert_eq!([&left["visits"], &left["retention_days"]], [&once["visits"], &30.0.into()]);
}

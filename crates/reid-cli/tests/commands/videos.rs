//! `reid link --video`.

use reid::Context;
use reid::data::{Film, SiteFile, Video};

use crate::Site;

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn a_person_has_one_colour_on_every_camera() {
    let (site, cx) = (Site::new(), Context::new());
    let film = Film::new().with_people(3).with_seconds(16.0).with_mistakes(false);
    film.write_videos(site.path(""), &cx).unwrap();
    site.fails(1, "link site.csv --preset fast --video -o .", &["cam00"]);
    site.run("link site.csv --preset fast --same cam00 1 cam01 1 --video -o out");

    site.write(
        "out.csv",
        "camera,tracks,frames\na,out/cam00.txt,out/cam00.mp4\nb,out/cam01.txt,out/cam01.mp4",
    );
    let written = SiteFile::list(site.path("out.csv")).unwrap();
    let people =
        |camera: usize| written.recordings()[camera].rows().iter().filter_map(|row| row.track());
    let person = people(0).find(|&person| people(1).any(|other| other == person));
    assert!(person.is_some());
    let [here, there] = [0, 1].map(|camera| {
        let recording = &written.recordings()[camera];
        let video = Video::open(recording.frames_path(), None).unwrap();
        assert_eq!((video.frame_count(), video.size(), video.fps()), (80, [320, 240], 5.0));
        let own = Vec::from_iter(recording.rows().iter().filter(|row| row.track() == person));
        let frames = video.select(own.iter().map(|row| row.frame()), &cx);
        let mut under_feet = Vec::from_iter(frames.map(Result::unwrap).map(|frame| {
            let row = own.iter().find(|row| row.frame() == frame.number()).unwrap();
            let [left, top, width, height] = row.bounds();
            let bottom = 2 * ((top + height) / 2.0).round() as usize;
            frame.image().row(bottom - 1).as_chunks::<3>().0[(left + width / 2.0) as usize]
        }));
        // Now and then another box covers the line.
        let middle = under_feet.len() / 2;
        [0, 1, 2].map(|channel| {
            under_feet.select_nth_unstable_by_key(middle, |it| it[channel]).1[channel]
        })
    });
    assert!(here.iter().max().unwrap() - here.iter().min().unwrap() > 80, "{here:?} is grey");
    assert!(here.iter().zip(there).all(|(a, b)| a.abs_diff(b) < 25), "{here:?}, {there:?}");

    site.run("link site.csv --preset fast -o out");
    assert!(!site.path("out/cam00.mp4").exists(), "a stale video stays");
}

#[test]
fn crops_give_no_video() {
    let site = Site::with_people(2);
    site.write("tracks.csv", "path,camera,track\na/00.png,a,1\nb/00.png,b,1\n");
    site.fails(1, "link tracks.csv --video -o out", &["crops"]);
}

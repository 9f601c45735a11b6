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
    site.run("link site.csv --preset fast --video -o out");

    site.write(
        "out.csv",
        "camera,tracks,frames\na,out/cam00.txt,out/cam00.mp4\nb,out/cam01.txt,out/cam01.mp4",
    );
    let written = SiteFile::list(site.path("out.csv")).unwrap();
    let colours = [0, 1].map(|camera| {
        let recording = &written.recordings()[camera];
        let video = Video::open(recording.frames_path(), None).unwrap();
        assert_eq!((video.frame_count(), video.size(), video.fps()), (80, [320, 240], 5.0));
        let own = Vec::from_iter(recording.rows().iter().filter(|row| row.track() == Some(0)));
        let row = own[own.len() / 2];
        let frame = video.frame_at(video.time_of(row.frame())).unwrap();
        let [left, top, width, height] = row.bounds();
        let [x, y] =
            [left + width / 2.0, top + height].map(|pixels| 2 * (pixels / 2.0).round() as usize);
        frame.image().row(y - 1).as_chunks::<3>().0[x]
    });
    assert!(
        colours.iter().all(|&[red, green, blue]| red > 200 && green.max(blue) < 110),
        "{colours:?}"
    );

    site.run("link site.csv --preset fast -o out");
    assert!(!site.path("out/cam00.mp4").exists(), "a stale video stays");
}

#[test]
fn crops_give_no_video() {
    let site = Site::with_people(2);
    site.write("tracks.csv", "path,camera,track\na/00.png,a,1\nb/00.png,b,1\n");
    site.fails(1, "link tracks.csv --video -o out", &["crops"]);
}

//! Frames, their numbers and their times.

use std::fs;

use reid::data::{Film, Video};
use reid::{Context, ErrorKind};

use crate::support::{Folder, H264, at, numbers};

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn any_frames_come_under_their_own_numbers_in_any_container() {
    let (folder, cx) = (Folder::counting(), Context::new());
    let odd_name = folder.path(if cfg!(unix) { "-door:1 $(x) 100%d.mp4" } else { "-door.mp4" });
    fs::copy(folder.path("count.mp4"), &odd_name).unwrap();
    // Newer releases of ffmpeg make an AVI copy claim 600 frames a second, unless they are told.
    let copies = ["a.mkv", "a.ts", "-r 10 a.avi", "a.h264"];
    let copies = copies.map(|name| folder.ffmpeg(&format!("-i count.mp4 -c copy {name}")));
    for path in copies.iter().chain([&odd_name]) {
        let video = Video::open(path, None).unwrap();
        assert_eq!((video.size(), video.frame_count()), ([64, 48], 100), "{video:?}");
        assert_eq!((video.fps(), video.time_of(26), video.seconds()), (10.0, at(2.5), 10.0));
        assert_eq!(numbers(video.select([100, 62, 63, 70, 62, 101], &cx)), [62, 63, 70, 100]);
    }
    let video = Video::open(odd_name, None).unwrap();
    assert_eq!(numbers(video.frames(&cx)), Vec::from_iter(1..=100));
    let small = video.sample(2.0, &cx).within([32, 32]);
    assert_eq!(numbers(small), Vec::from_iter((1..=100).step_by(5)));
    assert_eq!(video.frame_at(at(4.77)).unwrap().number(), 49);
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn times_follow_pauses_and_changes_of_rate() {
    let (folder, cx) = (Folder::counting(), Context::new());
    let stamps = "setpts='(N+gte(N,30)*6000+max(N-70,0))/10/TB'";
    let path = folder.ffmpeg(&format!("-i count.mp4 -vf {stamps} {H264} uneven.mkv"));
    for fps in [None, Some(10.0)] {
        let video = Video::open(&path, fps).unwrap();
        assert_eq!(
            [30, 31, 71, 81].map(|it| video.time_of(it)),
            [2.9, 603.0, 607.0, 609.0].map(at)
        );
    }
    assert_eq!(Video::open(&path, Some(5.0)).unwrap().time_of(81), at(1218.0));
    let video = Video::open(&path, None).unwrap();
    let every_other_second = [1, 21, 31, 51, 71, 81, 91];
    assert_eq!(numbers(video.sample(0.5, &cx)), every_other_second);
    assert_eq!(numbers(video.select([video.number_at(at(500.0))], &cx)), [31]);
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn joined_recordings_go_on_in_time_and_keep_one_size() {
    let folder = Folder::counting();
    folder.ffmpeg(&format!("-i count.mp4 -frames:v 50 {H264} a.ts"));
    let rest = "trim=start_frame=50,setpts=PTS-STARTPTS,scale=32:24";
    folder.ffmpeg(&format!("-i count.mp4 -vf {rest} {H264} b.ts"));
    let video = Video::open(folder.join(&["a.ts", "b.ts"], "joined.ts"), None).unwrap();
    assert_eq!((video.size(), video.time_of(100)), ([64, 48], at(9.9)));
    assert_eq!(numbers(video.select([3, 49, 52, 99], &Context::new())), [3, 49, 52, 99]);
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn frames_that_no_player_shows_are_not_counted() {
    let folder = Folder::counting();
    let trimmed = folder.ffmpeg("-ss 0.5 -i count.mp4 -c copy trimmed.mp4");
    let headless = folder.ffmpeg("-i count.mp4 -ss 0.5 -c copy -copyinkf headless.mkv");
    for (path, count) in [(trimmed, 95), (headless, 88)] {
        let video = Video::open(path, None).unwrap();
        let frames = video.frames(&Context::new()).map(Result::unwrap).count();
        assert_eq!((video.frame_count(), frames as u64), (count, count));
    }
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn a_video_without_a_rate_asks_for_one() {
    let folder = Folder::counting();
    let bare = folder.ffmpeg("-i count.mp4 -q:v 1 bare.mjpeg");
    let claiming = folder.ffmpeg("-r 600 -i bare.mjpeg -c copy claiming.avi");
    for path in [bare, claiming] {
        assert!(Video::open(&path, None).unwrap_err().to_string().contains("`fps`"));
        let video = Video::open(&path, Some(4.0)).unwrap();
        assert_eq!((video.frame_count(), video.time_of(9)), (100, at(2.0)));
    }
    fs::write(folder.path("page.mp4"), "<html>").unwrap();
    assert_eq!(Video::open(folder.path("page.mp4"), None).unwrap_err().kind(), ErrorKind::Damaged);
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn frames_come_upright_and_with_square_pixels() {
    let folder = Folder::counting();
    folder.ffmpeg(&format!("-i count.mp4 -frames:v 1 -vf scale=32:48,setsar=2 {H264} wide.mp4"));
    // The display matrix, and the corner that then has the white square.
    for (matrix, size, corner) in [
        ([1, 0, 0, 1], [64, 48], [0, 0]),
        ([-1, 0, 0, 1], [64, 48], [63, 0]),
        ([-1, 0, 0, -1], [64, 48], [63, 47]),
        ([0, 1, -1, 0], [48, 64], [47, 0]),
        ([0, -1, 1, 0], [48, 64], [0, 63]),
    ] {
        let video = Video::open(folder.turn("wide.mp4", matrix, "turned.mp4"), None).unwrap();
        let frame = video.frame_at(at(0.0)).unwrap().into_image();
        assert_eq!([frame.width(), frame.height()], size);
        assert!(frame.view().row(corner[1])[3 * corner[0]] > 200, "{matrix:?}");
    }
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn a_film_shows_the_same_as_a_video_and_as_images() {
    let (folder, cx) = (Folder::new(), Context::new());
    let film = Film::new().with_people(3).with_seconds(8.0).with_fps(2.5).with_rooms(&[1]);
    let truth = film.write(folder.path("images"), &cx).unwrap();
    assert_eq!(film.write_videos(folder.path("videos"), &cx).unwrap(), truth);
    let images = Video::open(folder.path("images/cam00"), Some(2.5)).unwrap();
    let video = Video::open(folder.path("videos/cam00.mp4"), None).unwrap();
    assert_eq!((video.frame_count(), video.time_of(20)), (20, at(7.6)));
    let [drawn, decoded] = [images, video].map(|it| it.frame_at(at(6.0)).unwrap().into_image());
    let errors = drawn.rgb().iter().zip(decoded.rgb()).map(|(a, b)| usize::from(a.abs_diff(*b)));
    assert!(errors.sum::<usize>() < 3 * drawn.rgb().len());
}

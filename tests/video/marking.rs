//! Videos and clips with people's boxes.

use reid::data::{Mark, Video};
use reid::{BoundingBox, Context, Image, Span};

use crate::support::{Folder, H264, at};

fn pixel(image: &Image, x: usize, y: usize) -> [u8; 3] {
    image.view().row(y).as_chunks().0[x]
}

fn is_coloured(pixel: [u8; 3]) -> bool {
    pixel.iter().max().unwrap() - pixel.iter().min().unwrap() > 80
}

fn pictures(video: &Video) -> Vec<Image> {
    video.frames(&Context::new()).map(|frame| frame.unwrap().into_image()).collect()
}

fn mark(person: usize, seconds: f64, left: f32) -> Mark {
    Mark::new(person, at(seconds), BoundingBox::new(left, 20.0, 12.0, 26.0))
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn boxes_glide_between_near_marks_and_frames_keep_their_times() {
    let folder = Folder::counting();
    let filters = "scale=63:47,setsar=1,setpts='(N+gte(N,60)*50)/10/TB'";
    let source = folder.ffmpeg(&format!("-i count.mp4 -vf {filters} -c:v ffv1 paused.mkv"));
    let (video, path) = (Video::open(source, None).unwrap(), folder.path("-out:1.mp4"));
    let marks = [mark(1, 4.0, 10.0), mark(1, 1.0, 10.0), mark(1, 2.0, 30.0), mark(2, 12.0, 10.0)];
    video.write_marked(&path, &marks, &Context::new()).unwrap();

    let written = Video::open(&path, None).unwrap();
    assert_eq!((written.size(), written.frame_count()), ([64, 48], 100));
    assert!((1..=100).all(|frame| written.time_of(frame) == video.time_of(frame)));
    let frames = pictures(&written);
    let lines = |frame: usize| {
        Vec::from_iter(
            (0..64).step_by(2).filter(|&x| is_coloured(pixel(&frames[frame - 1], x, 34))),
        )
    };
    assert_eq!([10, 11, 16, 22].map(lines), [vec![], vec![10, 20], vec![20, 30], vec![]]);
    let [one, two] = [41, 71].map(|frame| pixel(&frames[frame - 1], 10, 34));
    assert!(
        is_coloured(one) && is_coloured(two) && one[1].abs_diff(two[1]) > 80,
        "{one:?} {two:?}"
    );
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
}

#[test]
#[cfg_attr(not(ffmpeg), ignore = "needs ffmpeg")]
fn a_clip_has_the_frames_of_its_span_and_never_replaces_its_source() {
    let (folder, cx) = (Folder::counting(), Context::new());
    let source =
        folder.ffmpeg(&format!("-i count.mp4 -vf setparams=colorspace=bt709 {H264} source.mp4"));
    let (video, path) = (Video::open(&source, None).unwrap(), folder.path("clip.mp4"));
    let span = |from, to| Span::between(at(from), at(to));
    video.write_clip(&path, span(8.0, 60.0), &[mark(0, 8.0, 10.0)], &cx).unwrap();
    let frames = pictures(&Video::open(&path, None).unwrap());
    assert_eq!(frames.len(), 20);
    assert!(pixel(&frames[0], 60, 40)[0].abs_diff(2 * 81) <= 3);
    assert!(is_coloured(pixel(&frames[0], 10, 34)));

    assert!(video.write_clip(&path, span(11.0, 60.0), &[], &cx).is_err());
    assert!(video.write_clip(&source, span(1.0, 2.0), &[], &cx).is_err());
    std::fs::write(&source, "no video").unwrap();
    assert!(video.write_marked(&path, &[], &cx).is_err());
    assert_eq!(Video::open(&path, None).unwrap().frame_count(), 20);
}

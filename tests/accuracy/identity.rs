//! IDF1 on a real tracker's output.

use std::path::PathBuf;

use reid::data::{SiteFile, TrackRow};
use reid::eval::{IdentityScore, PersonBox};

fn boxes(rows: &[TrackRow]) -> Vec<PersonBox> {
    let person_box =
        |row: &TrackRow| Some(PersonBox::new(0, row.frame(), row.track()?, row.bounds()));
    rows.iter().filter_map(person_box).collect()
}

#[test]
#[cfg_attr(not(real_data), ignore = "set REID_DATA to the benchmark images")]
fn pets09_scores_as_in_py_motmetrics() {
    let pets = PathBuf::from(std::env::var_os("REID_DATA").unwrap()).join("PETS09-S2L1");
    let truth = tempfile::NamedTempFile::new().unwrap();
    let true_tracks = pets.join("gt.txt").canonicalize().unwrap();
    std::fs::write(&truth, format!("camera,tracks\nview1,\"{}\"", true_tracks.display())).unwrap();
    let (truth, site) =
        (SiteFile::read_truth(&truth).unwrap(), SiteFile::open(pets.join("site.csv")).unwrap());
    let view = &site.recordings()[0];

    let score = IdentityScore::of_boxes(&boxes(&truth[0].1), &boxes(view.rows()));
    for (ours, theirs) in
        [score.idf1(), score.idp(), score.idr()].into_iter().zip([0.429229, 0.442572, 0.416667])
    {
        assert!((ours - theirs).abs() < 1e-6, "{ours} for {theirs}");
    }
    let frames = view.frames(&reid::Context::new()).unwrap();
    assert_eq!(frames.map(|frame| frame.unwrap().rows().len()).sum::<usize>(), view.rows().len());
}

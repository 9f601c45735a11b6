use std::fs;

use reid_core::ErrorKind::InvalidInput;

use super::{Folder, assert_fails};
use crate::{Dataset, Form, Reader};

#[test]
fn people_are_filled_in_and_all_else_stays() {
    let folder = Folder::of(["in/a.png", "out/deep/keep"]);
    let rows = "a.png;-1;;x\nsub\\b.png;;1,250;\"y, z\"\n/c.png;old;2";
    let manifest = folder.write("in/list.csv", format!("Monday\n\nimg_path;pid;time;note\n{rows}"));
    let output = folder.path("out/deep/people.csv");
    Reader::new().write_people(&manifest, &[4, 5], &output).unwrap();
    let expected = "img_path,person,time,note\n../../in/a.png,-1,,x\n\
                    ../../in/sub/b.png,4,1.25,\"y, z\"\n/c.png,5,2,\n";
    assert_eq!(fs::read_to_string(&output).unwrap(), expected);
    assert_fails(Reader::new().write_people(&manifest, &[4], &output), InvalidInput, &["2 rows"]);

    let manifest = folder.write("list.csv", "path,person,where\nin/a.png,ann,door");
    let reader = Reader::new().with_column("person", "").with_column("camera", "where");
    reader.write_people(&manifest, &["1"], folder.path("people.csv")).unwrap();
    let expected = "path,original person,camera,person\nin/a.png,ann,door,1\n";
    assert_eq!(fs::read_to_string(folder.path("people.csv")).unwrap(), expected);
}

#[test]
fn the_truth_goes_by_path_and_not_by_order() {
    let folder = Folder::of(["crops/a", "crops/b", "crops/c", "crops/d"]);
    let dataset = Dataset::open(folder.write("crops/list.csv", "path\na\nb\nc\nd")).unwrap();
    let truth =
        |rows| dataset.read_truth(folder.write("t/truth.csv", format!("path,person\n{rows}")));
    let found = truth("../crops/c,7\n../crops/b,-1\n../crops/a,ann\n../crops/e,8").unwrap();
    assert_eq!(found, [Some("ann".into()), None, Some("7".into()), None]);
    assert_fails(truth("a,1"), InvalidInput, &["no image"]);
    assert_fails(truth("../crops/a,1\n../crops/./a,2"), InvalidInput, &["row 3"]);
}

#[test]
fn tables_are_told_apart_by_their_header() {
    let folder = Folder::new();
    let form = |text| Reader::new().form_of(folder.write("table", text));
    assert_eq!(form("file,camera,track").unwrap(), Form::Manifest);
    assert_eq!(form("camera,track").unwrap(), Form::Labels);
    assert_eq!(form("Lobby\nCamera;Tracks;Frames").unwrap(), Form::SiteFile);
    assert_fails(form("1,2,3"), InvalidInput, &["no header"]);
}

#[cfg(feature = "images")]
#[test]
fn a_written_site_opens_as_its_tracks_and_its_truth() {
    let (folder, site) = (Folder::new(), crate::Site::new().with_people(4).with_swapped_share(0.5));
    site.write(folder.path(""), &reid_core::Context::new()).unwrap();
    let (opened, named) =
        (Dataset::open(folder.path("tracks.csv")).unwrap(), site.dataset().unwrap());
    assert_eq!(opened.labels(), site.unlabeled().unwrap().labels());
    assert_eq!(opened.image(9).unwrap(), named.image(9).unwrap());
    let people = named.labels().as_slice().iter().map(|label| Some(label.person().to_owned()));
    assert_eq!(opened.read_truth(folder.path("truth.csv")).unwrap(), Vec::from_iter(people));
}

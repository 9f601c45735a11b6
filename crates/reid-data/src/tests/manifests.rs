use reid_core::ErrorKind::{InvalidInput, InvalidParameter};
use reid_core::{Label, Matrix, Result, Role};

use super::{Folder, assert_fails};
use crate::{Dataset, Reader, write_npy};

fn open(reader: &Reader, text: &str) -> Result<Dataset> {
    reader.open(Folder::new().write("list.csv", text))
}

#[test]
fn columns_go_by_their_usual_names_or_by_those_given() {
    let expected = [Label::new("7").with_camera("2").with_track("3").with_time(4.5)];
    for header in [
        "path,person,camera,track,time",
        "img_path,pid,camid,track_id,timestamp",
        "File Name,Person ID,Camera-ID,Tracklet,Time (s)",
        "image,identity,cam,track,time",
    ] {
        let dataset = open(&Reader::new(), &format!(",{header}\n0,a.png,7,2,3,4.5")).unwrap();
        assert_eq!(dataset.labels().as_slice(), expected, "{header}");
        assert_eq!(dataset.reading().warnings(), [""; 0]);
    }
    let text = "path,label,view,track,time\na.png,7,2,3,4.5";
    let hints = open(&Reader::new(), text).unwrap().reading().warnings().concat();
    assert!(hints.contains("'person=label'") && hints.contains("'camera=view'"), "{hints}");
    let reader = Reader::new().with_column("person", "Label").with_column("camera", "view");
    assert_eq!(open(&reader, text).unwrap().labels().as_slice(), expected);
    let untimed = open(&reader.with_column("time", ""), text).unwrap();
    assert_eq!(untimed.labels().as_slice()[0].time(), None);
    assert_fails(open(&Reader::new().with_column("person", "who"), text), InvalidInput, &["`who`"]);
    assert_fails(
        open(&Reader::new().with_column("camra", "x"), text),
        InvalidParameter,
        &["`camera`"],
    );
}

#[test]
fn people_may_be_missing_and_files_carry_their_track_and_time() {
    let folder = Folder::new();
    let path = folder.write("list.csv", "path,person,track,time\na,,1,2\nb,NA,-1,\nc,Na,1,3");
    let expected = [
        Label::unnamed().with_track("1").with_time(2.0),
        Label::unnamed(),
        Label::new("Na").with_track("1").with_time(3.0),
    ];
    assert_eq!(Dataset::open(&path).unwrap().labels().as_slice(), expected);
    let file = &Reader::new().list_images([path]).unwrap().0[0];
    assert_eq!((file.person(), file.track(), file.time()), (None, Some("1"), Some(2.0)));
}

#[test]
fn two_spellings_of_one_name_are_refused() {
    let pair =
        |column, [a, b]: [&str; 2]| open(&Reader::new(), &format!("path,{column}\na,{a}\nb,{b}"));
    for names in [["1", "1.0"], ["c01", "c1"], ["Door", "door"], ["cam_2", "Cam 2"], ["c3", "3"]] {
        assert_fails(pair("camera", names), InvalidInput, &["row 3", names[0], names[1]]);
    }
    assert_fails(pair("person", ["12", "12.0"]), InvalidInput, &["`12`", "`12.0`"]);
    for names in [["1-11", "11-1"], ["1", "10"], ["1.1", "1.2"], ["a1", "b1"], ["门", "厅"]] {
        assert_eq!(pair("camera", names).unwrap().labels().camera_names().len(), 2);
    }
}

#[test]
fn junk_is_left_out_and_counted() {
    let folder = Folder::new();
    let path = folder.write("list.csv", "path,person\na,-1\nb,1\nc,-1\nd,2");
    let dataset = Dataset::open(&path).unwrap();
    assert_eq!((dataset.len(), dataset.reading().left_out()), (2, 2));

    write_npy(folder.path("e.npy"), &Matrix::new(vec![1.0, 2.0, 3.0, 4.0], 1).unwrap()).unwrap();
    let kept = Reader::new().open_embeddings(&path, folder.path("e.npy")).unwrap();
    assert_eq!((kept.rows().as_slice(), kept.labels()), (&[2.0, 4.0][..], dataset.labels()));
    assert_eq!(kept.array_row(1), 3);
    assert_fails(open(&Reader::new(), "path,person\na,-1.0"), InvalidInput, &["every image"]);
}

#[test]
fn test_and_val_take_their_meaning_from_the_other_parts() {
    use Role::{Gallery, Query, Test, Train, Validation};

    for (words, roles, is_said) in [
        ("train test val", &[Train, Test, Validation][..], true),
        ("train val", &[Train, Test], true),
        ("query test", &[Query, Gallery], false),
    ] {
        let rows: String = words.split(' ').map(|word| format!("\na,{word}")).collect();
        let dataset = open(&Reader::new(), &format!("path,split{rows}")).unwrap();
        let found: Vec<_> = dataset.labels().as_slice().iter().filter_map(Label::role).collect();
        assert_eq!(found, roles);
        assert_eq!(dataset.reading().warnings().concat().contains("`val`"), is_said);
    }
}

use std::fs::File;

use proptest::prelude::*;
use reid_core::ErrorKind::{InvalidInput, Io, LimitExceeded};
use reid_core::{Label, PersonSplit, Result, Role};

use super::{Folder, assert_fails, mutations, seeded};
use crate::{Dataset, Reader, limits, read_splits};

const CLEAN: &str = "path,person,camera\na/1.png,007,left\na/2.png,7,right\n";
const SPLITS: &str = "trial,person,role\n10,a,test\n10,b,train\n2,a,train\n2,b,test\n";

/// Each image's key below the manifest's folder, and its label.
fn open(text: impl AsRef<[u8]>) -> Result<Vec<(String, Label)>> {
    let folder = Folder::new();
    let dataset = Dataset::open(folder.write("list.csv", text))?;
    let key = |index| dataset.key(index).replace(folder.path("").to_str().unwrap(), "");
    Ok((0..dataset.len()).map(key).zip(dataset.labels().as_slice().to_vec()).collect())
}

#[test]
fn messy_manifests_read_like_the_clean_one() {
    let expected = [
        ("a/1.png".to_owned(), Label::new("007").with_camera("left")),
        ("a/2.png".to_owned(), Label::new("7").with_camera("right")),
    ];
    let forms = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,\n  \n"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace('/', "\\"),
        CLEAN.replace("path,person", "\"PATH\",Person"),
        CLEAN.replace("camera", "camera,split,mask"),
        CLEAN.replace("a/2", "path,person,camera\na/2"),
        format!("Lobby, March; 5\" lens\nPerson\n\n{CLEAN}"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        "camera,note,person,path\nleft,\"a, \"\"b\"\"\nc\",007,a/1.png\nright,;,7,a/2.png".into(),
    ];
    for form in forms {
        assert_eq!(open(&form).unwrap(), expected, "{form:?}");
    }
}

#[test]
fn a_bad_manifest_is_refused_with_its_row_and_cause() {
    let cases: [(&str, &[&str]); 13] = [
        ("", &["empty"]),
        ("path,person\n\n", &["no rows"]),
        ("photo;person\na.png;1", &["`path`", "photo, person", "column setting 'path="]),
        ("file,image\na.png,b.png", &["`file` and `image`", "column setting 'path=file'"]),
        ("path,person,Person\na.png,1,2", &["`person` twice"]),
        ("Title\n\npath,person\na.png,1\n\n\n,2\n", &["row 7", "`path` is empty"]),
        ("path,person\r\na.png,1\r\n\r\n,2\r\n", &["row 4", "`path` is empty"]),
        ("path,camera\ra.png,1\rb.png\r", &["row 3", "`camera` is empty"]),
        ("path,person\na.png,Doe, Jo", &["row 2", "3 cells", "quotes"]),
        ("path,person\na.png,\"1\nb.png,2\n", &["row 2", "quote"]),
        ("path,person,note\na.png,1,\"tall\nb.png,2,\n", &["row 2", "quote"]),
        ("path,person,split\na.png,1,tset", &["row 2", "\"tset\"", "train, query, gallery"]),
        ("path,person,split\na.png,1,train\nb.png,2,", &["row 3", "`split`"]),
    ];
    for (text, words) in cases {
        assert_fails(open(text), InvalidInput, &[words, &["list.csv"]].concat());
    }
    assert_fails(Dataset::open("no-such.csv"), Io, &["no-such.csv"]);
}

#[test]
fn other_encodings_are_told_how_to_save() {
    let utf16: Vec<u8> = CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [b"path,person\na.png,Zo\xEB".to_vec(), [b"\xFF\xFE", &utf16[..]].concat(), utf16]
    {
        assert_fails(open(bytes), InvalidInput, &["list.csv", "CSV UTF-8"]);
    }
}

#[test]
fn labels_need_no_path_and_stay_text() {
    let text = "person,track,split\n=1+1,t,Train\n<script>,,QUERY\nperson,,gallery\n李,,gallery";
    let labels = Reader::new().read_labels(Folder::new().write("labels.csv", text)).unwrap().0;
    let expected = [
        Label::new("=1+1").with_track("t").with_role(Role::Train),
        Label::new("<script>").with_role(Role::Query),
        Label::new("person").with_role(Role::Gallery),
        Label::new("李").with_role(Role::Gallery),
    ];
    assert_eq!(labels.as_slice(), expected);
}

#[test]
fn images_are_listed_in_the_order_given() {
    let folder = Folder::of(["crops/b.png", "crops/a/z.JPG", "crops/notes.txt", "empty/Thumbs.db"]);
    let manifest = folder.write("lists/one.CSV", "path,camera,mask\nx.png,door,x-mask.png\n");
    let files = Reader::new()
        .list_images([folder.path("missing.png"), manifest, folder.path("crops")])
        .unwrap()
        .0;

    let expected = ["missing.png", "lists/x.png", "crops/a/z.JPG", "crops/b.png"];
    let paths: Vec<_> = files.iter().map(|file| file.path()).collect();
    assert_eq!(paths, expected.map(|name| folder.path(name)));
    assert_eq!(Some(files[1].key()), files[1].path().to_str());
    assert_eq!((files[1].person(), files[1].camera()), (None, Some("door")));
    assert_eq!(files[1].mask(), Some(&*folder.path("lists/x-mask.png")));
    assert_fails(
        Reader::new().list_images([folder.path("empty")]),
        InvalidInput,
        &["empty", "no images"],
    );
}

#[test]
fn splits_come_in_the_order_of_their_trials() {
    let read = |text: &str| read_splits(Folder::new().write("splits.csv", text));
    let split = |train: &str, test: &str| PersonSplit::new(vec![train.into()], vec![test.into()]);
    assert_eq!(read(SPLITS).unwrap(), [split("a", "b"), split("b", "a")]);
    assert_eq!(read(&format!("{SPLITS}2,b,TEST")).unwrap(), read(SPLITS).unwrap());

    assert_fails(read(&format!("{SPLITS}2,a,test")), InvalidInput, &["row 6", "trial 2", "\"a\""]);
    assert_fails(read(&format!("{SPLITS}3,a,train")), InvalidInput, &["trial 3 tests nobody"]);
    assert_fails(read(&format!("{SPLITS}2,c,val")), InvalidInput, &["row 6", "train, test"]);
}

#[test]
fn an_oversized_table_is_refused_unread() {
    let folder = Folder::new();
    File::create(folder.path("huge.csv")).unwrap().set_len(limits::TABLE_BYTES + 1).unwrap();
    assert_fails(
        Reader::new().read_labels(folder.path("huge.csv")),
        LimitExceeded,
        &["huge.csv", "limit"],
    );
}

#[test]
fn one_row_too_many_is_refused_before_any_is_parsed() {
    // Parsing the first row would give another error.
    let text = format!("Title\npath\na,b\n{}", "a\n".repeat(limits::IMAGES as usize));
    let opened = Dataset::open(Folder::new().write("long.csv", text));
    assert_fails(opened, LimitExceeded, &["long.csv", "10000001 rows"]);
}

#[test]
fn a_person_or_a_camera_may_be_called_none() {
    let text = "path,person,camera,track,time\na.png,None,None,None,None";
    let dataset = Dataset::open(Folder::new().write("list.csv", text)).unwrap();
    let label = &dataset.labels().as_slice()[0];
    assert_eq!((label.known_person(), label.camera()), (Some("None"), Some("None")));
    assert_eq!((label.track(), label.time()), (None, None));
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_mutated_manifest_gives_whole_rows_or_names_the_file(bytes in mutations(CLEAN.into())) {
        match open(&bytes) {
            Ok(rows) => {
                let lines = bytes.split(|byte| b"\r\n".contains(byte)).count();
                prop_assert!((1..lines).contains(&rows.len()));
                prop_assert!(rows.iter().all(|(_, label)| label.known_person() != Some("")));
            }
            Err(error) => prop_assert!(error.to_string().contains("list.csv")),
        }
    }

    #[test]
    fn a_mutated_split_never_has_a_person_on_both_sides(bytes in mutations(SPLITS.into())) {
        match read_splits(Folder::new().write("splits.csv", bytes)) {
            Ok(splits) => for split in splits {
                prop_assert!(split.test().iter().all(|person| !split.train().contains(person)));
            },
            Err(error) => prop_assert!(error.to_string().contains("splits.csv")),
        }
    }
}

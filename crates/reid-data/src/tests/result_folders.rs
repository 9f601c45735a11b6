//! What a run may replace or remove in its folder.

use std::fs;

use reid_core::ErrorKind::Io;
use reid_core::{Error, Result};

use super::{Folder, assert_fails};
use crate::columns::Columns;
use crate::table::read_table;
use crate::{ResultFolder, write_atomically, write_csv};

impl Folder {
    /// Writes each file's name into it.
    fn run(&self, names: &[&str], inputs: &[&str]) -> Result<()> {
        let results = ResultFolder::new(self.path("out"));
        let results = names.iter().fold(results, |results, name| results.with_file(*name));
        results.with_inputs(inputs.iter().map(|name| self.path(name))).write(|folder| {
            names.iter().try_for_each(|name| {
                write_atomically(&folder.join(name), |file| file.write_all(name.as_bytes()))
            })
        })
    }

    fn listing(&self) -> String {
        let names = fs::read_dir(self.path("out")).unwrap().map(|own| own.unwrap().file_name());
        let mut names = Vec::from_iter(names.map(|name| name.into_string().unwrap()));
        names.retain(|name| name != ".reid-files");
        names.sort();
        names.join(" ")
    }
}

#[test]
fn only_stale_results_are_removed() {
    let folder = Folder::new();
    folder.run(&["edited", "kept", "read", "stale"], &[]).unwrap();
    folder.write("out/edited", "by the user");
    folder.write("out/notes", "the user's");
    folder.run(&["kept", "new"], &["out/../out/read"]).unwrap();
    assert_eq!(folder.listing(), "edited kept new notes read");
    folder.run(&["kept"], &[]).unwrap();
    assert_eq!(folder.listing(), "edited kept notes");
}

#[test]
fn neither_an_input_nor_a_file_of_the_users_is_replaced() {
    let folder = Folder::new();
    folder.run(&["a"], &[]).unwrap();
    folder.write("out/b", "the user's");
    assert_fails(folder.run(&["c", "a"], &["out/./a"]), Io, &["an input"]);
    assert_fails(folder.run(&["c", "b"], &[]), Io, &["no earlier result"]);
    assert_eq!(folder.listing(), "a b");
    assert_eq!(fs::read_to_string(folder.path("out/b")).unwrap(), "the user's");
}

#[test]
fn a_failed_run_removes_nothing_and_can_be_run_again() {
    let folder = Folder::new();
    folder.run(&["old"], &[]).unwrap();
    let failed = ResultFolder::new(folder.path("out")).with_file("new").write(|_| {
        folder.write("out/new", "half");
        Err(Error::input("the disk is full"))
    });
    assert!(failed.is_err());
    assert_eq!(folder.listing(), "new old");
    folder.run(&["new"], &[]).unwrap();
    assert_eq!(folder.listing(), "new");
}

#[test]
fn results_without_a_list_are_known_by_their_visits() {
    let folder = Folder::new();
    let visits = "person,camera,track,start,end\n1,door,4,0,1\n2,hall,2-7,0,1\n2,yard,3,0,1\n";
    for (name, text) in [
        ("visits.csv", visits),
        ("door.txt", "1,1,0,0,9,9\n2,-1,0,0,9,9\n"),
        ("hall-2.txt", "1 2 0 0 9 9\n"),
        ("empty.txt", "1,-1,0,0,9,9\n"),
        // The user's: tracks that are no people's numbers, a file of no camera, and other labels.
        ("yard.txt", "1,3,0,0,9,9\n"),
        ("hall.txt", "1,2,0,0,9,9\n"),
        ("people.csv", "path,person\na.png,1\n"),
    ] {
        folder.write(&format!("out/{name}"), text);
    }
    assert_fails(folder.run(&["yard.txt"], &[]), Io, &["no earlier result"]);
    folder.run(&["empty.txt", "visits.csv"], &[]).unwrap();
    assert_eq!(folder.listing(), "empty.txt hall.txt people.csv visits.csv yard.txt");
}

#[test]
fn formulas_are_written_as_text_and_read_back() {
    let (folder, texts) = (Folder::new(), ["=1+1", "@x", "-1+1", "+x", "'=1", "'a", "-1.5", "-"]);
    let path = folder.path("table.csv");
    write_csv(&path, ["name"].iter().chain(&texts).map(|text| [text.to_string()])).unwrap();
    let written = "name\n'=1+1\n'@x\n'-1+1\n'+x\n''=1\n'a\n-1.5\n-\n";
    assert_eq!(fs::read_to_string(&path).unwrap(), written);
    let read = read_table(&path, &["name"], &[], &Columns::default(), |row| {
        Ok(row.require("name")?.to_owned())
    });
    assert_eq!(read.unwrap().1, texts);
}

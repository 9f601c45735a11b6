//! The `reid` command from end to end, on generated people.

mod browser;
mod corrections;
mod counting;
mod days;
mod evaluating;
mod evidence;
mod galleries;
mod gallery_search;
mod gallery_upkeep;
mod linking;
mod manual;
mod models;
mod outputs;
mod own_data;
mod results;
#[cfg(feature = "serve")]
mod serving;
mod stored_json;
mod streams;
mod tracking;
mod tracks;
mod usage;
mod videos;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use reid::data::{Scene, write_png};
use serde_json::Value;
use tempfile::TempDir;

/// Text that a careless program would run as markup, SQL or a formula.
const HOSTILE: [&str; 4] =
    ["<script>alert(1)<script>", "'; DROP TABLE items; --", "=1+1", "\"><img src=x>"];

/// A temporary folder in which commands run.
struct Site(TempDir);

/// What a command printed.
#[derive(Debug)]
struct Printed {
    out: String,
    err: String,
}

impl Site {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With the crops `a/NN.png` and `b/NN.png` from two cameras, and the manifest `people.csv`.
    fn with_people(people: usize) -> Self {
        let (site, mut manifest) = (Self::new(), "path,person,camera\n".to_owned());
        for person in 0..people {
            for (number, camera) in ["a", "b"].into_iter().enumerate() {
                let name = format!("{camera}/{person:02}.png");
                site.draw(&name, person, number);
                manifest += &format!("{name},p{person},{camera}\n");
            }
        }
        site.write("people.csv", manifest);
        site
    }

    /// With `hostile.csv`, in which each hostile text is a person, and names their crops.
    fn with_hostile_names() -> Self {
        let (site, mut manifest) = (Self::new(), "path\tperson\tcamera\n".to_owned());
        let quoted = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
        for (person, name) in HOSTILE.into_iter().enumerate() {
            for (number, camera) in HOSTILE[..2].iter().enumerate() {
                let file = if cfg!(unix) { name.to_owned() } else { person.to_string() };
                let file = format!("{number}/{file}.png");
                site.draw(&file, person, number);
                manifest += &([&file, name, camera].map(quoted).join("\t") + "\n");
            }
        }
        site.write("hostile.csv", manifest);
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn draw(&self, name: &str, person: usize, camera: usize) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        write_png(self.path(name), &Scene::new().draw(person, camera, 0).unwrap()).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reid"));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    /// Runs the words of `line` and then `more`, and checks the exit status.
    #[track_caller]
    fn run_with(&self, status: i32, line: &str, more: &[&str]) -> Printed {
        let output = self.command(line).args(more).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(output.status.code(), Some(status), "reid {line}\n{out}\n{err}");
        Printed { out, err }
    }

    #[track_caller]
    fn run(&self, line: &str) -> Printed {
        self.run_with(0, line, &[])
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run_with(0, line, &["--json"]).out).unwrap()
    }

    /// Checks that the command fails, prints no result, and has `words` in its message.
    #[track_caller]
    fn fails(&self, status: i32, line: &str, words: &[&str]) {
        let printed = self.run_with(status, line, &[]);
        assert_eq!(printed.out, "", "reid {line}");
        assert_has(&printed.err, words);
    }
}

#[track_caller]
fn assert_has(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is missing from: {text}");
    }
}

/// One text field of each object in a list.
fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|object| object[field].as_str().unwrap()).collect()
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

//! Somebody who types a page's commands, and owns the files that they name.
//!
//! Each such file is made when it is first named. All show generated people, except the videos for
//! the detector, which are two seconds each of a real street.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::UNIX_EPOCH;
use std::{env, fs};

use reid::data::{Film, Scene, write_npy, write_png};
use reid::{Context, Image, Matrix};

use super::markdown::{Page, words};
use crate::Site;

/// The flags whose value need not exist.
const OUTPUTS: [&str; 2] = ["-o", "--gallery"];

pub(super) struct Reader {
    site: Site,
    /// The schema that stands for any gallery on a server.
    schema: String,
}

impl Reader {
    pub(super) fn new() -> Self {
        let schema = format!("manual_{}", UNIX_EPOCH.elapsed().unwrap().as_nanos());
        Self { site: Site::new(), schema }
    }

    /// Saves the files that `page` shows and runs its commands, in order.
    pub(super) fn follow(&self, page: &Page) {
        for block in &page.blocks {
            if let Some(file) = &block.file {
                let folder = file.split_once('/').map(|parts| parts.0);
                folder.into_iter().chain(block.text.split(',')).for_each(|name| self.provide(name));
                self.site.write(file, &block.text);
            } else if block.language == "sh" {
                let commands = block.commands().filter_map(|line| line.strip_prefix("reid "));
                commands.for_each(|command| self.run(&words(command)));
            }
        }
    }

    fn run(&self, words: &[&str]) {
        for pair in words.windows(2).filter(|pair| !OUTPUTS.contains(&pair[0])) {
            self.provide(pair[1].split('/').next().unwrap());
        }
        let words = Vec::from_iter(words.iter().map(|word| self.with_own_address(word)));
        if words[0] == "serve" {
            return self.serve(&words);
        }
        self.site.run_with(0, "", &Vec::from_iter(words.iter().map(String::as_str)));
    }

    /// Stops the server as soon as it has printed its address.
    fn serve(&self, words: &[String]) {
        let mut command = self.site.command("");
        let mut server = command.args(words).stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(server.stdout.take().unwrap()).lines().next();
        let _ = server.kill();
        server.wait().unwrap();
        assert!(address.is_some_and(|line| line.unwrap().starts_with("http://")), "{words:?}");
    }

    /// Puts the tests' server in the place of a database, and a file in that of a camera.
    fn with_own_address(&self, word: &str) -> String {
        let Some((head, _)) = word.split_once("://") else { return word.to_owned() };
        if head == "postgres" {
            let server = env::var("REID_POSTGRES_URL").unwrap();
            let joint = if server.contains('?') { '&' } else { '?' };
            return format!("{server}{joint}gallery={}", self.schema);
        }
        let camera = head.strip_suffix("rtsp").expect("a stand-in for this kind of URL");
        self.provide("door.mp4");
        format!("{camera}file://{}", self.site.path("door.mp4").display())
    }

    /// Makes the file or folder `name`, if the manual takes it for granted and it is not there.
    fn provide(&self, name: &str) {
        let (site, cx) = (&self.site, Context::new());
        let crowd = reid::data::Site::new().with_people(80).with_cameras(2).with_frames(2);
        match name {
            _ if site.path(name).exists() => {}
            "site.csv" | "monday.csv" => self.film(name, 14),
            "tuesday.csv" => self.film(name, 15),
            "people" => self.run(&words("link site.csv --preset fast -o people")),
            "site.reid" => {
                self.run(&words("link site.csv --preset fast --gallery site.reid -o day"))
            }
            "tracks.csv" => {
                crowd.write(site.path("day"), &cx).map(|()| self.lift(name, "day")).unwrap()
            }
            "new-camera.csv" => {
                crowd
                    .with_people(20)
                    .with_cameras(3)
                    .with_seed(1)
                    .write(site.path("new"), &cx)
                    .unwrap();
                self.lift(name, "new");
            }
            "labeled" => {
                let people = Scene::new().with_people(24).dataset().unwrap();
                people.write_tree(site.path(name), &cx).unwrap();
            }
            "crops" => {
                (0..20).for_each(|person| site.draw(&format!("crops/{person:02}.png"), person, 1))
            }
            "anna" => site.draw("anna/1.png", 7, 1),
            "query.png" => site.draw(name, 7, 0),
            "screenshot.png" => {
                let frame = Image::from_fn(320, 240, |x, y| [x as u8, y as u8, 90]).unwrap();
                write_png(site.path(name), &frame).unwrap();
            }
            "labels.csv" => {
                let rows = (0..40).map(|row| format!("{},{}\n", row / 2, row % 2));
                site.write(name, "person,camera\n".to_owned() + &String::from_iter(rows));
            }
            "vectors.npy" => {
                let wave = |row: usize, column: usize| ((row * 31 + column * 17) as f32).sin();
                let rows =
                    Matrix::from_fn(40, 8, |row, at| wave(row / 2, at) + 0.1 * wave(at, row));
                write_npy(site.path(name), &rows).unwrap();
            }
            "door.mp4" => self.street(name, "0"),
            "hall.mp4" => self.street(name, "4"),
            "door.txt" => {
                let rows = fs::read_to_string(real("sites/stadtmitte/view.txt")).unwrap();
                let frame = |row: &str| row.split(',').next().unwrap().parse::<u32>().unwrap();
                site.write(
                    name,
                    Vec::from_iter(rows.lines().filter(|row| frame(row) <= 50)).join("\n"),
                );
            }
            "yolox_nano.onnx" => site.write(name, fs::read(real(name)).unwrap()),
            "osnet.onnx" => site.write(name, fs::read(real("osnet_x0_25_msmt17.onnx")).unwrap()),
            _ => {}
        }
    }

    /// Writes the site file `name`, with the cameras `door` and `hall` on a `day` of March 2026.
    fn film(&self, name: &str, day: u64) {
        let film = Film::new().with_people(4).with_seconds(16.0).with_fps(3.0).with_seed(day);
        let write = if cfg!(ffmpeg) { Film::write_videos } else { Film::write };
        write(&film, self.site.path(&day.to_string()), &Context::new()).unwrap();
        let extension = if cfg!(ffmpeg) { ".mp4" } else { "" };
        let rows = [("door", "cam00"), ("hall", "cam01")].map(|(camera, file)| {
            format!("{camera},{day}/{file}.txt,{day}/{file}{extension},3,2026-03-{day} 09:00:00Z\n")
        });
        self.site.write(name, "camera,tracks,frames,fps,start\n".to_owned() + &rows.concat());
    }

    /// Copies the manifest in `folder` to `name`, one level up.
    fn lift(&self, name: &str, folder: &str) {
        let manifest = self.site.read(&format!("{folder}/tracks.csv"));
        self.site.write(name, manifest.replace("crops/", &format!("{folder}/crops/")));
    }

    fn street(&self, name: &str, start: &str) {
        let mut cut = Command::new("ffmpeg");
        cut.args(["-v", "error", "-ss", start, "-i", &real("sites/stadtmitte/view.mp4")]);
        cut.args(["-frames:v", "50", "-preset", "ultrafast"]).arg(self.site.path(name));
        assert!(cut.status().unwrap().success());
    }
}

fn real(file: &str) -> String {
    format!("{}/{file}", env::var("REID_DATA").unwrap())
}

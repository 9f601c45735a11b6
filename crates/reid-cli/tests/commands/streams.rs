//! `link --online` on streams.

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::channel;
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::Value;

use crate::Site;

const PASSWORD: &str = "hunter2";

/// A program that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// An RTSP server on loopback alone, and a camera that plays a street to it.
fn serve(site: &Site, port: u16) -> [Running; 2] {
    let settings = format!(
        "rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\n\
         rtmp: false\nhls: false\nwebrtc: false\nsrt: false\napi: false\nmetrics: false\n\
         pprof: false\nplayback: false\npaths: {{door: {{}}}}\n\
         authInternalUsers: [{{user: ann, pass: {PASSWORD}, permissions: [{{action: publish}}, {{action: read}}]}}]\n"
    );
    site.write("server.yml", settings);
    let mut server = Command::new(env::var("REID_MEDIAMTX").unwrap());
    let server =
        Running(server.arg(site.path("server.yml")).stdout(Stdio::null()).spawn().unwrap());
    let is_up = |_| {
        thread::sleep(Duration::from_millis(100));
        TcpStream::connect(("127.0.0.1", port)).is_ok()
    };
    assert!((0..300).any(is_up), "the server does not start");
    let mut camera = Command::new("ffmpeg");
    camera
        .args(["-v", "quiet", "-nostdin", "-re", "-stream_loop", "-1", "-i"])
        .arg(site.path("clip.mp4"));
    camera.args(["-c", "copy", "-f", "rtsp", "-rtsp_transport", "tcp", &url(port)]);
    [server, Running(camera.spawn().unwrap())]
}

fn url(port: u16) -> String {
    format!("rtsp://ann:{PASSWORD}@127.0.0.1:{port}/door")
}

#[test]
#[cfg_attr(
    not(all(unix, mediamtx, real_data, ffmpeg)),
    ignore = "needs REID_MEDIAMTX, REID_DATA and ffmpeg"
)]
fn it_outlasts_its_server_stops_on_a_signal_and_shows_no_password() {
    let (site, data) = (Site::new(), env::var("REID_DATA").unwrap());
    let mut clip = Command::new("ffmpeg");
    clip.args(["-v", "error", "-i", &format!("{data}/sites/stadtmitte/view.mp4")]);
    clip.args("-vf scale=416:-2 -c:v libx264 -preset ultrafast -g 7".split(' '));
    assert!(clip.arg(site.path("clip.mp4")).status().unwrap().success());
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let server = serve(&site, port);

    let mut link = site.command(&format!("link --online {} --gallery g -o out", url(port)));
    link.args(["--detector", &format!("{data}/yolox_nano.onnx")]).stdout(Stdio::piped());
    let mut link =
        Running(link.stderr(fs::File::create(site.path("log")).unwrap()).spawn().unwrap());
    let ((sender, lines), out) = (channel(), BufReader::new(link.0.stdout.take().unwrap()));
    thread::spawn(move || out.lines().map_while(Result::ok).try_for_each(|own| sender.send(own)));
    let wait_for = |event: &str| loop {
        let line = lines.recv_timeout(Duration::from_secs(120));
        let line = line.unwrap_or_else(|_| panic!("no `{event}`: {}", site.read("log")));
        assert!(!line.contains(PASSWORD), "{line}");
        let line: Value = serde_json::from_str(&line).unwrap();
        if line["event"] == event {
            break line;
        }
    };

    assert_eq!(wait_for("appeared")["camera"], "door");
    thread::sleep(Duration::from_secs(3));
    drop(server);
    wait_for("disconnected");
    wait_for("final");
    let _server = serve(&site, port);
    wait_for("connected");
    wait_for("appeared");
    assert!(Command::new("kill").arg(link.0.id().to_string()).status().unwrap().success());
    let people = wait_for("stopped")["people"].as_u64().unwrap();
    assert!(link.0.wait().unwrap().success() && people >= 1);

    assert_eq!(site.json("info g")["visits"], site.read("out/visits.csv").lines().count() - 1);
    for name in ["log", "g", "out/visits.csv", "out/site.model"] {
        assert!(!String::from_utf8_lossy(&fs::read(site.path(name)).unwrap()).contains(PASSWORD));
    }
}

#[test]
fn a_wrong_call_shows_no_password() {
    for (more, cause) in
        [("", "--online"), ("door.mp4 --online", "not both"), ("--online", "--detector")]
    {
        let printed = Site::new().run_with(2, &format!("link {} {more} -o out", url(1)), &[]);
        assert!(printed.err.contains(cause) && !printed.err.contains(PASSWORD), "{printed:?}");
    }
}

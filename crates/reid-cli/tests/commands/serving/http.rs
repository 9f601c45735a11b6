//! A server that ends with its test, and a client that sends exactly what it is given.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;
use std::{env, fs};

use serde_json::Value;

use super::{list, text};
use crate::{Site, assert_has};

pub(crate) struct Served {
    pub(super) process: Child,
    pub(super) port: u16,
    pub(super) secret: String,
}

impl Served {
    /// Its temporary files go to the site's folder `tmp`, and it looks for programs in `bin` first.
    pub(crate) fn start(site: &Site, what: &str) -> Self {
        fs::create_dir_all(site.path("tmp")).unwrap();
        let mut command = site.command(&format!("serve {what} --port 0"));
        let programs = env::var_os("PATH").unwrap_or_default();
        let programs = [site.path("bin")].into_iter().chain(env::split_paths(&programs));
        command.env("PATH", env::join_paths(programs).unwrap());
        command.env("TMPDIR", site.path("tmp")).stdout(Stdio::piped());
        let mut process =
            command.stderr(fs::File::create(site.path("log")).unwrap()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next();
        let line = line.unwrap_or_else(|| panic!("{}", site.read("log"))).unwrap();
        let rest = line.strip_prefix("http://127.0.0.1:").and_then(|own| own.strip_suffix('/'));
        let (port, secret) = rest.and_then(|own| own.split_once('/')).expect(&line);
        Self { process, port: port.parse().unwrap(), secret: secret.to_owned() }
    }

    /// Sends the request's first line and `headers`, with the usual `Host` unless there is one.
    pub(super) fn open(&self, method: &str, target: &str, headers: &[&str]) -> TcpStream {
        let mut head = format!("{method} {target} HTTP/1.1\r\nConnection: close\r\n");
        if !headers.iter().any(|header| header.starts_with("Host:")) {
            head += &format!("Host: 127.0.0.1:{}\r\n", self.port);
        }
        head.extend(headers.iter().map(|header| format!("{header}\r\n")));
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream.write_all(format!("{head}\r\n").as_bytes()).unwrap();
        stream
    }

    pub(super) fn target(&self, path: &str) -> String {
        format!("/{}/{path}", self.secret)
    }

    pub(super) fn send(&self, method: &str, path: &str, headers: &[&str], body: &[u8]) -> Reply {
        let length = format!("Content-Length: {}", body.len());
        let mut stream = self.open(method, &self.target(path), &[headers, &[&length]].concat());
        // A refusal may come before the body is wanted.
        let _ = stream.write_all(body);
        Reply::read(stream)
    }

    pub(crate) fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], b"")
    }

    pub(super) fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, &["Content-Type: application/json"], body.to_string().as_bytes())
    }

    pub(super) fn people(&self) -> Vec<Value> {
        list(&self.get("api/people").json()["people"]).to_vec()
    }

    /// The visit that stands for each person.
    pub(super) fn keys(&self) -> Vec<String> {
        self.people().iter().map(|person| text(&person["key"]).to_owned()).collect()
    }

    #[cfg(unix)]
    pub(super) fn interrupt(&mut self) {
        let mut kill = std::process::Command::new("kill");
        assert!(kill.args(["-INT", &self.process.id().to_string()]).status().unwrap().success());
        assert!(self.process.wait().unwrap().success());
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub(crate) struct Reply {
    pub(super) status: u16,
    head: String,
    pub(super) body: Vec<u8>,
}

impl Reply {
    pub(super) fn read(stream: TcpStream) -> Self {
        let (mut stream, mut head) = (BufReader::new(stream), String::new());
        while stream.read_line(&mut head).unwrap() > 2 {}
        let mut reply = Self { status: head[9..12].parse().unwrap(), head, body: Vec::new() };
        reply.body = vec![0; reply.header("content-length").unwrap().parse().unwrap()];
        stream.read_exact(&mut reply.body).unwrap();
        reply
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// The body of a success, which is of `media_type`.
    #[track_caller]
    pub(super) fn bytes(&self, media_type: &str) -> &[u8] {
        assert_eq!(self.status, 200, "{}", String::from_utf8_lossy(&self.body));
        assert_eq!(self.header("content-type").unwrap().split(';').next(), Some(media_type));
        &self.body
    }

    #[track_caller]
    pub(super) fn text(&self, media_type: &str) -> String {
        String::from_utf8(self.bytes(media_type).to_vec()).unwrap()
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(self.bytes("application/json")).unwrap()
    }

    /// Checks for an error that has `words` in its message, and nothing else.
    #[track_caller]
    pub(super) fn fails(&self, status: u16, words: &str) {
        assert_eq!(self.status, status, "{words}: {}", String::from_utf8_lossy(&self.body));
        let error: Value = serde_json::from_slice(&self.body).unwrap();
        assert_eq!(error.as_object().unwrap().len(), 1);
        assert_has(text(&error["error"]), &[words]);
    }
}

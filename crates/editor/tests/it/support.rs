//! A server in a scratch folder, and a client for it.

use std::fs;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::PathBuf;

use gridloom_editor::Editor;
use serde_json::{Value, json};

/// The eight-node cluster of Manacero et al., with 20 tasks at once.
pub(crate) const CLUSTER: &str = "VERSION 1
CLUSTER gspd 8 768.9 100 0.01 RoundRobin
LOAD RANDOM TASKS 20 WORK 384.45 DATA 0.001
";

pub(crate) struct Served {
    scratch: tempfile::TempDir,
    pub(crate) address: SocketAddr,
    pub(crate) token: String,
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) head: String,
    pub(crate) body: String,
}

impl Served {
    /// Serves the folder `work` of a scratch folder, so that `../` is outside yet ours.
    pub(crate) fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        fs::create_dir_all(scratch.path().join("work/inner")).unwrap();
        let server = Editor::new(scratch.path().join("work"))
            .with_port(0)
            .bind()
            .unwrap();
        let (address, token) = (
            server.address(),
            server.url().split('/').nth(3).unwrap().to_owned(),
        );
        std::thread::spawn(|| server.serve());
        Self {
            scratch,
            address,
            token,
        }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join("work").join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The headers that the editor's own page sends.
    pub(crate) fn own_headers(&self) -> String {
        format!("Host: {0}\r\nOrigin: http://{0}\r\n", self.address)
    }

    pub(crate) fn send(&self, line: &str, headers: &str, body: &str) -> Reply {
        let mut stream = TcpStream::connect(self.address).unwrap();
        let request = format!("{line} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n{body}");
        // A server that refuses early may close before all is written or read.
        _ = stream.write_all(request.as_bytes());
        let mut reply = String::new();
        _ = stream.read_to_string(&mut reply);
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        Reply {
            status: head[9..12].parse().unwrap(),
            head: head.to_owned(),
            body: body.to_owned(),
        }
    }

    pub(crate) fn get(&self, path: &str) -> Reply {
        self.send(
            &format!("GET /{}/{path}", self.token),
            &self.own_headers(),
            "",
        )
    }

    pub(crate) fn post(&self, name: &str, request: Value) -> (u16, Value) {
        let body = request.to_string();
        let headers = format!("{}Content-Length: {}\r\n", self.own_headers(), body.len());
        let reply = self.send(&format!("POST /{}/api/{name}", self.token), &headers, &body);
        (reply.status, serde_json::from_str(&reply.body).unwrap())
    }

    #[track_caller]
    pub(crate) fn call(&self, name: &str, request: Value) -> Value {
        let (status, answer) = self.post(name, request);
        assert_eq!(status, 200, "{name}: {answer}");
        answer
    }

    pub(crate) fn model(&self, text: &str) -> Value {
        self.call("parse", json!({ "text": text }))["model"].take()
    }

    /// Saves, agreeing to whatever the format loses.
    pub(crate) fn save_despite_losses(&self, mut request: Value) -> (u16, Value) {
        let (status, answer) = self.post("save", request.clone());
        if answer["losses"].is_null() {
            return (status, answer);
        }
        request["accepted_losses"] = answer["losses"].clone();
        self.post("save", request)
    }

    /// The first status of a run that `until` accepts.
    pub(crate) fn await_status(&self, run: &Value, until: impl Fn(&Value) -> bool) -> Value {
        loop {
            let status = self.call("runs/status", run.clone());
            if until(&status) || status["state"] != "running" {
                return status;
            }
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
    }

    pub(crate) fn simulate(&self, model: &Value, file: Option<&str>, policies: &[&str]) -> Value {
        let run = self.call(
            "runs/start",
            json!({ "model": model, "file": file, "seed": 1, "policies": policies }),
        );
        self.await_status(&run, |_| false)
    }
}

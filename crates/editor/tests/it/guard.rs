//! Only the editor's own page gets an answer.

use std::path::Path;

use crate::support::Served;

#[test]
fn it_listens_on_loopback_with_a_token_of_its_own() {
    let (one, other) = (Served::new(), Served::new());
    assert!(one.address.ip().is_loopback());
    assert_eq!(one.token.len(), 32);
    assert_ne!(one.token, other.token);
}

#[test]
fn a_request_without_the_token_is_refused() {
    let served = Served::new();
    let token = &served.token;
    let status = |line: &str| served.send(line, &served.own_headers(), "").status;
    for (method, path) in [
        ("GET", "/"),
        ("GET", "/js/main.js"),
        ("POST", "/api/session"),
    ] {
        assert_eq!(status(&format!("{method} /{token}{path}")), 200);
        for wrong in [
            String::new(),
            format!("/{}", &token[..31]),
            format!("/{}x", &token[..31]),
            format!("/x/{token}"),
        ] {
            assert_eq!(
                status(&format!("{method} {wrong}{path}")),
                403,
                "{wrong}{path}"
            );
        }
    }
}

#[test]
fn a_foreign_origin_or_host_is_refused_despite_the_token() {
    let served = Served::new();
    let (address, port) = (served.address, served.address.port());
    let status = |headers: String| {
        served
            .send(&format!("POST /{}/api/session", served.token), &headers, "")
            .status
    };
    assert_eq!(
        status(format!(
            "Host: localhost:{port}\r\nOrigin: http://localhost:{port}\r\n"
        )),
        200
    );
    for origin in [
        "http://example.invalid",
        "null",
        "http://127.0.0.1",
        &format!("http://{address}.example.invalid"),
    ] {
        assert_eq!(
            status(format!("Host: {address}\r\nOrigin: {origin}\r\n")),
            403,
            "{origin}"
        );
    }
    assert_eq!(status(format!("Host: {address}\r\n")), 403);
    for host in [
        "example.invalid",
        "localhost.example.invalid",
        "localhost:1@example.invalid",
    ] {
        assert_eq!(
            status(format!(
                "Host: {host}:{port}\r\nOrigin: http://{host}:{port}\r\n"
            )),
            403,
            "{host}"
        );
    }
}

#[test]
fn an_oversized_request_is_refused_whether_or_not_it_says_so() {
    let served = Served::new();
    let line = format!("POST /{}/api/parse", served.token);
    let send = |header: &str, body: &str| {
        served
            .send(&line, &(served.own_headers() + header), body)
            .status
    };
    assert_eq!(send("Content-Length: 16777217\r\n", ""), 413);
    let chunked = format!("1000001\r\n{}\r\n0\r\n\r\n", " ".repeat(0x100_0001));
    assert_eq!(send("Transfer-Encoding: chunked\r\n", &chunked), 413);
}

#[test]
fn a_malformed_request_gets_an_error() {
    let served = Served::new();
    for body in ["", "{", "[]", "{\"model\": 3}", &"[".repeat(100_000)] {
        let headers = format!("{}Content-Length: {}\r\n", served.own_headers(), body.len());
        assert_eq!(
            served
                .send(&format!("POST /{}/api/check", served.token), &headers, body)
                .status,
            422
        );
    }
}

#[test]
fn every_asset_is_in_the_binary_and_may_load_nothing_from_elsewhere() {
    let served = Served::new();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    let mut pending = vec![root.clone()];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let reply = served.get(
            &path
                .strip_prefix(&root)
                .unwrap()
                .to_string_lossy()
                .replace('\\', "/"),
        );
        assert_eq!(
            reply.body,
            std::fs::read_to_string(&path).unwrap(),
            "{path:?}"
        );
        assert!(
            reply
                .head
                .contains("content-security-policy: default-src 'self';")
        );
    }
    assert_eq!(served.get("../Cargo.toml").status, 404);
}

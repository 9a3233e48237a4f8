//! `gridloom edit`.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use crate::support::Scratch;

#[test]
fn it_prints_the_address_of_a_page_for_the_models_folder() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("models")).unwrap();
    let mut command = scratch.command(&["edit", "models/new.iconic", "--port", "0", "--json"]);
    let mut server = command.stdout(Stdio::piped()).spawn().unwrap();
    let printed = serde_json::Deserializer::from_reader(server.stdout.take().unwrap());
    let printed: serde_json::Value = printed.into_iter().next().unwrap().unwrap();

    let url = printed["url"].as_str().unwrap();
    let (host, path) = url
        .strip_prefix("http://")
        .unwrap()
        .split_once('/')
        .unwrap();
    let mut page = String::new();
    let fetched = TcpStream::connect(host).and_then(|mut stream| {
        write!(
            stream,
            "GET /{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n"
        )?;
        stream.read_to_string(&mut page)
    });
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(fetched.is_ok() && page.contains("Draw a grid"), "{page}");
    assert!(printed["folder"].as_str().unwrap().ends_with("models"));
}

#[test]
fn a_missing_folder_is_an_error() {
    let message = Scratch::new()
        .run(&["edit", "absent/m.iconic", "--port", "0"])
        .failure(1);
    assert!(message.contains("cannot open ./absent"), "{message}");
}

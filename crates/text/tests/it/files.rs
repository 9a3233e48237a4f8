use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::symlink;
use std::path::Path;

use gridloom_text::files::{Conflict, FileSet, Spool, is_stream};

#[test]
fn a_file_is_known_under_every_name() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("input"), "jobs").unwrap();
    fs::write(at("twin"), "jobs").unwrap();
    fs::create_dir(at("sub")).unwrap();
    fs::hard_link(at("input"), at("hard")).unwrap();
    symlink("../input", at("sub/soft")).unwrap();
    symlink(".", at("here")).unwrap();
    let reads = FileSet::new().with_inputs([at("input")]);
    for name in ["input", "hard", "sub/soft", "sub/../input", "here/input"] {
        let conflict = reads.clone().with_outputs([at(name)]).check();
        assert!(
            matches!(conflict, Err(Conflict::Overwrite { .. })),
            "{name}"
        );
        let rewrite = FileSet::new().with_rewrite(at("input"), at(name));
        assert_eq!(rewrite.check(), Ok(()), "{name}");
        assert!(
            rewrite.with_inputs([at("input")]).check().is_err(),
            "{name}"
        );
    }
    let harmless = [
        at("twin"),
        at("new"),
        "/dev/null".into(),
        "/dev/null".into(),
    ];
    assert_eq!(reads.with_outputs(harmless).check(), Ok(()));
}

#[test]
fn a_dangling_link_is_the_file_that_it_would_make() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    symlink("a.csv", at("b.csv")).unwrap();
    symlink("b.csv", at("c.csv")).unwrap();
    let conflict = FileSet::new()
        .with_outputs([at("a.csv"), at("c.csv")])
        .check();
    assert!(matches!(conflict, Err(Conflict::Collision { .. })));
    gridloom_text::output::write(at("c.csv"), "new").unwrap();
    assert_eq!(fs::read_to_string(at("a.csv")).unwrap(), "new");
}

#[test]
fn only_pipes_and_devices_are_streams() {
    let streams =
        ["-", "/dev/null", "Cargo.toml", "src", "missing"].map(|p| is_stream(Path::new(p)));
    assert_eq!(streams, [true, true, false, false, false]);
}

#[test]
fn readers_of_a_spool_may_overtake_each_other() {
    let bytes: Vec<u8> = (0..=255).collect();
    let spool = Spool::new(&bytes[..]).unwrap();
    let mut passes = [(spool.reader(), Vec::new()), (spool.reader(), Vec::new())];
    for step in 0..40 {
        let (reader, seen) = &mut passes[step % 2];
        reader.take(step as u64).read_to_end(seen).unwrap();
    }
    assert_eq!(passes.map(|(_, seen)| seen), [bytes.clone(), bytes.clone()]);
}

#[test]
fn a_spool_copies_no_more_than_is_read_or_allowed() {
    let spool = Spool::with_limit(io::repeat(0), 1000).unwrap();
    spool.reader().read_exact(&mut [0; 1000]).unwrap();
    for _ in 0..2 {
        let error = io::copy(&mut spool.reader(), &mut io::sink()).unwrap_err();
        assert!(
            error.to_string().contains("limit of 1,000 bytes"),
            "{error}"
        );
    }
}

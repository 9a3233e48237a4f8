//! A folder of Slurm's exports, whose files are the parts of the input between bytes of 255.
#![no_main]

mod sites;

const FILES: [&str; 8] = [
    "slurm.conf",
    "config.txt",
    "nodes.txt",
    "partitions.txt",
    "qos.txt",
    "associations.txt",
    "events.txt",
    "reservations.txt",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // An include must not reach outside the scratch folder.
    let text = String::from_utf8_lossy(bytes)
        .to_lowercase()
        .replace('\0', "");
    if text.contains("include") && text.contains('/') {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    for (name, part) in FILES.iter().zip(bytes.split(|&byte| byte == 255)) {
        std::fs::write(folder.path().join(name), part).unwrap();
    }
    sites::check(gridloom::cluster::Site::open(folder.path()).map(|opened| opened.site));
});

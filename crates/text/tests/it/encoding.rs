use std::io::BufReader;

use gridloom_text::read_to_string;
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_encoding_gives_the_same_text_at_any_buffer_size(text in "ab[a-zé€𝄞\n]{0,30}", buffer in 1..9usize) {
        let windows = text.replace('\n', "\r\n");
        for saved in [format!("\u{feff}{windows}"), windows] {
            let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [saved.as_bytes(), &little, &big] {
                prop_assert_eq!(&read_to_string(BufReader::with_capacity(buffer, bytes), 999).unwrap(), &text);
            }
        }
    }
}

#[test]
fn windows_latin1_is_decoded() {
    assert_eq!(
        read_to_string(&b"\x80 \x93S\xe3o\x94"[..], 99).unwrap(),
        "€ “São”"
    );
}

#[test]
fn broken_or_endless_text_is_refused() {
    for bytes in [
        &b"\xff\xfea\0b"[..],
        b"\xff\xfea\0\x34\xd8",
        b"\xff\xfe\x34\xd8a\0",
    ] {
        assert!(
            read_to_string(bytes, 99)
                .unwrap_err()
                .to_string()
                .contains("UTF-16")
        );
    }
    let endless = BufReader::new(std::io::repeat(b'a'));
    assert!(
        read_to_string(endless, 1000)
            .unwrap_err()
            .to_string()
            .contains("limit of 1000 bytes")
    );
}

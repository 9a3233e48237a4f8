use gridloom_text::table::{DecimalMark, Error, Reader, Writer};
use proptest::prelude::*;

fn try_read(bytes: &[u8]) -> Result<Vec<(String, f64)>, Error> {
    let mut reader = Reader::new(bytes, &["name", "wait_s"])?;
    let (name, wait) = (reader.require(&["name"])?, reader.require(&["wait_s"])?);
    let mut rows = Vec::new();
    while let Some(row) = reader.read_row()? {
        rows.push((row.text(name).into_owned(), row.required_number(wait)?));
    }
    Ok(rows)
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = "\u{feff}name\twait_s\r\né\t1234.5\r\nb\t2"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        "name,wait_s\né,1234.5\nb,2\n",
        "\u{feff}NAME , Wait (s)\r\n é , 1234.5 \r\n\r\n,\r\nb,2",
        "wait_s;name\r1234,5;é\r2;b\r",
        "sep=;\nname;wait_s;\né;1.234,5;\nb;2;\n",
        "Waits, by name\nExported,2024\n\nname,wait_s,note\né,\"1,234.5\",x\n# a comment\nb,2.0\n",
        "A title;;\nname;wait_s;x\né;1\u{a0}234,5;1\nb;2;1\n",
        "name|wait_s\né|1.2345e3\nb|+2\n",
        "name   wait_s\né      1234.5\nb         2\n",
    ];
    for bytes in texts
        .map(str::as_bytes)
        .into_iter()
        .chain([&utf16[..], b"name,wait_s\n\xe9,1234.5\nb,2\n"])
    {
        let rows =
            try_read(bytes).unwrap_or_else(|error| panic!("{}: {error}", bytes.escape_ascii()));
        assert_eq!(rows, [("é".to_owned(), 1234.5), ("b".to_owned(), 2.0)]);
    }
}

#[test]
fn a_bare_column_needs_no_header() {
    for text in [
        "1.5\n20\n",
        "1,5\n20\n",
        "1.5,\n20,\n",
        "1,5;\n20;\n",
        "1,5\n20,0\n",
        "My waits, in seconds\nwait_s\n1,5\n20,0\n",
        "Title\nother\n1.5\n20",
    ] {
        let mut reader = Reader::new(text.as_bytes(), &["wait_s"]).unwrap();
        assert_eq!(reader.names().len(), 1, "{text}");
        let values: Vec<_> = std::iter::from_fn(|| {
            reader
                .read_row()
                .unwrap()
                .map(|row| row.required_number(0).unwrap())
        })
        .collect();
        assert_eq!(values, [1.5, 20.0], "{text}");
    }
}

#[test]
fn a_fault_is_named_at_its_line() {
    let long = format!("name,wait_s\na,1\n{},1\n", "x".repeat(3 << 20));
    for (text, fault) in [
        (
            "name,wait_s\r\n\r\n\"a\r\nb\",1\r\nc,x\r\n",
            "line 5, column `wait_s`: expected a number, found `x`",
        ),
        (
            "name,wait_s\na,1\nb,inf",
            "line 3, column `wait_s`: expected a finite number",
        ),
        (
            "name,wait_s\na,NA\n",
            "line 2, column `wait_s`: expected a number, found no value",
        ),
        ("name,wait_s\na,1,5\n", "line 2: expected 2 cells, found 3"),
        (
            "wait_s,name\n1,a\n2,\"b\n3,c\n",
            "line 3: a quotation mark is never closed",
        ),
        (
            "name;wait_s\na;1,234\n",
            "line 2, column `wait_s`: `1,234` is ambiguous",
        ),
        (
            "name;wait_s\na;1.234\n",
            "line 2, column `wait_s`: `1.234` is ambiguous",
        ),
        (
            "name,wait_s,Name\na,1,b\n",
            "line 1: two columns are called `name`",
        ),
        (
            "name,delay\na,1\n",
            "line 1: expected a column `wait_s`, found `name`, `delay`",
        ),
        (" \n", "the file is empty"),
        ("PK\x03\x04", "this is a workbook"),
        (&long, "line 3: the row is longer than the limit"),
    ] {
        let message = try_read(text.as_bytes()).unwrap_err().to_string();
        assert!(message.starts_with(fault), "{message}");
    }
}

#[test]
fn other_cells_or_the_caller_settle_a_doubtful_number() {
    assert_eq!(
        try_read(b"name;wait_s\na;1.234\nb;0,5\n").unwrap()[0].1,
        1234.0
    );
    assert_eq!(
        try_read(b"name;wait_s\na;1.234\nb;0.5\n").unwrap()[0].1,
        1.234
    );
    let mut reader = Reader::new(&b"1,234\n"[..], &[])
        .unwrap()
        .with_decimal_mark(DecimalMark::Comma);
    assert_eq!(
        reader.read_row().unwrap().unwrap().number(0).unwrap(),
        Some(1.234)
    );
}

#[test]
fn a_value_that_looks_like_a_comment_is_kept() {
    let mut writer = Writer::new(Vec::new(), &["name", "wait_s"]).unwrap();
    writer
        .text("# 1")
        .unwrap()
        .number(2.0)
        .unwrap()
        .end_row()
        .unwrap();
    assert_eq!(
        try_read(&writer.finish().unwrap()).unwrap(),
        [("# 1".to_owned(), 2.0)]
    );
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn written_rows_read_back_and_hold_no_formula(
        rows in prop::collection::vec(("[-=+@'\"a-c,;#é]([-=+@'\"a-c,;#é \n]{0,5}[a-c])?", -1e9..1e9f64), 1..8),
    ) {
        let mut writer = Writer::new(Vec::new(), &["name", "wait_s"]).unwrap();
        for (name, wait) in &rows {
            writer.text(name).unwrap().number(*wait).unwrap().end_row().unwrap();
        }
        let bytes = writer.finish().unwrap();
        for record in csv::Reader::from_reader(&bytes[..]).records() {
            prop_assert!(!record.unwrap()[0].starts_with(['=', '+', '-', '@']));
        }
        prop_assert_eq!(try_read(&bytes).unwrap(), rows);
    }
}

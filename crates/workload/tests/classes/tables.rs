use gridloom_core::{Law, PoolUnit};
use gridloom_workload::classes::{Class, ClassTable};
use proptest::prelude::*;

use crate::{config, fixture, lu_classes};

const HEADER: &str = "class,arrivals_per_hour,services_per_hour,nodes";

fn read(text: &str) -> Result<ClassTable, String> {
    ClassTable::read(text.as_bytes()).map_err(|error| error.to_string())
}

fn written(table: &ClassTable) -> String {
    let mut bytes = Vec::new();
    table.write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn spreadsheet_forms_read_as_the_clean_file() {
    let clean = fixture("classes/lu-2006.csv");
    let european = clean.replace(',', ";").replace('.', ",");
    for text in [
        clean.clone(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("Peak hours;;;\n;;;\n{}\n;;;\n", european.to_uppercase()),
        clean
            .replace(
                HEADER,
                "Classes,Arrival rate (jobs/hour),Service Rate,Nodes Required",
            )
            .replace(',', "\t"),
        clean.replace('\n', ",a note\n"),
    ] {
        assert_eq!(read(&text), Ok(lu_classes()), "{text}");
    }
    assert_eq!(written(&lu_classes()), clean);
}

#[test]
fn the_first_release_s_table_opens() {
    let text = fixture("compat/v1/classes.csv");
    let wide = Class::new("=wide", 1.5, 0.75, 16.0)
        .with_intensity(2.0)
        .with_gap_law(Law::Constant { value: 1.0 })
        .with_service_law(Law::LogNormal {
            median: 1.0,
            sigma: 0.5,
        });
    let table = ClassTable::new([Class::new("short", 24.0, 12.0, 2.5), wide])
        .unwrap()
        .with_unit(PoolUnit::Processors);
    assert_eq!(read(&text).as_ref(), Ok(&table));
    assert_eq!(written(&table), text);
}

#[test]
fn a_name_that_would_be_read_back_as_a_comment_is_refused() {
    assert!(ClassTable::new([Class::new("# 1", 1.0, 1.0, 1.0)]).is_err());
    let table = ClassTable::new([Class::new("#1", 1.0, 1.0, 1.0)]).unwrap();
    assert_eq!(read(&written(&table)), Ok(table));
}

#[test]
fn a_law_without_a_rate_is_in_seconds() {
    let table =
        read("class,arrival_rate,service_rate,cores,service_law\nA,6,,2,\"uniform(0, 1800)\"")
            .unwrap();
    assert_eq!(
        (table.classes()[0].services_per_hour, table.unit()),
        (4.0, PoolUnit::Processors)
    );
}

#[test]
fn faults_name_their_line_and_cause() {
    for (rest, expected) in [
        (
            "\nA,1,1,1\nB,x,1,1",
            "line 3, column `arrivals_per_hour`: expected a number, found `x`",
        ),
        (
            "\nA,1,0,1",
            "line 2: class `A`: services per hour must be between 1e-9 and 1e9, found 0.0",
        ),
        (
            "\nA,-1,1,1",
            "line 2: class `A`: arrivals per hour must be 0, or between",
        ),
        (
            "\nA,1,1,",
            "line 2, column `nodes`: expected a number, found no value",
        ),
        (
            "\nA,1,1,1\nA,2,2,2",
            "line 3, column `class`: `A` is on line 2 too",
        ),
        ("\n,1,1,1", "line 2: a class needs a name"),
        (
            "\nA,1,1,1\nTotal,1,1,1",
            "line 3, column `class`: a row of totals",
        ),
        ("\n", "the table has no classes"),
        (
            ",intensty\nA,1,1,1,2",
            "unknown column `intensty`; did you mean `intensity`?",
        ),
        (
            ",gap_law\nA,1,1,1,constant(0)",
            "line 2: class `A`: the gap law must have a mean",
        ),
        (
            ",unit\nA,1,1,1,nodes\nB,1,1,1,cores",
            "line 3, column `unit`: the table counts nodes",
        ),
        (
            ",version\nA,1,1,1,2",
            "line 2, column `version`: this table is newer",
        ),
    ] {
        let error = read(&format!("{HEADER}{rest}")).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
    let many: String = (0..=ClassTable::MAX_CLASSES)
        .map(|index| format!("\n{index},1,1,1"))
        .collect();
    assert!(
        read(&format!("{HEADER}{many}"))
            .unwrap_err()
            .contains("limit of 10000 classes")
    );
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_table_survives_a_trip_through_csv(
        rows in prop::collection::btree_map("[=<é'\"a-z][;,\" a-z]{0,5}[A-Z]", (1e-6..1e6, 1e-6..1e6, 0.1..500.0, any::<bool>()), 1..6),
    ) {
        let class = |(name, &(arrivals, services, width, odd)): (&String, &(f64, f64, f64, bool))| {
            let class = Class::new(name.as_str(), arrivals, services, width);
            if odd { class.with_intensity(0.1).with_service_law(Law::Gamma { shape: width, scale: 2.0 }) } else { class }
        };
        let table = ClassTable::new(rows.iter().map(class)).unwrap();
        prop_assert_eq!(read(&written(&table)), Ok(table));
    }
}

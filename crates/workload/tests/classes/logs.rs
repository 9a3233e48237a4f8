use gridloom_core::PoolUnit;
use gridloom_workload::classes::{Class, Finder, ReadOptions, feature};

use crate::{assert_near, fixture};

#[test]
fn the_classes_planted_in_the_bundled_log_are_recovered_job_for_job() {
    let text = fixture("classes/accounting.csv");
    let found = Finder::new()
        .find(&ReadOptions::new().read(text.as_bytes()).unwrap())
        .unwrap();
    assert_eq!((found.knee, found.unit), (4, PoolUnit::Nodes));
    assert_eq!(found.features, feature::PAPER);
    let planted = [
        ("ingest", 7.0, 300.0, 1.5),
        ("cleanse", 4.0, 900.0, 14.0),
        ("match", 3.0, 3600.0, 5.0),
        ("archive", 1.5, 9000.0, 10.0),
    ];
    assert_eq!(found.labels.len(), text.lines().count() - 1);
    for (line, &label) in text.lines().skip(1).zip(&found.labels) {
        assert!(line.ends_with(planted[label].0), "{line}");
    }
    for (class, (_, rate, run_time, width)) in found.classes.iter().zip(planted) {
        let error = (class.peak_jobs as f64).sqrt().recip();
        assert_near(class.arrivals_per_hour / rate, 1.0, 3.0 * error);
        assert_near(class.mean_run_time_s / run_time, 1.0, 3.0 * 0.36 * error);
        assert_near(class.width / width, 1.0, error);
    }
}

#[test]
fn every_spelling_of_a_log_gives_the_same_class() {
    let tokyo = || ReadOptions::new().with_time_zone("+09:00".parse().unwrap());
    for (format, text) in [
        (
            ReadOptions::new(),
            "submit,elapsed,nodes\n32400,1800,2\n39600,5400,4\n",
        ),
        (
            ReadOptions::new(),
            "submit,elapsed,nodes\n\"32,400.0\",30m,2\n\"39,600.0\",1h30m,4\n",
        ),
        (
            ReadOptions::new(),
            "Jobs\n\nSubmit Time;Elapsed (h);NNodes\n31.01.2024 09:00;0,5;2\n31.01.2024 11:00;1,5;4\n",
        ),
        (
            ReadOptions::new(),
            "arrival_h,run_time,nodes\n9,00:30:00,2\n11,0-01:30:00,4\n12,-1,4\n13,,\n",
        ),
        (
            ReadOptions::new(),
            "submit,start,end,nodes\n2024-01-31 11:00,2024-01-31 23:00,2024-02-01 00:30,4\n2024-01-31 9:00,2024-01-31 9:00,2024-01-31 9:30,2\n2024-01-31 9:10,Unknown,Unknown,2\n",
        ),
        (
            ReadOptions::new()
                .with_column("Submit", "in")
                .with_column("elapsed", "took (min)"),
            "in,took (min),nodes\n32400,30,2\n39600,90,4\n",
        ),
        (
            tokyo(),
            "submit,elapsed,nodes\n2024-01-31T00:00:00Z,1800,2\n1706666400,5400,4\n",
        ),
        (
            tokyo(),
            "submit,elapsed,nodes\n2024-01-31 09:00,1800,2\n2024-01-31 11:00,5400,4\n",
        ),
    ] {
        assert!(format.recognises(text.as_bytes()), "{text}");
        let log = format
            .read(text.as_bytes())
            .unwrap_or_else(|error| panic!("{error} in {text}"));
        let found = Finder::new().with_classes(1).find(&log).unwrap();
        assert_eq!(
            found.table.classes(),
            [Class::new("A", 0.5, 1.0, 3.0)],
            "{text}"
        );
    }
}

#[test]
fn any_column_can_be_a_feature() {
    let text = "submit,elapsed,cpus,Memory GB,site\n32400,5,1,1,east\n32500,5,1,2,east\n32600,5,1,900,west\n";
    let names = ["memory_gb", "site"];
    let log = ReadOptions::new()
        .with_features(names)
        .read(text.as_bytes())
        .unwrap();
    for name in names {
        let labels = Finder::new()
            .with_features([name])
            .with_classes(2)
            .find(&log)
            .unwrap()
            .labels;
        assert!(labels[0] == labels[1] && labels[1] != labels[2], "{name}");
    }
}

#[test]
fn faults_name_their_line_and_cause() {
    for (text, expected) in [
        (
            "when,elapsed,nodes\n1,1,1",
            "expected a column `submit`, found `when`, `elapsed`, `nodes`",
        ),
        (
            "submit,end,nodes\n1,1,1",
            "expected a column `elapsed`, or `start` and `end`",
        ),
        (
            "submit,elapsed\n1,1",
            "expected a column `nodes` or `processors`",
        ),
        (
            "submit,elapsed,nodes\n1,1,1\n,1,1",
            "line 3, column `submit`: expected a time",
        ),
        (
            "submit,elapsed,nodes\n01/02/2024 09:00,1,1",
            "line 2, column `submit`: `01/02/2024 09:00` is ambiguous",
        ),
        (
            "submit,elapsed,nodes\n1,10:30,1",
            "line 2, column `elapsed`: `10:30` may be hours and minutes",
        ),
        (
            "submit,elapsed,nodes\n1,1,four",
            "line 2, column `nodes`: expected a number",
        ),
    ] {
        let error = ReadOptions::new()
            .read(text.as_bytes())
            .unwrap_err()
            .to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

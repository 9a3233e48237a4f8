//! Models that iSPD itself wrote.

use std::path::Path;

use gridloom::experiment::model;
use serde_json::json;

use crate::support::Served;

#[test]
#[ignore = "needs GRIDLOOM_SHARED"]
fn ispd_models_open_change_and_save_with_nothing_lost() {
    let shared = std::env::var_os("GRIDLOOM_SHARED").expect("GRIDLOOM_SHARED");
    let served = Served::new();
    for name in ["50machines.imsx", "clusters.imsx", "internet.imsx"] {
        let original = Path::new(&shared).join("data/ispd/v1.3").join(name);
        served.write(name, std::fs::read(&original).unwrap());
        let mut opened = served.call("open", json!({ "path": name }));
        opened["model"]["hosts"][0]["power"] = json!(1234.5);
        served.call("save", json!({ "model": opened["model"], "from": name, "path": name, "format": "imsx", "stamp": opened["file"]["stamp"] }));

        let mut expected = model::open(original).unwrap().model;
        expected.hosts[0].power = 1234.5;
        assert_eq!(model::open(served.path(name)).unwrap().model, expected);
    }
}

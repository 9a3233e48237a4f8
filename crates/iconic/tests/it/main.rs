//! The iconic grammar. Round trips of random models are tested with the other formats, in
//! `gridloom-experiment`.

mod errors;
mod reading;

use gridloom_model::Model;

#[track_caller]
fn model(text: &str) -> Model {
    gridloom_iconic::parse(text).unwrap().model
}

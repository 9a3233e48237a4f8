//! The queueing grammar. Round trips of random models are tested with the other formats, in
//! `gridloom-experiment`.

mod grammar;

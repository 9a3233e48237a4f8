//! Job classes: finding them in a log, and drawing jobs from them.

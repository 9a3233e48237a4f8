//! Parser and printer for the iconic grid-model language.

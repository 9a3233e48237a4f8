//! Parser and printer for iSPD's queueing-network language.

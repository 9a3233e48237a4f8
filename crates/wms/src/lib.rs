//! Streaming reader and writer for iSPD's XML trace format, WMS.

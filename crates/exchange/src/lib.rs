//! Read and write grid models as iSPD, SimGrid and GridSim files.

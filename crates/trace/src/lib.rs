//! Detect, read, transform and convert workload traces: SWF, GWF, WMS, Slurm sacct and Batsim.

//! Policies by which a master sends tasks to its slaves.

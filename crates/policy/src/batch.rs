//! Policies by which a pool of nodes starts queued jobs.

//! One run of a node pool.

//! A simulator of batch scheduling on a pool of nodes.

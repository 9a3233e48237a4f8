//! A simulator of masters, hosts and networks.

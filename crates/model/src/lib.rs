//! A validated grid platform: hosts, clusters, links, routes and load.

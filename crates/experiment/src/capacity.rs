//! The smallest pool that meets a service level.

//! A browser editor for drawing and simulating grid models.

//! Whether any job of a set fits a hole, without looking at the jobs.

use super::queue::Hole;

/// A job's width and estimate.
pub(super) type Shape = (u32, f64);

/// The shapes in a set of jobs that no other beats in both width and estimate, narrowest first.
/// There are usually few, and a hole that admits none of them admits no job of the set.
#[derive(Debug, Clone, Default)]
pub(super) struct Shapes(Vec<Shape>);

impl Shapes {
    /// Adds the shape of a job, and says whether that changed anything.
    pub(super) fn add(&mut self, (width, estimate): Shape) -> bool {
        let first = self.0.partition_point(|other| other.0 < width);
        let no_wider = first + usize::from(self.0.get(first).is_some_and(|other| other.0 == width));
        if self.0[..no_wider]
            .last()
            .is_some_and(|other| other.1 <= estimate)
        {
            return false;
        }
        self.0.retain(|other| other.0 < width || other.1 < estimate);
        self.0.insert(first, (width, estimate));
        true
    }

    /// Starts again from `shapes`.
    pub(super) fn set(&mut self, shapes: impl Iterator<Item = Shape>) {
        self.0.clear();
        shapes.for_each(|shape| _ = self.add(shape));
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Shape> {
        self.0.iter().copied()
    }

    pub(super) fn contains(&self, shape: Shape) -> bool {
        self.0.contains(&shape)
    }

    #[inline]
    pub(super) fn any_fits(&self, hole: &Hole) -> bool {
        (self.iter().take_while(|&(width, _)| width <= hole.free))
            .any(|(width, estimate)| hole.admits(width, estimate))
    }
}

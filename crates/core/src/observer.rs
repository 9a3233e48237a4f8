//! The seam through which outcomes leave a simulator.

/// Receives outcomes as they happen. Simulators keep no history, so this is how to get one.
///
/// A closure is an observer, `()` ignores everything, `&mut Vec` collects, an `Option` may be
/// absent, and a pair feeds both its halves.
///
/// ```
/// use gridloom_core::Observer;
///
/// let (mut kept, mut sum) = (Vec::new(), 0);
/// let mut both = (&mut kept, |outcome: &u32| sum += outcome);
/// both.observe(&3);
/// both.observe(&4);
/// assert_eq!((kept, sum), (vec![3, 4], 7));
/// ```
pub trait Observer<T: ?Sized> {
    /// Takes note of one outcome.
    fn observe(&mut self, outcome: &T);
}

impl<T: ?Sized, F: FnMut(&T)> Observer<T> for F {
    #[inline]
    fn observe(&mut self, outcome: &T) {
        self(outcome);
    }
}

impl<T: ?Sized> Observer<T> for () {
    #[inline]
    fn observe(&mut self, _: &T) {}
}

impl<T: Clone> Observer<T> for &mut Vec<T> {
    #[inline]
    fn observe(&mut self, outcome: &T) {
        self.push(outcome.clone());
    }
}

impl<T: ?Sized, O: Observer<T>> Observer<T> for Option<O> {
    #[inline]
    fn observe(&mut self, outcome: &T) {
        if let Some(observer) = self {
            observer.observe(outcome);
        }
    }
}

impl<T: ?Sized, A: Observer<T>, B: Observer<T>> Observer<T> for (A, B) {
    #[inline]
    fn observe(&mut self, outcome: &T) {
        self.0.observe(outcome);
        self.1.observe(outcome);
    }
}

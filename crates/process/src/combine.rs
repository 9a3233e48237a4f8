//! Waiting for the first, or the last, of several things.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};

use crate::Interrupt;

/// Which of two waits ended first, and with what.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Either<A, B> {
    /// The first argument of [`either`].
    First(A),
    /// The second.
    Second(B),
}

/// Waits until one of two waits ends, and abandons the other. If both can end, `first` does.
///
/// # Errors
/// If the process is interrupted.
pub async fn either<A, B>(
    first: impl Future<Output = Result<A, Interrupt>>,
    second: impl Future<Output = Result<B, Interrupt>>,
) -> Result<Either<A, B>, Interrupt> {
    let (mut first, mut second) = (pin!(first), pin!(second));
    poll_fn(|context| match first.as_mut().poll(context) {
        Poll::Pending => second.as_mut().poll(context).map_ok(Either::Second),
        ended => ended.map_ok(Either::First),
    })
    .await
}

/// Waits for two things at once, until both have ended.
///
/// # Errors
/// If the process is interrupted. The result of a wait that had ended is then dropped.
pub async fn both<A, B>(
    first: impl Future<Output = Result<A, Interrupt>>,
    second: impl Future<Output = Result<B, Interrupt>>,
) -> Result<(A, B), Interrupt> {
    let (mut first, mut second) = (pin!(first), pin!(second));
    Ok(match either(first.as_mut(), second.as_mut()).await? {
        Either::First(value) => (value, second.await?),
        Either::Second(value) => (first.await?, value),
    })
}

/// Like [`either`], for any number of waits of one type. Gives the position of the one that ended
/// and its result, or `None` at once if there are none.
///
/// # Errors
/// If the process is interrupted.
pub async fn any<T>(
    waits: impl IntoIterator<Item = impl Future<Output = Result<T, Interrupt>>>,
) -> Result<Option<(usize, T)>, Interrupt> {
    let mut waits: Vec<_> = waits.into_iter().map(Box::pin).enumerate().collect();
    poll_fn(|context| take_first_ended(&mut waits, context)).await
}

/// Like [`both`], for any number of waits of one type. The results are in the order of `waits`.
///
/// Each time that one ends, the others are looked at again. To wait for thousands of processes,
/// [`join`](crate::Process::join) them one after another, which ends at the same time.
///
/// # Errors
/// If the process is interrupted.
pub async fn all<T>(
    waits: impl IntoIterator<Item = impl Future<Output = Result<T, Interrupt>>>,
) -> Result<Vec<T>, Interrupt> {
    let mut waits: Vec<_> = waits.into_iter().map(Box::pin).enumerate().collect();
    let mut results = Vec::with_capacity(waits.len());
    while let Some(ended) = poll_fn(|context| take_first_ended(&mut waits, context)).await? {
        results.push(ended);
    }
    results.sort_unstable_by_key(|&(position, _)| position);
    Ok(results.into_iter().map(|(_, value)| value).collect())
}

fn take_first_ended<T>(
    waits: &mut Vec<(usize, Pin<Box<impl Future<Output = Result<T, Interrupt>>>>)>,
    context: &mut Context<'_>,
) -> Poll<Result<Option<(usize, T)>, Interrupt>> {
    if waits.is_empty() {
        return Poll::Ready(Ok(None));
    }
    for index in 0..waits.len() {
        if let Poll::Ready(value) = waits[index].1.as_mut().poll(context)? {
            return Poll::Ready(Ok(Some((waits.remove(index).0, value))));
        }
    }
    Poll::Pending
}

//! Work that must end on time.

use std::thread;
use std::time::Duration;

use crossbeam::channel::{RecvTimeoutError, bounded};

use super::Stop;

/// Does some work with a flag that is raised once the time is up.
pub(crate) fn within<T>(time: Duration, work: impl FnOnce(&Stop) -> T) -> T {
    let stop = Stop::new();
    thread::scope(|scope| {
        let (_working, done) = bounded::<()>(0);
        let stop = &stop;
        scope.spawn(move || {
            if done.recv_timeout(time) == Err(RecvTimeoutError::Timeout) {
                stop.raise();
            }
        });
        work(stop)
    })
}

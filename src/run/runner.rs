//! Runs a job on this machine's threads.

use std::sync::Mutex;

use super::{Answer, Bytes, Job, Stop, Subtotal, Work};
use crate::error::Result;

/// How to run a [`Job`].
#[derive(Default)]
pub struct Runner {}

/// A finished count.
#[non_exhaustive]
pub struct Outcome {
    /// What the plan found.
    pub answer: Answer,
    /// The CPU time of all workers, over all runs.
    pub cpu_time: std::time::Duration,
    /// The time on the clock, over all runs.
    pub elapsed: std::time::Duration,
}

impl Runner {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts.
    pub fn run(&self, job: &Job) -> Result<Outcome> {
        let (start, cpu) = (std::time::Instant::now(), cpu_time::ProcessTime::now());
        let sum = Mutex::new(Subtotal::default());
        let report = |_, subtotal| *sum.lock().unwrap() += &subtotal;
        job.plan.count(0..job.plan.units(), &Work::new(Bytes(8 << 30), &Stop::new(), &report))?;
        let answer = job.plan.finish(&sum.into_inner().unwrap())?;
        Ok(Outcome { answer, cpu_time: cpu.elapsed(), elapsed: start.elapsed() })
    }
}

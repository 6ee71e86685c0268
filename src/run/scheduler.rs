//! Decides which units each worker counts next, and holds it to them.
//!
//! This is guided self-scheduling: a batch is a fixed part of the work that the worker can expect before
//! all is done, so batches shrink towards the end and the workers finish together. Work is measured in
//! the plan's own cost, and each worker's speed in cost per second.

use std::ops::Range;
use std::time::Duration;

use super::crew::Member;
use super::units::{UnitSet, in_words, length};
use super::{Plan, Unit};
use crate::error::{Error, Result};

/// The time that a batch aims at, once the count has run for a while.
const BATCH_SECONDS: f64 = 120.0;

/// The same where a batch has a process to itself, and shares its set-up.
const EXCLUSIVE_SECONDS: f64 = 300.0;

/// Below this, the messages about a batch are no longer free.
const LEAST_SECONDS: f64 = 0.01;

/// After this long, a measurement of speed has lost all but 1/e of its weight.
const MEMORY_SECONDS: f64 = 900.0;

/// With so many units to a thread, the order in which they are counted cannot upset the balance.
const PLENTY: u64 = 1000;

/// What a worker holds, and how fast it has been.
#[derive(Default)]
struct Account {
    threads: u64,
    /// Handed out and not yet reported.
    held: UnitSet,
    held_cost: f64,
    done_cost: f64,
    /// The cost reported and the seconds that it took, both fading with age.
    recent: (f64, f64),
    /// When it last reported, or began after a pause.
    since: Duration,
}

impl Account {
    fn speed(&self) -> Option<f64> {
        let (cost, seconds) = self.recent;
        (cost > 0.0 && seconds > 0.0).then(|| cost / seconds)
    }
}

pub(crate) struct Scheduler<'a> {
    plan: &'a dyn Plan,
    pending: UnitSet,
    accounts: Vec<Account>,
    threads: u64,
    /// The cost of the units that are pending or held.
    cost_left: f64,
    cost_done: f64,
    cost_begun: f64,
    /// The sum of the speeds that are known, and the threads of those workers.
    measured: (f64, u64),
    /// Whether batches are taken from all over the plan. Then the work done is a fair sample of the whole,
    /// which the time left and the projected total rely on.
    scattered: bool,
    batches: u64,
    open_batches: u64,
}

impl<'a> Scheduler<'a> {
    pub fn new(plan: &'a dyn Plan, pending: UnitSet, members: &[Member]) -> Self {
        let account = |member: &Member| Account { threads: member.threads as u64, ..Account::default() };
        let accounts: Vec<_> = members.iter().map(account).collect();
        let threads = accounts.iter().map(|account| account.threads).sum();
        Self {
            plan,
            accounts,
            threads,
            cost_left: cost_of(plan, &pending),
            cost_done: 0.0,
            cost_begun: 0.0,
            measured: (0.0, 0),
            scattered: !plan.exclusive() && plan.units() / threads >= PLENTY,
            pending,
            batches: 0,
            open_batches: 0,
        }
    }

    /// Whether every unit has been reported, and every kernel has returned without an error.
    pub fn is_finished(&self) -> bool {
        self.pending.is_empty() && self.open_batches == 0
    }

    pub fn cost_left(&self) -> f64 {
        self.cost_left.max(0.0)
    }

    pub fn cost_done(&self) -> f64 {
        self.cost_done
    }

    /// The cost of all that has been handed out.
    pub fn cost_begun(&self) -> f64 {
        self.cost_begun
    }

    pub fn threads(&self) -> u64 {
        self.threads
    }

    /// The speed of the whole crew. Workers that have not yet reported are taken to be like the others.
    pub fn speed(&self) -> Option<f64> {
        let (speed, threads) = self.measured;
        (threads > 0 && speed > 0.0).then(|| speed * self.threads as f64 / threads as f64)
    }

    /// The next batch for a worker. One that is busy gets none if others would count it sooner.
    pub fn assign(&mut self, worker: usize, now: Duration) -> Option<Range<Unit>> {
        let room = self.next_room()?;
        let account = &self.accounts[worker];
        let (exclusive, alone) = (self.plan.exclusive(), self.accounts.len() == 1);
        let at_once = if exclusive { 1 } else { account.threads };
        let part = match account.speed().zip(self.speed()) {
            Some((own, all)) => own / all,
            None => account.threads as f64 / self.threads as f64,
        };
        let due = self.cost_left * part - account.held_cost;
        // With nobody to wait for, an exclusive batch is better sized when the last one has ended.
        let later = if alone { exclusive } else { due < self.plan.cost(room.start..room.start + 1) };
        if later && account.held.len() >= at_once {
            return None;
        }

        let fewest = at_once.min((self.pending.len() as f64 * part).ceil() as u64).clamp(1, length(&room));
        let speed = account.speed().unwrap_or(0.0);
        let fair = if alone { f64::INFINITY } else { (due / 3.0).max(speed * LEAST_SECONDS) };
        // A speed that was measured on little work is trusted for only a little more.
        let (aim, trusted) = match exclusive {
            true => (EXCLUSIVE_SECONDS, account.done_cost * 64.0),
            false => ((now.as_secs_f64() / 10.0).clamp(0.5, BATCH_SECONDS), account.done_cost * 4.0),
        };
        let wanted = (speed * aim).min(trusted).min(fair);
        let bearable = (speed * EXCLUSIVE_SECONDS).min(trusted * 4.0).min(fair);
        let batch = self.cut(room, fewest, wanted, bearable);

        self.pending.remove(batch.clone());
        self.batches += 1;
        self.open_batches += 1;
        let account = &mut self.accounts[worker];
        if account.held.is_empty() {
            account.since = now;
        }
        let cost = self.plan.cost(batch.clone());
        self.cost_begun += cost;
        account.held_cost += cost;
        account.held.insert(batch.clone());
        Some(batch)
    }

    /// The run of pending units that the next batch is cut from.
    fn next_room(&self) -> Option<Range<Unit>> {
        let units = self.plan.units();
        let first = self.pending.runs().next()?;
        if !self.scattered {
            return Some(first);
        }
        // 256 lanes, visited in bit-reversed order, so that the first few are already evenly spread.
        let lane = u128::from((self.batches as u8).reverse_bits());
        let from = self.plan.block((u128::from(units) * lane / 256) as Unit).start;
        Some(self.pending.within(from..units).next().unwrap_or(first))
    }

    /// The start of `room`: about the `wanted` cost, and whole blocks if that is `bearable`.
    fn cut(&self, room: Range<Unit>, fewest: u64, wanted: f64, bearable: f64) -> Range<Unit> {
        let cost_to = |end| self.plan.cost(room.start..end);
        let least = room.start + fewest;
        let (mut end, mut beyond) = (least, room.end);
        while end < beyond {
            // Galloping keeps each call of `cost` near the size of the batch.
            let trial = end + (beyond - end).div_ceil(2).min(end - room.start);
            if cost_to(trial) <= wanted { end = trial } else { beyond = trial - 1 }
        }
        if end < room.end {
            let block = self.plan.block(end);
            if block.start >= least {
                end = block.start;
            } else if cost_to(block.end.min(room.end)) <= bearable {
                end = block.end.min(room.end);
            }
        }
        room.start..end
    }

    /// Strikes reported units off a worker's account. Fails unless the worker held every one.
    pub fn credit(&mut self, worker: usize, units: &[Range<Unit>], now: Duration) -> Result<()> {
        let account = &mut self.accounts[worker];
        let mut cost = 0.0;
        for run in units {
            if !account.held.covers(run.clone()) {
                let stray = UnitSet::from(run.clone()).without(&account.held);
                return Err(Error::failed(format!("the kernel reported {stray} twice, or unasked")));
            }
            account.held.remove(run.clone());
            cost += self.plan.cost(run.clone());
        }
        account.held_cost = if account.held.is_empty() { 0.0 } else { account.held_cost - cost };
        account.done_cost += cost;
        self.cost_left -= cost;
        self.cost_done += cost;

        let before = account.speed();
        let seconds = now.saturating_sub(account.since).as_secs_f64();
        let fading = (-seconds / MEMORY_SECONDS).exp();
        account.recent = (account.recent.0 * fading + cost, account.recent.1 * fading + seconds);
        account.since = now;
        if let Some(speed) = account.speed() {
            self.measured.0 += speed - before.unwrap_or(0.0);
            self.measured.1 += if before.is_none() { account.threads } else { 0 };
        }
        Ok(())
    }

    /// Notes that the kernel has returned from a batch. Fails unless it reported every unit.
    pub fn close(&mut self, worker: usize, batch: Range<Unit>) -> Result<()> {
        self.open_batches -= 1;
        match self.accounts[worker].held.within(batch).next() {
            Some(lost) => Err(Error::failed(format!("the kernel never reported {}", in_words(&lost)))),
            None => Ok(()),
        }
    }
}

pub(crate) fn cost_of(plan: &dyn Plan, units: &UnitSet) -> f64 {
    units.runs().fold(0.0, |cost, run| cost + plan.cost(run))
}

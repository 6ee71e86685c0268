//! Branches on the most constrained line, until what is left suits the vector kernel.

use super::kernel::Stacks;
use super::packed::Packed;
use super::position::Position;
use super::rules::{Rules, bits};
use crate::error::Result;
use crate::run::Work;
use crate::vector::{Isa, Kernel, Simd};

/// One thread's search.
pub(super) struct Search<'a> {
    rules: &'a Rules,
    isa: Isa,
    packed: Packed,
    stacks: Stacks,
}

impl<'a> Search<'a> {
    pub fn new(rules: &'a Rules, isa: Isa) -> Self {
        Self { rules, isa, packed: Packed::default(), stacks: Stacks::new() }
    }

    /// The solutions of a position. They are met a few at a time, so the count cannot reach 2^128.
    pub fn count(&mut self, position: &Position, work: &Work) -> Result<u128> {
        self.isa.run(Step { search: self, position, work })
    }
}

/// One node of the search.
struct Step<'a, 'b> {
    search: &'a mut Search<'b>,
    position: &'a Position,
    work: &'a Work<'a>,
}

impl Kernel for Step<'_, '_> {
    type Output = Result<u128>;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Result<u128> {
        let Self { search, position, work } = self;
        work.go_on()?;
        let rules = search.rules;
        let Some(line) = position.tightest_line(rules) else { return Ok(1) };
        let choices = position.choices(line);
        // A forced move is free here, and makes the position smaller.
        if choices.count_ones() > 1
            && position.undecided_rows().count_ones() <= 18
            && search.packed.pack(rules, position, 4)
        {
            return search.stacks.count(simd, &search.packed, work);
        }
        let mut solutions = 0;
        for along in bits(choices) {
            solutions += search.count(&position.with(rules, line.square(along)), work)?;
        }
        Ok(solutions)
    }
}

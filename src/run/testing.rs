//! Runs plans directly, for the kernels' tests.

use std::ops::Range;
use std::sync::Mutex;

use num_bigint::BigUint;

use super::{Answer, Bytes, Plan, Stop, Subtotal, Unit, Work};

const AMPLE: Bytes = Bytes(2 << 30);

/// The subtotals of a run of units from the fast kernel, in order, within a memory budget.
pub(crate) fn subtotals_within(plan: &dyn Plan, units: Range<Unit>, memory: Bytes) -> Vec<Subtotal> {
    let reported = Mutex::new(Vec::new());
    let report = |unit, subtotal| reported.lock().unwrap().push((unit, subtotal));
    plan.count(units.clone(), &Work::new(memory, &Stop::new(), &report)).unwrap();
    let mut reported = reported.into_inner().unwrap();
    reported.sort_by_key(|&(unit, _)| unit);
    assert!(reported.iter().map(|&(unit, _)| unit).eq(units), "each unit is reported exactly once");
    reported.into_iter().map(|(_, subtotal)| subtotal).collect()
}

pub(crate) fn subtotals(plan: &dyn Plan, units: Range<Unit>) -> Vec<Subtotal> {
    subtotals_within(plan, units, AMPLE)
}

/// The subtotal of a unit from the plain twin.
pub(crate) fn recount(plan: &dyn Plan, unit: Unit) -> Subtotal {
    plan.recount(unit, &Work::new(AMPLE, &Stop::new(), &|_, _| panic!("a recount reports nothing"))).unwrap()
}

pub(crate) fn answer(plan: &dyn Plan) -> Answer {
    let mut sum = Subtotal::default();
    subtotals(plan, 0..plan.units()).iter().for_each(|subtotal| sum += subtotal);
    plan.finish(&sum).unwrap()
}

pub(crate) fn total(plan: &dyn Plan) -> BigUint {
    answer(plan).count
}

/// Compares the kernel with its plain twin on every unit, and checks that the blocks tile the plan.
pub(crate) fn assert_twins_agree(plan: &dyn Plan) {
    let mut block = 0..0;
    for (unit, fast) in (0..).zip(subtotals(plan, 0..plan.units())) {
        assert_eq!(fast, recount(plan, unit), "unit {unit} of {}", plan.version());
        if unit == block.end {
            block = unit..plan.block(unit).end;
            assert!(block.end > unit && block.end <= plan.units() && plan.cost(block.clone()) > 0.0);
        }
        assert_eq!(plan.block(unit), block);
    }
}

//! The back end's counters for `--stats`, and the figure that is derived from them.
//!
//! One pass counts the spills and another the lines. Neither reads the other's counter: the report
//! sets them against each other once all passes have run.

use std::collections::BTreeMap;

use super::allocation::SPILLS;
use super::{Final, Place, Slot};
use sic_core::framework::Context;

const LINES: &str = "lines of assembly";

/// Counts the instructions, and those that use a variable which lives in a slot.
pub fn count_lines(functions: &[Final], cx: &Context) {
    if !cx.counters.is_on() {
        return;
    }
    let (mut lines, mut with_slots) = (0, 0);
    for inst in functions.iter().flat_map(|function| function.insts()) {
        lines += 1;
        inst.kind.places(|place| {
            with_slots += usize::from(matches!(place, Place::Slot(Slot { var: Some(_), .. })));
        });
    }
    cx.count(LINES, lines);
    cx.count("lines of assembly that use a spill", with_slots);
}

/// Adds the rate of spills to the sums of a build, if it has counted both spills and lines.
pub fn add_spill_rate(sums: &mut BTreeMap<String, u64>) {
    if let (Some(&spills), Some(&lines)) = (sums.get(SPILLS), sums.get(LINES)) {
        sums.insert(format!("{SPILLS} for each 1000 {LINES}"), 1000 * spills / lines.max(1));
    }
}

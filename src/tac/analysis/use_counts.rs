//! Use counts: how many times each variable is read.

use crate::{Function, Operand, Var};
use sic_core::framework::Table;

impl Function {
    /// How many operands name each variable. `x + x` counts twice, and a jump's arguments count.
    pub fn use_counts(&self) -> Table<Var, u32> {
        let mut counts = self.vars.table(0);
        for block in &self.blocks {
            block.operands(|operand| {
                if let Operand::Var(var) = *operand {
                    counts[var] += 1;
                }
            });
        }
        counts
    }
}

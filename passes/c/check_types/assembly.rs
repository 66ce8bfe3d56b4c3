//! The operands of inline assembly. `outline-assembly` judges their constraints.

use super::lvalues::is_lvalue;
use super::{Checked, Checker, written};
use crate::lang::c::typed::AsmOperand;

impl Checker<'_> {
    pub(super) fn assembly_operand(&mut self, operand: written::AsmOperand) -> Checked<AsmOperand> {
        let written::AsmOperand { name, constraint, value } = operand;
        let value = self.value(value)?;
        if constraint.as_str().contains(['=', '+']) {
            let is_object = is_lvalue(&value) && !self.is_bit_field(&value);
            self.require(is_object, value.span, "an output of assembly must have an address")?;
        }
        Ok(AsmOperand { name, constraint, value })
    }
}

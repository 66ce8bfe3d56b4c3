//! The operands of inline assembly. `outline-assembly` judges their constraints.

use super::{Checked, Checker, written};
use crate::framework::{Span, Symbol};
use crate::lang::c::Ident;
use crate::lang::c::typed::{AsmOperand, ExprKind};

impl Checker<'_> {
    /// Notes that a local is to be in this register wherever it is an operand. gcc promises no more.
    pub(super) fn name_register(
        &mut self,
        name: Ident,
        register: Symbol,
        is_register: bool,
        span: Span,
    ) -> Checked<()> {
        self.require(is_register, span, "only a `register` variable can name its register")?;
        // Such a variable is declared in order to read the register, which it would not do here.
        let is_of_frame = register.as_str().ends_with("sp") || register.as_str().ends_with("bp");
        self.require(
            !is_of_frame,
            span,
            "a variable in the stack pointer or the frame pointer is not supported",
        )?;
        self.registers.insert(name, register);
        Ok(())
    }

    pub(super) fn assembly_operand(&mut self, operand: written::AsmOperand) -> Checked<AsmOperand> {
        let written::AsmOperand { name, mut constraint, value } = operand;
        let value = self.value(value)?;
        if constraint.as_str().contains(['=', '+']) {
            let is_object = value.is_lvalue() && !self.layouts.is_bit_field(&value);
            self.require(is_object, value.span, "an output of assembly must have an address")?;
        }
        if let ExprKind::Var { name } = value.kind
            && let Some(register) = self.registers.get(&name)
        {
            constraint = Symbol::new(&constraint.as_str().replace('r', &format!("{{{register}}}")));
        }
        Ok(AsmOperand { name, constraint, value })
    }
}

//! The rules of typed statements.

use rustc_hash::FxHashSet;

use super::declarations::Checker;
use super::expressions::type_of;
use crate::Type;
use crate::any::{Arm, ExprKind, Stmt, StmtKind};
use crate::stages::Stage;
use sic_core::framework::{Verdict, Violation};
use sic_core::require;

impl Checker<'_> {
    pub fn block(&mut self, block: &[Stmt]) -> Verdict {
        block.iter().try_for_each(|stmt| self.statement(stmt))
    }

    fn statement(&mut self, stmt: &Stmt) -> Verdict {
        let function =
            self.function.ok_or_else(|| Violation::new("a statement is outside any function"))?;
        match &stmt.kind {
            StmtKind::Initialise { name, init } => {
                require!(self.locals.contains(name), "`{name}` is not a local");
                self.initialiser(init, self.variables[name], false)
            }
            StmtKind::Eval { value } | StmtKind::Defer { action: value } => self.expr(value),
            StmtKind::Return { value } => {
                require!(
                    value.is_none() == function.result.is_void(),
                    "a `return` does not suit its function"
                );
                value.iter().try_for_each(|value| self.operand(value, function.result))
            }
            StmtKind::If { cond, then, otherwise } => {
                self.condition(cond)?;
                self.block(then)?;
                self.block(otherwise)
            }
            StmtKind::Loop { cond, step, body, .. } => {
                cond.iter().try_for_each(|cond| self.condition(cond))?;
                step.iter().try_for_each(|step| self.expr(step))?;
                self.block(body)
            }
            StmtKind::Dispatch { value, body, arms } => {
                let ty = type_of(value).promoted();
                require!(ty.is_integer(), "`{ty:#}` cannot be dispatched on");
                self.operand(value, ty)?;
                self.arms(arms, ty)?;
                self.block(body)
            }
            StmtKind::ComputedGoto { address } => {
                require!(!function.addressed_labels.is_empty(), "a computed `goto` has no label");
                self.operand(address, Type::VOID.pointer())
            }
            StmtKind::Scope { body, .. } => self.block(body),
            StmtKind::Assembly { operands, .. } => {
                operands.iter().try_for_each(|operand| self.expr(&operand.value))
            }
            StmtKind::Asm => {
                require!(self.stage < Stage::Supported, "there is inline assembly");
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn arms(&mut self, arms: &[Arm], ty: Type) -> Verdict {
        let mut seen = FxHashSet::default();
        for Arm { value, label, .. } in arms {
            value.iter().try_for_each(|value| self.expr(value))?;
            let constant = match value.as_ref().map(|value| (&value.kind, type_of(value) == ty)) {
                None => None,
                Some((ExprKind::Int { value }, true)) => Some((*value >> 63, *value as u64)),
                Some((ExprKind::Int128 { high, low }, true)) => Some((*high, *low)),
                Some(_) => {
                    return Err(Violation::new(format!(
                        "the value for `{label}` is not an `Int` of `{ty}`"
                    )));
                }
            };
            require!(
                seen.insert(constant) || self.stage < Stage::Cased,
                "an earlier arm has the value of `{label}`"
            );
        }
        Ok(())
    }
}

//! Statements. Each part of one is checked even if another is wrong.

use super::ranges::is_range;
use super::{Checked, Checker, Failed, written};
use crate::framework::Span;
use crate::lang::c::typed::{Arm, Block, Expr, ExprKind, Init, Stmt, StmtKind};
use crate::lang::c::{Ident, Type, Warning};

impl Checker<'_> {
    pub(super) fn block(&mut self, statements: written::Block) -> Block {
        let mut block = Vec::with_capacity(statements.len());
        for stmt in statements {
            // What is wrong has been reported, and the build will not go on.
            _ = self.statement(stmt, &mut block);
        }
        block
    }

    /// A block inside a function's own, and the locals that it declares.
    pub(super) fn scope(&mut self, statements: written::Block) -> (Block, Vec<Ident>) {
        let outer = self.frame.as_ref().map_or(0, |frame| frame.open.len());
        let block = self.block(statements);
        (block, self.frame.as_mut().map(|frame| frame.open.split_off(outer)).unwrap_or_default())
    }

    /// What an `if`, a loop or a `switch` governs. It needs a `Scope` if it declares locals.
    fn body(&mut self, statements: written::Block, span: Span) -> Block {
        match self.scope(statements) {
            (body, locals) if locals.is_empty() => body,
            (body, locals) => vec![Stmt { kind: StmtKind::Scope { body, locals }, span }],
        }
    }

    fn statement(&mut self, stmt: written::Stmt, block: &mut Block) -> Checked<()> {
        use written::StmtKind as Written;
        let span = stmt.span;
        let kind = match stmt.kind {
            Written::Declare { specifiers, declarators } => {
                return self.declaration(*specifiers, declarators, block);
            }
            Written::Assert { cond, message } => return self.assertion(cond, message),
            Written::Define { head, body, end_span } => {
                let outer = self.automatic.len();
                let outcome = self.definition(*head, body, end_span);
                self.forget_automatic(outer);
                return outcome;
            }
            Written::Eval { value } => StmtKind::Eval { value: self.value(value)? },
            Written::Return { value } => {
                StmtKind::Return { value: self.returned(value, span, block)? }
            }
            Written::If { cond, then, otherwise } => {
                let (cond, then, otherwise) =
                    (self.scalar(cond), self.body(then, span), self.body(otherwise, span));
                StmtKind::If { cond: cond?, then, otherwise }
            }
            Written::Loop { tests_first, cond, step, body } => {
                let cond = cond.map(|cond| self.scalar(*cond).map(Box::new)).transpose();
                let step = step.map(|step| self.value(*step).map(Box::new)).transpose();
                StmtKind::Loop {
                    body: self.body(body, span),
                    tests_first,
                    cond: cond?,
                    step: step?,
                }
            }
            Written::Dispatch { value, body, arms } if arms.iter().any(is_range) => {
                let (value, body) = (self.integer(value), self.body(body, span));
                self.dispatch_on_ranges(value?, body, arms)?
            }
            Written::Dispatch { value, body, arms } => {
                let (value, body) = (self.integer(value), self.body(body, span));
                let value = value?;
                let arms = arms
                    .into_iter()
                    .filter_map(|arm| self.arm(arm, value.ty.promoted()).ok())
                    .collect();
                StmtKind::Dispatch { value, body, arms }
            }
            Written::Label { label } => StmtKind::Label { label },
            Written::Goto { label } => StmtKind::Goto { label },
            Written::ComputedGoto { address } => self.computed_goto(address)?,
            Written::Scope { body, .. } => {
                let (body, locals) = self.scope(body);
                StmtKind::Scope { body, locals }
            }
            Written::Assembly { template, operands, clobbers } => {
                let operands = operands.into_iter().map(|operand| self.assembly_operand(operand));
                StmtKind::Assembly {
                    template,
                    operands: operands.collect::<Checked<_>>()?,
                    clobbers,
                }
            }
            Written::Asm => StmtKind::Asm,
        };
        block.push(Stmt { kind, span });
        Ok(())
    }

    /// The value of a `return`. One that a `void` function cannot return is evaluated in `block`.
    fn returned(
        &mut self,
        value: Option<written::Expr>,
        span: Span,
        block: &mut Block,
    ) -> Checked<Option<Expr>> {
        let result = self.frame.as_ref().ok_or(Failed)?.result;
        match (value, result.is_void()) {
            (None, true) => Ok(None),
            (None, false) => {
                let is_c89 = self.warner.is_c89();
                let kind = if is_c89 { Warning::RETURN_TYPE } else { Warning::RETURN_MISMATCH };
                self.warner.warn(kind, span, format!("this function must return `{result}`"));
                // The caller may not use the result, so any value will do.
                let empty = ExprKind::Literal { init: Init::Parts { parts: Vec::new() } };
                Ok(Some(match result.is_scalar() {
                    true => Expr::int(0, Type::INT, span),
                    false => Expr { kind: empty, ty: result, span },
                }))
            }
            (Some(value), true) => {
                let value = self.value(value)?;
                let is_void = value.ty.is_void();
                let kind = if is_void { Warning::PEDANTIC } else { Warning::RETURN_MISMATCH };
                self.warner.warn(kind, value.span, "a `void` function cannot return a value");
                block.push(Stmt { kind: StmtKind::Eval { value }, span });
                Ok(None)
            }
            (Some(value), false) => self.assigned(value, result).map(Some),
        }
    }

    fn arm(&mut self, arm: written::Arm, ty: Type) -> Checked<Arm> {
        let written::Arm { value, label, span } = arm;
        let value = value.map(|value| self.constant(value)).transpose()?;
        Ok(Arm { value: value.map(|value| Expr::exact(value, ty, span)), label, span })
    }
}

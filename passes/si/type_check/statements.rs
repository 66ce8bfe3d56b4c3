//! The types in statements.

use super::{Cause, Checker, Wanted, broken, is_broken};
use crate::framework::{Diagnostic, Span};
use crate::lang::si::typed::{Binding, Block, Expr, ExprKind, Stmt, StmtKind};
use crate::lang::si::{Type, unique};

impl Checker<'_> {
    /// Checks the body of a function or a closure, whose header is at `span`.
    pub(super) fn definition(
        &mut self,
        params: Vec<Binding>,
        result: Type,
        body: unique::Block,
        span: Span,
    ) -> (Vec<Binding>, Block) {
        let params = params.into_iter().map(|param| self.declare(param.ty, param)).collect();
        let wanted = Wanted::new(self.declared.known(result), Cause::Result, span);
        let outer = self.result.replace(wanted);
        let body = self.block(body);
        self.result = outer;
        (params, body)
    }

    /// The first value of a variable that states the type `stated` or none, and the variable's type.
    pub(super) fn initialise(&mut self, init: Expr, stated: Type, span: Span) -> (Expr, Type) {
        match stated {
            Type::Unknown => {
                let init = self.value(init);
                let ty = init.ty;
                (init, ty)
            }
            Type::Void => (broken(init.span), stated),
            _ => {
                let ty = self.declared.known(stated);
                (self.coerce(init, Wanted::new(ty, Cause::Declared("variable"), span)), ty)
            }
        }
    }

    fn declare(&mut self, ty: Type, Binding { name, ty: stated, span }: Binding) -> Binding {
        let mut ty = if stated == Type::Unknown { ty } else { self.declared.known(stated) };
        if ty == Type::Void {
            let mistake = Diagnostic::error(format!("`{}` cannot be `void`", name.0.text));
            self.cx.report(mistake.label(span, "").note("only a function's result can be `void`"));
            ty = Type::Unknown;
        }
        self.vars[name] = Wanted::new(ty, Cause::Declared("variable"), span);
        Binding { name, ty, span }
    }

    /// Declares a loop's variable, for values that are like `example`.
    fn loop_variable(&mut self, example: Type, binding: Binding) -> Binding {
        let binding = self.declare(example, binding);
        if binding.ty != example && ![binding.ty, example].contains(&Type::Unknown) {
            self.cx.report(self.vars[binding.name].mismatch(&example.to_string(), binding.span));
        }
        binding
    }

    fn block(&mut self, block: unique::Block) -> Block {
        let typed = |unique::Stmt { kind, span }| Stmt { kind: self.statement(kind, span), span };
        block.into_iter().map(typed).collect()
    }

    fn statement(&mut self, kind: unique::StmtKind, span: Span) -> StmtKind {
        use unique::StmtKind as Old;
        match kind {
            Old::Let { init, binding } => {
                let init = self.infer(init);
                let (init, ty) = self.initialise(init, binding.ty, binding.span);
                StmtKind::Let { init, binding: self.declare(ty, binding) }
            }
            Old::Assign { var, value } => {
                StmtKind::Assign { var, value: self.check(value, self.vars[var]) }
            }
            Old::Store { target, value } => {
                let target = self.target(target);
                let wanted = Wanted::new(target.ty, Cause::Other, target.span);
                StmtKind::Store { target, value: self.check(value, wanted) }
            }
            Old::Update { target, op, value, op_span } => {
                let (target, value) = (self.target(target), self.infer(value));
                let [target, value] = self.operands(op, target, value);
                StmtKind::Update { target, op, value, op_span }
            }
            Old::Eval { value } => {
                let value = self.infer(value);
                StmtKind::Eval { value: self.with_default_type(value) }
            }
            Old::Return { value } => StmtKind::Return { value: self.returned(value, span) },
            Old::If { cond, then, otherwise } => {
                let (cond, then) = (self.condition(cond), self.block(then));
                StmtKind::If { cond, then, otherwise: self.block(otherwise) }
            }
            Old::While { cond, body } => {
                StmtKind::While { cond: self.condition(cond), body: self.block(body) }
            }
            Old::For { start, end, binding, body } => {
                let [start, end] = self.bounds(start, end);
                let binding = self.loop_variable(start.ty, binding);
                StmtKind::For { start, end, binding, body: self.block(body) }
            }
            Old::ForEach { sequence, binding, body } => {
                let (sequence, element) = self.sequence(sequence);
                let binding = self.loop_variable(element, binding);
                StmtKind::ForEach { sequence, binding, body: self.block(body) }
            }
            Old::Scope { body } => StmtKind::Scope { body: self.block(body) },
            Old::Break => StmtKind::Break,
            Old::Continue => StmtKind::Continue,
        }
    }

    fn condition(&mut self, cond: unique::Expr) -> Expr {
        self.check(cond, Wanted::new(Type::Bool, Cause::Condition, Span::NONE))
    }

    fn returned(&mut self, value: Option<unique::Expr>, span: Span) -> Option<Expr> {
        let wanted = self.result.expect("a statement is inside a function");
        if value.is_none() && !matches!(wanted.ty, Type::Void | Type::Unknown) {
            self.cx.report(
                Diagnostic::error("this `return` needs a value")
                    .label(span, "")
                    .related(wanted.span, format!("the function returns `{}`", wanted.ty)),
            );
        }
        value.map(|value| self.check(value, wanted))
    }

    /// What an assignment writes to.
    fn target(&mut self, target: unique::Expr) -> Expr {
        let target = self.infer(target);
        let reason = match &target.kind {
            _ if is_broken(&target) => return target,
            ExprKind::Constant { name } => format!("`{name}` is a constant"),
            ExprKind::Function { name } => format!("`{name}` is a function"),
            ExprKind::Index { array, .. } if array.ty == Type::Str => {
                "a `str` never changes".into()
            }
            _ => return target,
        };
        let mistake = Diagnostic::error("this cannot be assigned to").label(target.span, reason);
        self.refuse(mistake, target.span)
    }
}

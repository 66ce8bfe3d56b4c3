//! Integer expansion: replaces each `__int128` by a record of two 64-bit words, its halves.
//!
//!     sum = a + b;    =>    low = a.low + b.low;
//!                           high = a.high + b.high + (low < a.low);
//!                           sum.low = low, sum.high = high;
//!
//! The record has the size and the alignment of the integer, and System V passes both alike, so
//! no later pass needs to know of the type. Within an expression the halves are kept in locals of
//! their own, which the optimiser treats like any others. Only division and the conversions of
//! floats are calls, of functions in libgcc.
//!
//! See Warren, Hacker's Delight, 2-16 and 2-17.

mod arithmetic;
mod conversions;
mod expressions;
mod switches;
mod types;

use types::Types;

use crate::framework::Span;
use crate::lang::c::supported::{
    self, Expr, ExprKind, Function, Init, Part, Program, Stmt, StmtKind, VisitMut,
};
use crate::lang::c::{Additions, Integer, Type, UnaryOp};

/// The type of each half.
const WORD: Type = Type::integer(Integer::ULong);

#[sic::pass(known_as("integer expansion", "type legalisation"))]
pub fn lower_int128(mut program: Program) -> Program {
    if !types::has_int128(&program) {
        return program;
    }
    let mut lowering =
        Lowering { types: Types::new(), additions: Additions::new("__half"), steps: Vec::new() };
    lowering.visit_program_mut(&mut program);
    lowering.types.lower_declarations(&mut program);
    lowering.additions.declare_imports(&mut program.globals);
    program
}

struct Lowering {
    types: Types,
    additions: Additions,
    /// What must be evaluated, in order, before the expression that is being built.
    steps: Vec<Expr>,
}

/// A value of 128 bits. Each half is a constant or a new local, so it may be used many times.
#[derive(Clone)]
struct Halves {
    low: Expr,
    high: Expr,
}

impl Halves {
    fn constant(value: i128, span: Span) -> Halves {
        let [low, high] = [value, value >> 64].map(|half| Expr::int(half as i64, WORD, span));
        Halves { low, high }
    }
}

impl Lowering {
    /// What `build` gives, after the steps that it adds.
    fn sequence(&mut self, build: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let start = self.steps.len();
        let last = build(self);
        self.steps.push(last);
        in_order(self.steps.split_off(start))
    }

    /// Adds a step that evaluates `value`, and gives something that keeps the result.
    fn keep(&mut self, value: Expr) -> Expr {
        if value.as_int().is_some() {
            return value;
        }
        let (step, local) = self.additions.save(value);
        self.steps.push(step);
        local
    }

    fn keep_halves(&mut self, low: Expr, high: Expr) -> Halves {
        Halves { low: self.keep(low), high: self.keep(high) }
    }

    fn lowered(&mut self, mut expr: Expr) -> Expr {
        self.visit_expr_mut(&mut expr);
        expr
    }
}

/// Joins expressions with commas. The tree is balanced, so that later passes do not recurse deeply.
fn in_order(mut steps: Vec<Expr>) -> Expr {
    if steps.len() == 1 {
        return steps.remove(0);
    }
    let later = steps.split_off(steps.len() / 2);
    in_order(steps).then(in_order(later))
}

/// Says that only the truth of a value is needed, as `_Bool`, or nothing of it, as `void`.
fn use_as(value: &mut Expr, ty: Type) {
    if value.ty.is_int128() {
        *value = value.take().converted(ty);
    }
}

impl VisitMut for Lowering {
    fn visit_function_mut(&mut self, function: &mut Function) {
        supported::walk_function_mut(self, function);
        self.additions.declare_locals(function);
    }

    fn visit_init_mut(&mut self, init: &mut Init) {
        if let Init::Whole { value } = init
            && let Some(number) = value.as_exact().filter(|_| value.ty.is_int128())
        {
            let Halves { low, high } = Halves::constant(number, value.span);
            let part = |index, half| Part { index, init: Init::Whole { value: Box::new(half) } };
            *init = Init::Parts { parts: vec![part(0, low), part(1, high)] };
        }
        supported::walk_init_mut(self, init);
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        match &mut stmt.kind {
            StmtKind::Eval { value } => use_as(value, Type::VOID),
            StmtKind::If { cond, .. } => use_as(cond, Type::BOOL),
            StmtKind::Loop { cond: Some(cond), .. } => use_as(cond, Type::BOOL),
            StmtKind::Dispatch { value, .. } if value.ty.is_int128() => self.expand_switch(stmt),
            _ => {}
        }
        supported::walk_stmt_mut(self, stmt);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Unary { op: UnaryOp::Not, operand: cond }
            | ExprKind::Conditional { cond, .. } => use_as(cond, Type::BOOL),
            ExprKind::Logical { left, right, .. } => {
                use_as(left, Type::BOOL);
                use_as(right, Type::BOOL);
            }
            _ => {}
        }
        if expressions::needs_halves(expr) {
            *expr = self.sequence(|this| this.by_halves(expr.take()));
        } else {
            supported::walk_expr_mut(self, expr);
            expr.ty = self.types.lower(expr.ty);
        }
    }
}

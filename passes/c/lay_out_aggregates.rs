//! Data layout: replaces members by their offsets, and makes pointer arithmetic count in bytes.
//!
//!     s.a[i]    =>    *((int *)s@4 + (i * 4l))
//!
//! Here `s` is a `struct { char c; int a[3]; }`, so `a` is at offset 4, after 3 bytes of padding.
//!
//! See Sandler, Writing a C Compiler, chapters 15 and 18.

use crate::framework::{Context, Error, Pass, Span};
use crate::lang::c::low::{self, BinaryOp, Expr, ExprKind, Program, Rewrite};
use crate::lang::c::{Layouts, Type, flat};

#[sic::pass(known_as("data layout", "struct layout"))]
pub struct LayOutAggregates;

impl Pass for LayOutAggregates {
    const NAME: &'static str = "lay-out-aggregates";
    type Input = flat::Program;
    type Output = Program;

    fn run(&self, program: flat::Program, _: &mut Context) -> Result<Program, Error> {
        Ok(MemberOffsets(Layouts::new(&program.records)).rewrite_program(program))
    }
}

struct MemberOffsets(Layouts);

impl MemberOffsets {
    /// The size of what `pointer` points to, if `op` does arithmetic on a pointer.
    fn stride(&self, op: BinaryOp, pointer: &Expr) -> Option<i64> {
        let target = pointer.ty.target().filter(|_| !op.is_comparison())?;
        self.0.size(target).map(|bytes| bytes as i64)
    }
}

impl Rewrite for MemberOffsets {
    fn rewrite_expr_field(
        &mut self,
        base: Box<flat::Expr>,
        index: u32,
        _: Span,
        _: Type,
    ) -> ExprKind {
        let (_, spot) = self.0.part(base.ty, index.into()).expect("the record has this member");
        ExprKind::Within { base: self.rewrite_expr(*base).into(), spot }
    }

    fn rewrite_expr(&mut self, expr: flat::Expr) -> Expr {
        let expr = low::rebuild_expr(self, expr);
        let kind = match expr.kind {
            ExprKind::Binary { op, left, right } => match self.stride(op, &left) {
                Some(stride) if right.ty.is_pointer() => distance(*left, *right, stride).kind,
                Some(stride) => ExprKind::Binary { op, left, right: scaled(*right, stride).into() },
                None => ExprKind::Binary { op, left, right },
            },
            ExprKind::Update { op, target, value, postfix } => {
                let value = scaled(*value, self.stride(op, &target).unwrap_or(1)).into();
                ExprKind::Update { op, target, value, postfix }
            }
            kind => kind,
        };
        Expr { kind, ..expr }
    }
}

fn scaled(count: Expr, stride: i64) -> Expr {
    let span = count.span;
    match count.as_int() {
        _ if stride == 1 => count,
        Some(known) => Expr::int(known.wrapping_mul(stride), Type::LONG, span),
        None => count.combined(BinaryOp::Mul, Expr::int(stride, Type::LONG, span)),
    }
}

/// How many elements lie between two pointers.
fn distance(end: Expr, start: Expr, stride: i64) -> Expr {
    let span = end.span;
    let [end, start] = [end, start].map(|it| it.converted(Type::CHAR.pointer()));
    let bytes = Expr { ty: Type::LONG, ..end.combined(BinaryOp::Sub, start) };
    // The division leaves no remainder, so a shift need not round.
    match (stride, stride.count_ones()) {
        (1, _) => bytes,
        (_, 1) => {
            bytes.combined(BinaryOp::ShiftRight, Expr::int(stride.ilog2().into(), Type::LONG, span))
        }
        _ => bytes.combined(BinaryOp::Div, Expr::int(stride, Type::LONG, span)),
    }
}

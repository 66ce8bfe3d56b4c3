//! Desugaring: turns each method call into a plain one.
//!
//!     v.f(a)    =>    f(v, a)
//!
//! Any function can be called as a method of its first argument, which D calls uniform function
//! call syntax (UFCS). If `v` has a field `f`, that wins, and the call becomes `(v.f)(a)`.

use rustc_hash::FxHashMap;

use crate::framework::{Context, Error, Pass, Span, Symbol};
use crate::lang::si::called::{self, Expr, ExprKind, Program, Rewrite};
use crate::lang::si::{Type, evaluated};

#[sic::pass(known_as("UFCS", "uniform function call syntax", "desugaring"))]
pub struct LowerMethods;

impl Pass for LowerMethods {
    const NAME: &'static str = "lower-methods";
    const BY_PIECES: bool = true;
    type Input = evaluated::Program;
    type Output = Program;

    fn run(&self, program: evaluated::Program, cx: &mut Context) -> Result<Program, Error> {
        let fields = cx.survey(|| fields(&program));
        Ok(Methods { fields: &fields }.rewrite_program(program))
    }
}

/// The type of each field of each struct.
type Fields = FxHashMap<(Type, Symbol), Type>;

fn fields(program: &evaluated::Program) -> Fields {
    let mut fields = Fields::default();
    for declared in &program.structs {
        let owner = Type::Struct { name: declared.name };
        fields.extend(declared.fields.iter().map(|field| ((owner, field.name), field.ty)));
    }
    fields
}

struct Methods<'a> {
    fields: &'a Fields,
}

impl Rewrite for Methods<'_> {
    fn rewrite_expr_method(
        &mut self,
        receiver: Box<evaluated::Expr>,
        function: Symbol,
        args: Vec<evaluated::Expr>,
        op_span: Span,
        _: Span,
        _: Type,
    ) -> ExprKind {
        let receiver = self.rewrite_expr(*receiver);
        let field_ty = self.fields.get(&(receiver.ty, function)).copied();
        let args = args.into_iter().map(|arg| self.rewrite_expr(arg));
        let Some(ty) = field_ty else {
            return ExprKind::Call { function, args: [receiver].into_iter().chain(args).collect() };
        };
        let kind = ExprKind::Field { object: Box::new(receiver), field: function, op_span };
        let callee = Box::new(Expr { kind, span: op_span, ty });
        ExprKind::Apply { callee, args: args.collect(), op_span }
    }

    /// A call's span starts at its name, which is where `v.len()` reports a null `v`.
    fn rewrite_expr(&mut self, mut expr: evaluated::Expr) -> Expr {
        if let evaluated::ExprKind::Method { op_span, .. } = expr.kind {
            expr.span = op_span.to(expr.span);
        }
        called::rebuild_expr(self, expr)
    }
}

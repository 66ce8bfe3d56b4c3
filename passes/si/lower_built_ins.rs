//! Turns the built-in functions, and the operators on strings, into calls of the runtime.
//!
//!     print(n)    =>    sic.print_long(n as long)
//!     a + b             sic.str_concat(a, b)
//!
//! The runtime has few functions, so an argument is first converted to a type that one takes. `len`
//! needs no call. A function of the program with the same name and parameters wins, and its calls
//! are left alone.
//!
//! See Appel, Modern Compiler Implementation, chapter 7, on calls of external functions.

use rustc_hash::FxHashSet;

use crate::framework::{Context, Error, Pass, Span, Symbol};
use crate::lang::si::primitive::{Expr, ExprKind, Program, Rewrite};
use crate::lang::si::{BinaryOp, Bytes, OUT, Params, Runtime, Type, UnaryOp, choosing};

#[sic::pass(known_as("intrinsic lowering"))]
pub struct LowerBuiltIns;

impl Pass for LowerBuiltIns {
    const NAME: &'static str = "lower-built-ins";
    const BY_PIECES: bool = true;
    type Input = choosing::Program;
    type Output = Program;

    fn run(&self, program: choosing::Program, cx: &mut Context) -> Result<Program, Error> {
        let own = cx.survey(|| own_functions(&program));
        Ok(BuiltIns { own: &own }.rewrite_program(program))
    }
}

fn own_functions(program: &choosing::Program) -> FxHashSet<(Symbol, Params)> {
    let mut own = FxHashSet::default();
    for function in &program.functions {
        own.insert((function.name, function.params.iter().map(|param| param.ty).collect()));
    }
    for function in &program.externs {
        own.insert((function.name, function.params.iter().map(|param| param.ty).collect()));
    }
    own
}

struct BuiltIns<'a> {
    /// The names and parameters of the program's own functions.
    own: &'a FxHashSet<(Symbol, Params)>,
}

impl Rewrite for BuiltIns<'_> {
    fn rewrite_expr_call(&mut self, function: Symbol, args: Vec<choosing::Expr>) -> ExprKind {
        let mut args: Vec<Expr> = args.into_iter().map(|arg| self.rewrite_expr(arg)).collect();
        if self.own.contains(&(function, args.iter().map(|arg| arg.ty).collect())) {
            return ExprKind::Call { function, args };
        }
        let runtime = match (function.as_str(), args.first().map(|arg| arg.ty)) {
            ("len", _) => return ExprKind::Length { array: Box::new(args.remove(0)) },
            (OUT, Some(Type::Int | Type::Byte)) => Runtime::OutInt,
            (OUT, Some(Type::Long)) => Runtime::OutLong,
            (OUT, _) => Runtime::OutStr,
            ("print", Some(Type::Bool | Type::Str)) => Runtime::PrintStr,
            ("print", _) => Runtime::PrintLong,
            ("to_str", Some(Type::Array { .. })) => Runtime::BytesToStr,
            ("to_str", _) => Runtime::LongToStr,
            ("read_int", _) => Runtime::ReadInt,
            ("read_byte", _) => Runtime::ReadByte,
            ("exit", _) => Runtime::Exit,
            _ => unreachable!("a typed program calls only functions that exist"),
        };
        call(runtime, args)
    }

    fn rewrite_expr_binary(
        &mut self,
        op: BinaryOp,
        left: Box<choosing::Expr>,
        right: Box<choosing::Expr>,
        op_span: Span,
    ) -> ExprKind {
        let (left, right) = (self.rewrite_expr(*left), self.rewrite_expr(*right));
        match (left.ty, op) {
            (Type::Str, BinaryOp::Add) => call(Runtime::StrConcat, vec![left, right]),
            (Type::Str, BinaryOp::Equal) => call(Runtime::StrEqual, vec![left, right]),
            (Type::Str, _) => {
                let kind = call(Runtime::StrEqual, vec![left, right]);
                let operand = Box::new(Expr { kind, span: op_span, ty: Type::Bool });
                ExprKind::Unary { op: UnaryOp::Not, operand }
            }
            _ => ExprKind::Binary { op, left: Box::new(left), right: Box::new(right), op_span },
        }
    }
}

fn call(function: Runtime, args: Vec<Expr>) -> ExprKind {
    let params = function.signature().params;
    let args = args.into_iter().zip(params.iter()).map(|(arg, &ty)| convert(arg, ty)).collect();
    ExprKind::Call { function: function.name(), args }
}

/// Widens an integer, or turns a `bool` into a string.
fn convert(value: Expr, ty: Type) -> Expr {
    let span = value.span;
    let word =
        |text: &[u8]| Box::new(Expr { kind: ExprKind::Str { value: Bytes::new(text) }, span, ty });
    let kind = match value.ty {
        same if same == ty => return value,
        Type::Bool => ExprKind::Choose {
            cond: Box::new(value),
            then: word(b"true"),
            otherwise: word(b"false"),
        },
        _ => ExprKind::Cast { operand: Box::new(value), to: ty },
    };
    Expr { kind, span, ty }
}

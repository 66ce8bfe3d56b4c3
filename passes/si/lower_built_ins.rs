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

use crate::framework::{Context, Span, Symbol};
use crate::lang::si::{Bytes, OUT, Params, Runtime, Type, choosing, primitive};

/// The names and parameters of the program's own functions.
type Own = FxHashSet<(Symbol, Params)>;

#[sic::pass(choosing -> primitive, by_pieces, known_as("intrinsic lowering"))]
pub mod lower_built_ins {
    fn rewrite_program(program: Program, cx: &mut Context) -> Program {
        let own = &*cx.survey(|| own_functions(&program));
        rebuild!(program)
    }

    fn rewrite_expr(expr: Expr, own: &Own) -> Expr {
        match expr {
            Call(name, args) if own.contains(&(name, args.iter().map(|arg| arg.ty).collect())) => {
                Call(name, args)
            }
            Call("len", [array]) => Length(array),
            Call(name, args) => {
                call(built_in(name, args.first().map(|arg| arg.ty)), args, span, ty)
            }
            Binary(op, left, right) if left.ty == Type::Str => match op {
                Add => call(Runtime::StrConcat, vec![left, right], span, ty),
                Equal => call(Runtime::StrEqual, vec![left, right], span, ty),
                _ => Unary(Not, call(Runtime::StrEqual, vec![left, right], op_span, ty)),
            },
        }
    }

    fn call(function: Runtime, args: Vec<Expr>, span: Span, ty: Type) -> Expr {
        let params = function.signature().params;
        Call(
            function.name(),
            args.into_iter().zip(params.iter()).map(|(arg, &ty)| convert(arg, ty)),
        )
    }

    /// Widens an integer, or turns a `bool` into a string.
    fn convert(value: Expr, ty: Type) -> Expr {
        let span = value.span;
        match value.ty {
            same if same == ty => value,
            Type::Bool => Choose(value, Str(Bytes::new(b"true")), Str(Bytes::new(b"false"))),
            _ => Cast(value, ty),
        }
    }
}

/// The function of the runtime that does the work of a built-in one, for this first argument.
fn built_in(name: Symbol, first: Option<Type>) -> Runtime {
    match (name.as_str(), first) {
        (OUT, Some(Type::Int | Type::Byte)) => Runtime::OutInt,
        (OUT, Some(Type::Long)) => Runtime::OutLong,
        (OUT, _) => Runtime::OutStr,
        ("print", Some(Type::Bool | Type::Str)) => Runtime::PrintStr,
        ("print", _) => Runtime::PrintLong,
        ("to_str", Some(Type::Array { .. })) => Runtime::BytesToStr,
        ("to_str", _) => Runtime::LongToStr,
        ("read_int", _) => Runtime::ReadInt,
        ("read_byte", _) => Runtime::ReadByte,
        ("arguments", _) => Runtime::Arguments,
        ("read_file", _) => Runtime::ReadFile,
        ("print_error", _) => Runtime::PrintError,
        ("exit", _) => Runtime::Exit,
        _ => unreachable!("a typed program calls only functions that exist"),
    }
}

fn own_functions(program: &choosing::Program) -> Own {
    let mut own = Own::default();
    for function in &program.functions {
        own.insert((function.name, function.params.iter().map(|param| param.ty).collect()));
    }
    for function in &program.externs {
        own.insert((function.name, function.params.iter().map(|param| param.ty).collect()));
    }
    own
}

//! Makes a closure an object in memory, and its code an ordinary function.
//!
//!     y = raw (f)(x);    =>    let t.1 = memory(f + 0, fixed);
//!                              y = (*t.1)(f, x);
//!
//! A closure holds the address of its code, and then 8 bytes for each capture. A call passes the
//! closure itself as a first argument, from which the code loads its captures as it starts. A
//! closure that captures nothing is static data, so making it allocates nothing.
//!
//! See Appel and Jim, "Continuation-Passing, Closure-Passing Style" (1989).

use crate::lang::si::{Prelude, Type, addressed, low};
use crate::symbol;

const SLOT_BYTES: usize = 8;

#[sic::pass(
    addressed -> low, by_pieces,
    known_as("closure representation", "closure-passing style")
)]
pub mod lay_out_closures {
    fn rewrite_program(mut program: Program, prelude: &mut Prelude<Stmt>) -> Program {
        let closures = std::mem::take(&mut program.closures);
        let mut program = rebuild!(program);
        for Code(captures, function) in closures {
            program.functions.push(taking_closure(rewrite!(function), captures));
        }
        program
    }

    fn rewrite_expr(expr: Expr, prelude: &mut Prelude<Stmt>) -> Expr {
        match expr {
            Closure(function, []) => StaticClosure(function),
            Closure(function, values) => {
                let bytes =
                    Atom::Int((SLOT_BYTES * (1 + values.len())) as i64).with(ty = Type::Long);
                let scanned = values.iter().any(|value| value.ty.is_reference());
                let closure = prelude.declare(Reserve(bytes, scanned));
                let code = prelude.bind(Address(function).with(ty = Type::Long));
                for (index, value) in [code, ..values].into_iter().enumerate() {
                    prelude.block.push(Store(slot(Atom::Var(closure), index, value.ty), value));
                }
                Var(closure)
            }
            RawApply(callee, args) => {
                CallAddress(prelude.bind(slot(callee.clone(), 0, Type::Long)), [callee, ..args])
            }
        }
    }

    /// Gives the code of a closure a first parameter, from which it loads its captures.
    fn taking_closure(mut function: Function, captures: Vec<Binding>) -> Function {
        let ty = Type::function(function.params.iter().map(|param| param.ty), function.result);
        let (closure, span) = (function.locals.fresh(symbol!("closure")), function.span);
        let load = |(index, capture): (usize, Binding)| {
            let value = slot(Atom::Var(closure), 1 + index, capture.ty);
            Stmt::binding(capture, value)
        };
        function.params.insert(0, Binding(closure, ty));
        function.body.splice(0..0, captures.into_iter().enumerate().map(load));
        function
    }

    fn slot(closure: Atom, index: usize, ty: Type) -> Expr {
        Memory(closure, (SLOT_BYTES * index) as u32, None, None).with(span = closure.span)
    }
}

//! Functions that call `setjmp`, or another function that may return twice.
//!
//! ```text
//! int n = 0;                          p = &object n
//! if (setjmp(env)) return n;    =>    call @keep-frame(p)
//! n = 1;                              store [p], 0
//! fail();                             ...
//! ```
//!
//! `longjmp` comes back into the function from any later call, by an edge that the control-flow
//! graph lacks. So the optimiser must not reason about the locals across calls. Each is a stack
//! object that escapes and that shares its bytes with no other, and after the second return it holds
//! what was last written to it. C promises that only of a `volatile` local (7.13.2.1), but programs
//! forget. The function is never inlined, and makes no tail calls.

use super::Lowering;
use super::symbols::Symbols;
use crate::framework::Symbol;
use crate::lang::c::Ident;
use crate::lang::c::low::{self, Expr, ExprKind, Function, Visit};
use crate::lang::tac::{Arg, Callee, Intrinsic, Operand, StackOp};

impl Symbols<'_> {
    pub fn returns_twice(&self, symbol: Symbol) -> bool {
        self.returning_twice.iter().any(|name| self.by_name[name].symbol == symbol)
    }

    pub fn calls_what_returns_twice(&self, function: &Function) -> bool {
        let mut search = Search { names: &self.returning_twice, is_found: false };
        if !search.names.is_empty() {
            search.visit_function(function);
        }
        search.is_found
    }
}

/// Looks for a mention of any of some names.
struct Search<'a> {
    names: &'a [Ident],
    is_found: bool,
}

impl Visit<'_> for Search<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.is_found |= matches!(&expr.kind, ExprKind::Var { name } if self.names.contains(name));
        low::walk_expr(self, expr);
    }
}

impl Lowering<'_, '_> {
    /// Keeps the function's frame, with each parameter and local in it.
    pub fn keep_frame(&mut self, function: &Function) {
        let variables = function.params.iter().chain(&function.locals);
        let mut addresses: Vec<_> =
            variables.map(|it| self.address_of_storage(self.storage[&it.name])).collect();
        if addresses.is_empty() {
            addresses.push(Operand::Const(0));
        }
        let callee = Callee::Intrinsic { intrinsic: Intrinsic::Stack { op: StackOp::KeepFrame } };
        addresses.into_iter().for_each(|address| self.code.call_void(callee, [Arg::i64(address)]));
    }
}

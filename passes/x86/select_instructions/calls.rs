//! Selects instructions for calls and returns, which stay abstract.

use super::Selector;
use super::patterns::plain;
use crate::lang::tac::{self, Passing};
use crate::lang::x86::{Arg, Callee, InstKind, Invocation, Shape, Size};

pub fn select_callee(callee: tac::Callee) -> Callee {
    match callee {
        tac::Callee::Direct { symbol } => Callee::Direct { symbol },
        tac::Callee::Indirect { address } => Callee::Indirect { address: plain(address) },
        tac::Callee::Intrinsic { .. } => unreachable!("an intrinsic has instructions of its own"),
    }
}

impl Selector<'_> {
    pub fn call(
        &mut self,
        result: Option<tac::Param>,
        callee: tac::Callee,
        args: &[tac::Arg],
        passing: &Passing,
    ) {
        let callee = select_callee(callee);
        let (args, result_address) = passing.split(args);
        let args = args.iter().enumerate();
        let args = args.map(|(at, arg)| self.argument(arg.ty.into(), arg.value, passing.shape(at)));
        let args = args.collect();
        let result = match result_address {
            Some(address) => Some(self.argument(Size::Qword, address, passing.result.as_ref())),
            None => result.map(|result| Arg::new(result.ty.into(), result.var)),
        };
        let variadic = passing.fixed.is_some();
        self.emit(InstKind::Invoke(Box::new(Invocation { callee, args, result, variadic })));
    }

    pub fn leave(&mut self, value: Option<tac::Operand>) {
        let tac::Function { result, passing, .. } = self.function;
        let result = value.zip(*result);
        let result = result.map(|(it, ty)| self.argument(ty.into(), it, passing.result.as_ref()));
        self.emit(InstKind::Return { result });
    }

    pub fn next_argument(&mut self, list: tac::Operand, result: Arg) {
        self.emit(InstKind::VaArg { list: plain(list), result: Box::new(result) });
    }

    /// The operand for an argument. A fixed address is rematerialised (computed again), which costs
    /// no more than a move and frees a register.
    pub fn argument(&mut self, size: Size, value: tac::Operand, shape: Option<&Shape>) -> Arg {
        let is_fresh = self.history.is_single_use(value) && self.history.expr(value).is_some();
        let value = match self.history.fixed_address(value).filter(|_| !is_fresh) {
            Some(address) => {
                let copy = self.vars.temporary();
                self.emit(InstKind::lea(copy, address));
                copy.into()
            }
            None => plain(value),
        };
        Arg { size, value, shape: shape.cloned() }
    }
}

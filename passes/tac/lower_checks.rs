//! Turns each runtime check into a branch to a block that reports the error.
//!
//!     check i <u n else "..."              if i <u n goto checked else fail
//!     x = load [p]                     checked:
//!                                =>        x = load [p]
//!                                      fail:
//!                                          call sic_fail(message)
//!
//! The message is such as `division by zero at a.si:3:14`. The failing block seldom runs, so it is
//! put at the end of the function. A division can fail only if its divisor is 0 or -1, so one
//! unsigned comparison, `divisor + 1 > 1`, lets all other divisors pass. What constant operands
//! rule out is not tested.
//!
//! This is the last pass that sees the whole program, so it also declares what the back end needs
//! for tail calls with many arguments.

use std::mem::{replace, take};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::framework::{Context, Module, Pos, Sources, Symbol};
use crate::lang::runtime;
use crate::lang::tac::{
    Arg, Bare, BinaryOp, Block, Callee, Cond, Datum, Expr, Extern, Function, Inst, InstKind, Item,
    Label, MemoryType, Operand, Tac, TailCallBuffer, Terminator, Test, Ty,
};
use crate::symbol;

#[sic::pass]
pub fn lower_checks(input: Module<Tac>, cx: &mut Context) -> Module<Bare> {
    let Module { mut globals, functions } = input;
    let taken = functions.iter().map(|function| function.symbol).chain(globals.symbols()).collect();
    let mut messages = Messages { taken, ..Messages::default() };
    if let Some(bytes) = TailCallBuffer::bytes(functions.iter().map(|function| &function.0)) {
        let items = vec![Item::Zeros { count: bytes as u32 }];
        globals.data.push(Datum::private(TailCallBuffer::SYMBOL.into(), true, items));
        globals.declare(Extern::unchecked(TailCallBuffer::ROUTINE.into()));
    }
    let lower = |Tac(mut function)| {
        // The optimiser, from which they were hidden, does not run after this pass.
        function.reveal_addresses();
        lower_function(&mut function, &mut messages, &cx.sources);
        Bare(function)
    };
    let functions = functions.into_iter().map(lower).collect();

    let symbol = runtime::error_handler();
    if !messages.data.is_empty() && !messages.taken.contains(&symbol) {
        globals.declare(Extern::new(symbol, vec![Ty::I64], None));
    }
    cx.count("runtime error messages", messages.data.len());
    globals.data.extend(messages.data);
    Module { globals, functions }
}

/// The texts of the errors, each stored once.
#[derive(Default)]
struct Messages {
    data: Vec<Datum>,
    symbols: FxHashMap<(Symbol, Pos), Symbol>,
    /// The symbols that the program came with.
    taken: FxHashSet<Symbol>,
    last_number: usize,
}

impl Messages {
    fn symbol(&mut self, error: Symbol, pos: Pos, sources: &Sources) -> Symbol {
        *self.symbols.entry((error, pos)).or_insert_with(|| {
            let symbol = loop {
                self.last_number += 1;
                let symbol = Symbol::new(&format!("sic_message_{}", self.last_number));
                if !self.taken.contains(&symbol) {
                    break symbol;
                }
            };
            let text = match sources.locate(pos) {
                Some(place) => format!("{error} at {place}"),
                None => error.to_string(),
            };
            let items = vec![Item::Text { text }, Item::Int { cell: MemoryType::U8, value: 0 }];
            self.data.push(Datum::private(symbol, false, items));
            symbol
        })
    }
}

fn lower_function(function: &mut Function, messages: &mut Messages, sources: &Sources) {
    let is_check =
        |inst: &Inst| matches!(inst.kind, InstKind::Check { .. } | InstKind::CheckDivision { .. });
    if !function.insts().any(is_check) {
        return;
    }
    let blocks = take(&mut function.blocks);
    let mut lowering = Lowering { function, messages, sources, cold: Vec::new() };
    for mut block in blocks {
        if block.insts.iter().any(is_check) {
            for inst in take(&mut block.insts) {
                lowering.inst(inst, &mut block);
            }
        }
        lowering.function.blocks.push(block);
    }
    lowering.function.blocks.append(&mut lowering.cold);
}

struct Lowering<'a> {
    function: &'a mut Function,
    messages: &'a mut Messages,
    sources: &'a Sources,
    /// The blocks that seldom run.
    cold: Vec<Block>,
}

impl Lowering<'_> {
    /// Adds `inst` to `block`. After a check, `block` is what follows it.
    fn inst(&mut self, inst: Inst, block: &mut Block) {
        let pos = inst.pos;
        match inst.kind {
            InstKind::Check { test, error } => self.check(test, error, pos, block),
            InstKind::CheckDivision { ty, dividend, divisor } => {
                self.check_division(ty, dividend, divisor, pos, block);
            }
            _ => block.insts.push(inst),
        }
    }

    fn check(&mut self, test: Test, error: Symbol, pos: Pos, block: &mut Block) {
        if test.outcome() != Some(true) {
            let passed = self.function.labels.fresh(symbol!("checked"));
            let failure = self.failure(error, pos);
            self.split(block, branch(test, passed, failure), passed, pos);
        }
    }

    fn check_division(
        &mut self,
        ty: Ty,
        dividend: Operand,
        divisor: Operand,
        pos: Pos,
        block: &mut Block,
    ) {
        let differs = |left, right| Test { cond: Cond::Ne, ty, left, right: Operand::Const(right) };
        let (is_not_zero, by_zero) = (differs(divisor, 0), symbol!("division by zero"));
        let (is_not_least, overflow) = (differs(dividend, ty.min()), symbol!("division overflow"));
        if divisor == Operand::Const(-1) {
            return self.check(is_not_least, overflow, pos, block);
        }
        if divisor.var().is_none() || is_not_least.outcome() == Some(true) {
            return self.check(is_not_zero, by_zero, pos, block);
        }

        let [passed, suspect, minus_one] =
            [symbol!("checked"), Label::unlikely(), symbol!("minus_one")]
                .map(|text| self.function.labels.fresh(text));
        let (by_zero, overflow) = (self.failure(by_zero, pos), self.failure(overflow, pos));
        self.cold.push(Block::empty(suspect, branch(is_not_zero, minus_one, by_zero), pos));
        self.cold.push(Block::empty(minus_one, branch(is_not_least, passed, overflow), pos));

        let (next, one) = (self.function.vars.temporary(), Operand::Const(1));
        let sum = Expr::Binary { op: BinaryOp::Add, left: divisor, right: one };
        block.insts.push(Inst::assign(next, ty, sum, pos));
        let is_safe = Test { cond: Cond::Above, ty, left: next.into(), right: one };
        self.split(block, branch(is_safe, passed, suspect), passed, pos);
    }

    /// Ends what `block` holds so far with `end`, and lets it go on under the label `rest`.
    fn split(&mut self, block: &mut Block, end: Terminator, rest: Label, pos: Pos) {
        let first = Block::empty(replace(&mut block.label, rest), end, pos);
        self.function.blocks.push(Block { insts: take(&mut block.insts), ..first });
    }

    /// Makes a block that ends the program with `error`.
    fn failure(&mut self, error: Symbol, pos: Pos) -> Label {
        let label = self.function.labels.fresh(symbol!("fail"));
        let message = self.function.vars.fresh(symbol!("message"));
        let address = Expr::Address { symbol: self.messages.symbol(error, pos, self.sources) };
        let callee = Callee::Direct { symbol: runtime::error_handler() };
        let call = InstKind::call(None, callee, vec![Arg { ty: Ty::I64, value: message.into() }]);
        let insts = vec![Inst::assign(message, Ty::I64, address, pos), Inst { kind: call, pos }];
        self.cold.push(Block { insts, ..Block::empty(label, Terminator::Unreachable {}, pos) });
        label
    }
}

fn branch(test: Test, then: Label, otherwise: Label) -> Terminator {
    match test.outcome() {
        Some(holds) => Terminator::jump(if holds { then } else { otherwise }, Vec::new()),
        None => Terminator::Branch { test, then: then.into(), otherwise: otherwise.into() },
    }
}

//! Algebraic simplification: rewrites expressions by a table of identities.
//!
//!     x + 0                  x
//!     (x >> 3) >> 4    =>    x >> 7
//!     (x | 15) & 15          15
//!
//! Each identity is one line of `simplify_algebra/integers.rules`, and z3 proves them all. A rule
//! may ask what is known of a value's bits and range. The pass visits definitions before their uses,
//! and rewrites each expression until no rule applies. Constants are first moved to the right, so
//! that a rule has one shape to look for. What a rewrite no longer reads is left for
//! `remove-dead-code`.
//!
//! See Muchnick, "Advanced Compiler Design and Implementation", chapter 12, and Lopes and others,
//! "Provably Correct Peephole Optimizations with Alive", 2015.

mod floats;
mod known;
mod matching;
mod parse;
mod proof;
mod rule;
mod table;
mod values;

use std::sync::LazyLock;

use matching::Bindings;
pub use proof::Refutation;
pub use rule::Rule;
use table::RuleTable;
use values::Values;

use crate::framework::{Context, FunctionPass};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{
    BinaryOp, Builder, Cond, Expr, Inst, InstKind, MemoryType, Operand, Ssa, Terminator, Test, Ty,
    UnaryOp,
};

/// The most rewrites of one instruction, in case some rules undo each other.
const MAX_REWRITES: u32 = 32;

static BUILT_IN: LazyLock<RuleTable> = LazyLock::new(|| RuleTable::new(Rule::built_in()));

#[sic::pass(known_as("algebraic simplification", "instruction combining", "instcombine"))]
pub struct SimplifyAlgebra {
    /// More rules, which are tried before the built-in ones.
    #[default(Vec::new())]
    pub rules: Vec<String>,
    /// Whether z3 must prove those rules before anything is compiled.
    #[default(false)]
    pub prove: bool,
}

impl SimplifyAlgebra {
    fn own_rules(&self) -> Result<Vec<Rule>, String> {
        self.rules.iter().map(|text| Rule::parse(text)).collect()
    }
}

impl FunctionPass for SimplifyAlgebra {
    const NAME: &str = "simplify-algebra";
    type Input = Ssa;
    type Output = Ssa;

    fn check_options(&self) -> Result<(), String> {
        let rules = self.own_rules()?;
        let mut to_prove = rules.iter().filter(|_| self.prove);
        to_prove.try_for_each(Rule::prove).map_err(|refutation| refutation.to_string())
    }

    fn run(&self, Ssa(mut function): Ssa, _: &Context) -> Ssa {
        let own = RuleTable::new(self.own_rules().expect("the options have been checked"));
        let cfg = function.cfg();
        let mut simplifier = Simplifier {
            tables: [&own, &BUILT_IN],
            values: Values::new(&function),
            out: Builder::new(&mut function.vars),
            rewrites_left: 0,
        };
        let mut has_decided = false;
        for &id in cfg.reverse_postorder() {
            let block = &mut function.blocks[id];
            simplifier.out.insts.reserve(block.insts.len());
            block.insts.drain(..).for_each(|inst| simplifier.inst(inst));
            (simplifier.out.pos, simplifier.rewrites_left) = (block.end_pos, MAX_REWRITES);
            block.end.operands_mut(|operand| simplifier.values.see_through_copy(operand));
            if let Terminator::Branch { test, .. } = &mut block.end
                && let Some(holds) = simplifier.test(test)
            {
                block.end.decide(holds);
                has_decided = true;
            }
            std::mem::swap(&mut block.insts, &mut simplifier.out.insts);
        }
        if has_decided {
            function.remove_unreachable_blocks();
        }
        Ssa(function)
    }
}

struct Simplifier<'a> {
    tables: [&'a RuleTable; 2],
    values: Values,
    out: Builder<'a>,
    rewrites_left: u32,
}

impl Simplifier<'_> {
    fn inst(&mut self, mut inst: Inst) {
        (self.out.pos, self.rewrites_left) = (inst.pos, MAX_REWRITES);
        inst.operands_mut(|operand| self.values.see_through_copy(operand));
        match &mut inst.kind {
            InstKind::Assign { dest, ty, value } => {
                *value = self.simplified(*ty, *value);
                self.values.define(*dest, *value);
            }
            InstKind::Check { test, .. } => {
                let always_passes = self.test(test) == Some(true);
                if always_passes {
                    return;
                }
            }
            InstKind::Store { cell, value, .. } => *value = self.unextended(*value, *cell),
            _ => {}
        }
        self.out.insts.push(inst);
    }

    /// Simplifies the test of a branch or a check, and gives its outcome if that is known.
    fn test(&mut self, test: &mut Test) -> Option<bool> {
        *test = match self.simplified(Ty::I32, Expr::Compare { test: *test }) {
            Expr::Compare { test } => test,
            other => {
                let truth = Test::is_true(self.emit(Ty::I32, other));
                self.underlying(truth).unwrap_or(truth)
            }
        };
        test.outcome()
    }

    fn simplified(&mut self, ty: Ty, mut value: Expr) -> Expr {
        while let Some(simpler) = self.step(ty, value).filter(|&simpler| simpler != value) {
            value = simpler;
        }
        value
    }

    /// An operand that holds `value`. That may take a new instruction.
    fn emit(&mut self, ty: Ty, value: Expr) -> Operand {
        if let Expr::Copy { operand } = value {
            return operand;
        }
        let result = self.out.value(ty, value);
        self.values.define(result.var().expect("it is a new variable"), value);
        result
    }

    /// One step towards a simpler expression, if there is one.
    fn step(&mut self, ty: Ty, value: Expr) -> Option<Expr> {
        if let Expr::Copy { .. } = value {
            return None;
        }
        if let Some(result) = value.evaluate(ty, Operand::constant) {
            return Some(copy(Const(result)));
        }
        match value {
            Expr::Binary { op, left: left @ Const(_), right: right @ Operand::Var(_) }
                if op.commutes() =>
            {
                Some(Expr::Binary { op, left: right, right: left })
            }
            Expr::Compare { test } if test.left.var().is_none() => {
                Some(Expr::Compare { test: test.swapped() })
            }
            Expr::Compare { test } if self.underlying(test).is_some() => {
                self.underlying(test).map(|test| Expr::Compare { test })
            }
            Expr::Select { condition: Const(0), otherwise, .. } => Some(copy(otherwise)),
            Expr::Select { condition: Const(_), then, .. } => Some(copy(then)),
            Expr::Select { then, otherwise, .. } if then == otherwise => Some(copy(then)),
            _ => floats::simplified(ty, value, &self.values).or_else(|| self.by_rule(ty, value)),
        }
    }

    /// What the first rule that applies to `value` makes of it.
    fn by_rule(&mut self, ty: Ty, value: Expr) -> Option<Expr> {
        let outline = self.values.outline(ty, value).filter(|_| self.rewrites_left > 0)?;
        for table in self.tables {
            let simpler = table.candidates(outline).find_map(|(rule, reading)| {
                let bindings = Bindings::find(rule, ty, reading.of(value), &mut self.values)?;
                self.rewrites_left = self.rewrites_left.checked_sub(1)?;
                let result = self.build(&bindings, rule.result)?;
                Some(if reading.is_negated { self.negated(result) } else { result })
            });
            if simpler.is_some() {
                return simpler;
            }
        }
        None
    }

    /// A term of a rule's result. Its operands are simplified and emitted.
    fn build(&mut self, bindings: &Bindings, term: rule::TermId) -> Option<Expr> {
        if let Some(operand) = bindings.operand(term) {
            return Some(copy(operand));
        } else if bindings.rule.terms[term].is_constant {
            return bindings.evaluate(term, &mut self.values).map(|value| copy(Const(value)));
        }
        bindings.expr(term, |part| {
            let (ty, value) = (bindings.ty(part), self.build(bindings, part)?);
            let value = self.simplified(ty, value);
            Some(self.emit(ty, value))
        })
    }

    fn negated(&mut self, truth: Expr) -> Expr {
        let test = match truth {
            Expr::Compare { test } => test,
            other => {
                let other = self.simplified(Ty::I32, other);
                Test::is_true(self.emit(Ty::I32, other))
            }
        };
        Expr::Compare { test: test.negated() }
    }

    /// The comparison that `test` amounts to, if it compares the result of another with 0.
    fn underlying(&self, test: Test) -> Option<Test> {
        let (Cond::Eq | Cond::Ne, Const(0)) = (test.cond, test.right) else { return None };
        let Expr::Compare { test: inner } = self.values.definition(test.left)? else { return None };
        Some(if test.cond == Cond::Ne { inner } else { inner.negated() })
    }

    /// A value that is the same as `value` in the bits that a store of `cell` keeps.
    fn unextended(&self, value: Operand, cell: MemoryType) -> Operand {
        match (self.values.definition(value), cell.bytes()) {
            (Some(Expr::Unary { op: UnaryOp::SignExtend8, operand }), 1)
            | (Some(Expr::Unary { op: UnaryOp::SignExtend16, operand }), 1 | 2)
            | (Some(Expr::Binary { op: BinaryOp::And, left: operand, right: Const(0xFF) }), 1)
            | (
                Some(Expr::Binary { op: BinaryOp::And, left: operand, right: Const(0xFFFF) }),
                1 | 2,
            ) => operand,
            _ => value,
        }
    }
}

fn copy(operand: Operand) -> Expr {
    Expr::Copy { operand }
}

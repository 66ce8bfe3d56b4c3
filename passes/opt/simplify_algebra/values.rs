//! What rules may ask about a function's variables: how each is defined, how often it is read, and
//! what is known of its bits.

use super::known::Known;
use super::table::{Head, Outline};
use crate::framework::Table;
use crate::lang::tac::{Expr, Function, InstKind, MemoryType, Operand, Range, Ty, Var};

/// How many definitions deep the search for known bits goes.
const MAX_DEPTH: u32 = 10;

/// A parameter with more arguments than this is taken to be unknown.
const MAX_ARGUMENTS: usize = 16;

pub struct Values {
    vars: Table<Var, Value>,
    /// The arguments of all jumps, each with the position of another for the same parameter.
    arguments: Vec<(Operand, Option<u32>)>,
    /// The facts that have been worked out so far.
    facts: Vec<Known>,
}

#[derive(Clone, Copy, Default)]
struct Value {
    source: Source,
    reads: u32,
    /// Its position in `facts`.
    known: Option<u32>,
}

#[derive(Clone, Copy, Default)]
enum Source {
    #[default]
    Unknown,
    Computed(Expr),
    Loaded(MemoryType),
    /// A block's parameter, with the position of one of its arguments.
    Passed(u32),
}

impl Values {
    pub fn new(function: &Function) -> Values {
        let (mut vars, mut arguments) = (function.vars.table(Value::default()), Vec::new());
        let ids = function.block_ids();
        for block in &function.blocks {
            block
                .operands(|operand| operand.var().into_iter().for_each(|var| vars[var].reads += 1));
            for inst in &block.insts {
                match inst.kind {
                    InstKind::Assign { dest, value, .. } => {
                        vars[dest].source = Source::Computed(value)
                    }
                    InstKind::Load { dest, cell, .. } => vars[dest].source = Source::Loaded(cell),
                    _ => {}
                }
            }
            for target in block.end.targets() {
                let params = &function.blocks[ids[target.label]].params;
                for (param, &arg) in params.iter().zip(&target.args) {
                    let source = &mut vars[param.var].source;
                    let other =
                        if let Source::Passed(other) = *source { Some(other) } else { None };
                    *source = Source::Passed(arguments.len() as u32);
                    arguments.push((arg, other));
                }
            }
        }
        Values { vars, arguments, facts: Vec::new() }
    }

    /// Gives a variable a simpler definition, or a new variable its first.
    pub fn define(&mut self, var: Var, value: Expr) {
        let reads = self.vars.get(var).map_or(1, |old| old.reads.max(1));
        if let Expr::Copy { operand: Operand::Var(original) } = value {
            self.vars[original].reads += reads - 1;
        }
        self.vars.insert(var, Value { source: Source::Computed(value), reads, known: None });
    }

    pub fn definition(&self, operand: Operand) -> Option<Expr> {
        match self.vars[operand.var()?].source {
            Source::Computed(value) => Some(value),
            _ => None,
        }
    }

    pub fn see_through_copy(&self, operand: &mut Operand) {
        if let Some(Expr::Copy { operand: original }) = self.definition(*operand) {
            *operand = original;
        }
    }

    /// Whether it has one reader. Rewrites can outdate the answer, so only profit may depend on it.
    pub fn is_read_once(&self, operand: Operand) -> bool {
        operand.var().is_some_and(|var| self.vars[var].reads <= 1)
    }

    /// The outline of an expression on integers.
    pub fn outline(&self, ty: Ty, value: Expr) -> Option<Outline> {
        let (head, left, right) = match value {
            _ if !matches!(ty, Ty::I32 | Ty::I64) => return None,
            Expr::Unary { op, operand } => (Head::unary(op), operand, operand),
            Expr::Binary { op, left, right } => (Head::binary(op), left, right),
            Expr::Compare { test } => (Head::comparison(test.cond), test.left, test.right),
            Expr::Select { condition, then, .. } => (Head::SELECT, condition, then),
            _ => return None,
        };
        Some(Outline { head, operands: [left, right], heads: [self.head(left), self.head(right)] })
    }

    fn head(&self, operand: Operand) -> Head {
        match self.definition(operand) {
            Some(Expr::Unary { op, .. }) => Head::unary(op),
            Some(Expr::Binary { op, .. }) => Head::binary(op),
            Some(Expr::Compare { .. }) => Head::TRUTH,
            Some(Expr::Select { .. }) => Head::SELECT,
            _ if operand.var().is_none() => Head::CONSTANT,
            _ => Head::OTHER,
        }
    }

    /// What is known of an integer of type `ty`. It is worked out when it is first wanted.
    pub fn known(&mut self, ty: Ty, operand: Operand) -> Known {
        self.search(ty, operand, MAX_DEPTH)
    }

    fn search(&mut self, ty: Ty, operand: Operand, depth: u32) -> Known {
        let var = match operand {
            Operand::Const(value) => return Known::exactly(value),
            Operand::Var(var) => var,
        };
        if let Some(position) = self.vars[var].known {
            return self.facts[position as usize];
        }
        let Some(depth) = depth.checked_sub(1) else { return Known::nothing(ty) };
        // A search that comes around a loop to this variable finds that nothing is known.
        let position = self.facts.len();
        self.vars[var].known = Some(position as u32);
        self.facts.push(Known::nothing(ty));
        self.facts[position] = match self.vars[var].source {
            Source::Unknown => Known::nothing(ty),
            Source::Computed(value) => self.of_expr(ty, value, depth),
            Source::Loaded(cell) => Known::within(Range::of_memory_type(cell)),
            Source::Passed(first) => self.of_arguments(ty, first, depth),
        };
        self.facts[position]
    }

    fn of_expr(&mut self, ty: Ty, value: Expr, depth: u32) -> Known {
        match value {
            Expr::Copy { operand } => self.search(ty, operand, depth),
            Expr::Unary { op, operand } => match op.operand_ty(ty) {
                Some(from @ (Ty::I32 | Ty::I64)) => {
                    Known::unary(op, ty, self.search(from, operand, depth))
                }
                _ => Known::nothing(ty),
            },
            Expr::Binary { op, left, right } => {
                let right = self.search(op.right_ty(ty), right, depth);
                Known::binary(op, ty, self.search(ty, left, depth), right)
            }
            Expr::Compare { .. } => Known::within(Range::new(0, 1)),
            Expr::Select { then, otherwise, .. } => {
                self.search(ty, then, depth).union(self.search(ty, otherwise, depth))
            }
            _ => Known::nothing(ty),
        }
    }

    fn of_arguments(&mut self, ty: Ty, first: u32, depth: u32) -> Known {
        let (arg, mut next) = self.arguments[first as usize];
        let mut known = self.search(ty, arg, depth);
        for _ in 0..MAX_ARGUMENTS {
            let Some(position) = next.filter(|_| known != Known::nothing(ty)) else { return known };
            let (arg, other) = self.arguments[position as usize];
            (known, next) = (known.union(self.search(ty, arg, depth)), other);
        }
        Known::nothing(ty)
    }
}

//! An index of rules by their operators, so that an expression meets only the few that may match it.

use super::rule::{Form, Rule, TermId};
use crate::lang::tac::{BinaryOp, Cond, Expr, Operand, UnaryOp};

/// The outermost operator of an expression, as a small number.
#[derive(Clone, Copy, PartialEq)]
pub struct Head(u8);

impl Head {
    pub const CONSTANT: Head = Head(0);
    /// Any comparison that is an operand.
    pub const TRUTH: Head = Head(1);
    pub const SELECT: Head = Head(2);
    pub const OTHER: Head = Head(3);

    pub fn unary(op: UnaryOp) -> Head {
        Head(4 + 3 * op as u8)
    }

    pub fn binary(op: BinaryOp) -> Head {
        Head(5 + 3 * op.wrapping() as u8)
    }

    pub fn comparison(cond: Cond) -> Head {
        Head(6 + 3 * cond as u8)
    }
}

/// One of the ways to read an expression. A rule for `x < y` thus also serves `y > x`, `x >= y`
/// and `y <= x`.
#[derive(Clone, Copy)]
pub struct Reading {
    pub is_swapped: bool,
    pub is_negated: bool,
}

impl Reading {
    pub fn of(self, value: Expr) -> Expr {
        match value {
            Expr::Binary { op, left, right } if self.is_swapped => {
                Expr::Binary { op, left: right, right: left }
            }
            Expr::Compare { test } => {
                let test = if self.is_swapped { test.swapped() } else { test };
                Expr::Compare { test: if self.is_negated { test.negated() } else { test } }
            }
            _ => value,
        }
    }
}

pub struct RuleTable {
    rules: Vec<Rule>,
    by_head: Vec<Vec<Entry>>,
}

struct Entry {
    /// The heads that the first two operands must have, if any.
    operands: [Option<Head>; 2],
    second: Second,
    rule: usize,
    reading: Reading,
}

/// What else a pattern says of the second operand. Most attempts at `x + 0` or `x - x` end here.
#[derive(Clone, Copy)]
enum Second {
    Any,
    SameAsFirst,
    /// A constant with these low bits, which are the same in either type of integer.
    Number(i32),
}

impl Second {
    fn of(rule: &Rule) -> Second {
        let mut operands = rule.terms[rule.pattern].form.operands();
        let (Some(first), Some(second)) = (operands.next(), operands.next()) else {
            return Second::Any;
        };
        match rule.terms[second].form {
            _ if first == second => Second::SameAsFirst,
            Form::Number(number) => Second::Number(number as i32),
            _ => Second::Any,
        }
    }

    fn allows(self, [first, second]: [Operand; 2]) -> bool {
        match self {
            Second::Any => true,
            Second::SameAsFirst => first == second,
            Second::Number(low) => second.constant().is_some_and(|it| it as i32 == low),
        }
    }
}

/// The outside of an expression: its head, and its first two operands with their heads.
#[derive(Clone, Copy)]
pub struct Outline {
    pub head: Head,
    pub operands: [Operand; 2],
    pub heads: [Head; 2],
}

impl RuleTable {
    pub fn new(rules: Vec<Rule>) -> RuleTable {
        let mut by_head: Vec<Vec<Entry>> = Vec::new();
        for (position, rule) in rules.iter().enumerate() {
            let form = rule.terms[rule.pattern].form;
            for (is_swapped, is_negated) in
                [(false, false), (true, false), (false, true), (true, true)]
            {
                let Head(head) = match form {
                    _ if is_swapped && !rule.may_swap(rule.pattern) => continue,
                    Form::Compare(cond, ..) => {
                        let cond = if is_swapped { cond.swapped() } else { cond };
                        Head::comparison(if is_negated { cond.negated() } else { cond })
                    }
                    _ if is_negated => continue,
                    _ => head(rule, rule.pattern).expect("a pattern has an operator"),
                };
                let mut heads = form.operands().map(|operand| self::head(rule, operand));
                let mut operands = [heads.next().flatten(), heads.next().flatten()];
                if is_swapped {
                    operands.reverse();
                }
                by_head.resize_with(by_head.len().max(usize::from(head) + 1), Vec::new);
                let reading = Reading { is_swapped, is_negated };
                let entry = Entry { operands, second: Second::of(rule), rule: position, reading };
                by_head[usize::from(head)].push(entry);
            }
        }
        RuleTable { rules, by_head }
    }

    /// The rules that may match an expression with this outline.
    pub fn candidates(&self, outline: Outline) -> impl Iterator<Item = (&Rule, Reading)> {
        let Outline { head: Head(head), operands, heads: [left, right] } = outline;
        let entries = self.by_head.get(usize::from(head)).map_or(&[][..], Vec::as_slice);
        let fits = move |entry: &&Entry| {
            entry.operands[0].is_none_or(|it| it == left)
                && entry.operands[1].is_none_or(|it| it == right)
                && entry.second.allows(operands)
        };
        entries.iter().filter(fits).map(|entry| (&self.rules[entry.rule], entry.reading))
    }
}

/// The head of whatever a term of a pattern matches, if that is always the same.
fn head(rule: &Rule, term: TermId) -> Option<Head> {
    match rule.terms[term].form {
        _ if rule.terms[term].is_constant => Some(Head::CONSTANT),
        Form::Unary(op, _) => Some(Head::unary(op)),
        Form::Binary(op, ..) => Some(Head::binary(op)),
        Form::Compare(..) => Some(Head::TRUTH),
        Form::Select(..) => Some(Head::SELECT),
        name => name.is_truth_name().then_some(Head::TRUTH),
    }
}

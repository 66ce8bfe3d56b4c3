//! A rule as data: a pattern, some conditions and a result, all made of terms.

use std::fmt::{self, Display, Formatter};

use crate::lang::tac::{BinaryOp, Cond, Ty, UnaryOp};

/// The most terms in a rule, so that a set of them is one word.
pub const MAX_TERMS: usize = 64;

/// The most of them in its pattern.
pub const MAX_PATTERN_TERMS: usize = 20;

/// An identity of integers, such as `(x | A) & B if (A & B) == B => B`.
#[derive(Debug)]
pub struct Rule {
    pub(super) text: String,
    /// The terms of the pattern come first, and the pattern itself is the last of those. A name is
    /// one term, however often it is written.
    pub(super) terms: Vec<Term>,
    pub(super) pattern: TermId,
    pub(super) conditions: Vec<TermId>,
    pub(super) result: TermId,
    /// The set of the terms inside the pattern whose operands may match in either order.
    pub(super) swappable: u64,
}

/// A position among the terms of a rule.
pub type TermId = usize;

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub form: Form,
    pub ty: Type,
    /// Whether its value is known while compiling.
    pub is_constant: bool,
    /// Whether it is in brackets, and so matches only what has no other reader.
    pub is_sole: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// A name, which matches any value. A capital matches only a constant.
    Name(char),
    Number(i64),
    /// `BITS`: the width of the pattern's result, or of what the pattern compares.
    Bits,
    /// `MIN`: the least signed value.
    Min,
    Unary(UnaryOp, TermId),
    Binary(BinaryOp, TermId, TermId),
    Compare(Cond, TermId, TermId),
    Select(TermId, TermId, TermId),
    Call(Query, TermId),
}

/// A function whose value is known while compiling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Query {
    /// A signed lower bound of a value.
    Min,
    /// A signed upper bound.
    Max,
    /// The bits of a value that may be 1.
    Possible,
    /// The bits that must be 1.
    Certain,
    /// What an odd constant must be multiplied by to give 1.
    Inverse,
    /// A constant, sign-extended or truncated to the type that its place asks for.
    Resize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Fixed(Ty),
    /// Either type of integer: whichever this term of the pattern matches.
    Like(TermId),
}

impl Form {
    /// Whether it is one of the names that match only the result of a comparison.
    pub fn is_truth_name(self) -> bool {
        matches!(self, Form::Name('p' | 'q'))
    }

    pub fn operands(self) -> impl Iterator<Item = TermId> {
        let (operands, count) = match self {
            Form::Name(_) | Form::Number(_) | Form::Bits | Form::Min => ([0; 3], 0),
            Form::Unary(_, a) | Form::Call(_, a) => ([a, 0, 0], 1),
            Form::Binary(_, a, b) | Form::Compare(_, a, b) => ([a, b, 0], 2),
            Form::Select(a, b, c) => ([a, b, c], 3),
        };
        operands.into_iter().take(count)
    }
}

impl Rule {
    /// The rules that `simplify-algebra` always has.
    pub fn built_in() -> Vec<Rule> {
        let lines = include_str!("integers.rules").lines();
        let rules = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        rules.map(|line| Rule::parse(line).expect("the built-in rules are well formed")).collect()
    }

    /// The term whose width is `BITS`.
    pub(super) fn measured(&self) -> TermId {
        match self.terms[self.pattern].form {
            Form::Compare(_, left, _) => left,
            _ => self.pattern,
        }
    }

    /// Whether a term of the pattern shifts by a constant. It then matches only a count below the
    /// width, which spares each rule from saying so.
    pub(super) fn is_constant_shift(&self, term: TermId) -> bool {
        matches!(self.terms[term].form, Form::Binary(op, _, count)
            if op.right_ty(Ty::I64) == Ty::I32 && self.terms[count].is_constant)
    }

    /// Whether the operands of a term of the pattern are worth matching the other way round. A
    /// constant is always on the right.
    pub(super) fn may_swap(&self, term: TermId) -> bool {
        match self.terms[term].form {
            Form::Binary(op, _, right) => op.commutes() && !self.terms[right].is_constant,
            Form::Compare(_, _, right) => !self.terms[right].is_constant,
            _ => false,
        }
    }
}

impl Display for Rule {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

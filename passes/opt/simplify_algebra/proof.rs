//! Proves a rule with the SMT solver z3, or finds values for which it is wrong.
//!
//! A rule becomes a formula over bit vectors, which says that the pattern has a value and that the
//! conditions hold, but that the result has another value or none. The rule is right if no values
//! satisfy that. What is known of a value becomes a further unknown, bound only by being true.
//!
//! There is a proof for each choice of `i32` and `i64` that the rule allows. Solvers cannot multiply
//! or divide two unknowns of that size in any useful time. So a rule that does is proved for
//! integers of 8 bits, or of 8 and 16 if it converts between the two types, or of 4 if it asks
//! whether a product overflows.

use std::fmt::{self, Display, Formatter};
use std::io::Write;
use std::process::{Command, Stdio};

use super::rule::{Form, Query, Rule, TermId, Type};
use crate::lang::tac::{BinaryOp, Cond, Ty, UnaryOp};

/// Why a rule is not proved.
#[derive(Debug)]
pub enum Refutation {
    /// It is wrong for these values of its names. They have at most `bits` bits.
    Counterexample { rule: String, bits: u32, values: Vec<(char, i64)> },
    /// z3 did not run, or gave no answer.
    Undecided { rule: String, reason: String },
}

impl Display for Refutation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Refutation::Counterexample { rule, bits, values } => {
                let values: Vec<_> =
                    values.iter().map(|(name, it)| format!("{name} = {it}")).collect();
                write!(f, "the rule `{rule}` is wrong for {} in {bits} bits", values.join(", "))
            }
            Refutation::Undecided { rule, reason } => {
                write!(f, "z3 cannot prove the rule `{rule}`: {reason}")
            }
        }
    }
}

impl Rule {
    /// Has z3 prove it. That program must be on the `PATH`.
    pub fn prove(&self) -> Result<(), Refutation> {
        let free: Vec<TermId> =
            (0..self.terms.len()).filter(|&id| self.terms[id].ty == Type::Like(id)).collect();
        for choice in 0..1 << free.len() {
            let is_wide =
                |id| free.iter().position(|&it| it == id).is_some_and(|at| choice >> at & 1 == 1);
            let types: Vec<Ty> = (self.terms.iter())
                .map(|term| match term.ty {
                    Type::Fixed(ty) => ty,
                    Type::Like(other) if is_wide(other) => Ty::I64,
                    Type::Like(_) => Ty::I32,
                })
                .collect();
            self.prove_at(types.iter().map(|&ty| self.proof_width(ty)).collect())?;
        }
        Ok(())
    }

    /// The width of an integer of type `ty` in this rule's proof.
    pub fn proof_width(&self, ty: Ty) -> u32 {
        use {BinaryOp::*, UnaryOp::*};
        let mut forms = self.terms.iter().map(|term| term.form);
        let is_hard = forms.clone().any(|form| {
            matches!(form, Form::Binary(op, _, right)
                if (op.divides() || matches!(op.wrapping(), Mul | MulHigh | UMulHigh | MulOverflows))
                    && !matches!(self.terms[right].form, Form::Number(_)))
        });
        let tests_product = forms.clone().any(|it| matches!(it, Form::Binary(MulOverflows, ..)));
        let converts =
            forms.any(|it| matches!(it, Form::Unary(SignExtend | ZeroExtend | Truncate, _)));
        match (is_hard, converts) {
            (false, _) => ty.bits(),
            (true, true) => ty.bits() / 4,
            (true, false) if tests_product => 4,
            (true, false) => 8,
        }
    }

    fn prove_at(&self, widths: Vec<u32>) -> Result<(), Refutation> {
        let formula = Formula { rule: self, widths };
        let undecided = |reason| Refutation::Undecided { rule: self.to_string(), reason };
        let answer = solve(&formula.script()).map_err(|error| undecided(error.to_string()))?;
        match answer.lines().next() {
            Some("unsat") => return Ok(()),
            Some("sat") => {}
            _ => return Err(undecided(answer.lines().next().unwrap_or("no answer").into())),
        }
        let digits = answer.split("#x").skip(1).filter_map(|rest| rest.split(')').next());
        let values = formula.names().zip(digits).map(|((_, name), digits)| {
            let unused = 64 - 4 * digits.len();
            (name, (u64::from_str_radix(digits, 16).unwrap_or(0) << unused) as i64 >> unused)
        });
        let bits = formula.widths[self.measured()];
        Err(Refutation::Counterexample { rule: self.to_string(), bits, values: values.collect() })
    }
}

fn solve(script: &str) -> std::io::Result<String> {
    let mut z3 = Command::new("z3");
    let mut z3 = z3.args(["-in", "-T:300"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    z3.stdin.take().expect("it has a pipe").write_all(script.as_bytes())?;
    Ok(String::from_utf8_lossy(&z3.wait_with_output()?.stdout).into())
}

/// A rule in the language SMT-LIB. Term number 3 is called `t3`, and `ok3` says that it has a value.
struct Formula<'a> {
    rule: &'a Rule,
    widths: Vec<u32>,
}

impl Formula<'_> {
    fn names(&self) -> impl Iterator<Item = (TermId, char)> {
        self.rule.terms.iter().enumerate().filter_map(|(id, term)| match term.form {
            Form::Name(name) => Some((id, name)),
            _ => None,
        })
    }

    fn script(&self) -> String {
        let Rule { terms, pattern, conditions, result, .. } = self.rule;
        let mut text = String::from("(set-logic QF_BV)\n");
        for (id, term) in terms.iter().enumerate() {
            let (meaning, has_value) = self.meaning(id);
            let parts: String = term.form.operands().map(|it| format!(" ok{it}")).collect();
            text += &format!("(declare-const t{id} (_ BitVec {}))\n", self.widths[id]);
            text += &format!("(define-fun ok{id} () Bool (and true {has_value}{parts}))\n");
            text += &format!("(assert {meaning})\n");
            // A rule whose constants have no value is not applied.
            if term.is_constant || id <= *pattern {
                text += &format!("(assert ok{id})\n");
            }
            if let Form::Binary(_, _, count) = term.form
                && id <= *pattern
                && self.rule.is_constant_shift(id)
            {
                text += &format!(
                    "(assert (bvult t{count} {}))\n",
                    self.number(count, self.widths[id].into())
                );
            }
        }
        for &it in conditions {
            text += &format!("(assert (distinct t{it} {}))\n", self.number(it, 0));
        }
        let names: String = self.names().map(|(id, _)| format!(" t{id}")).collect();
        text + &format!(
            "(assert (not (and ok{result} (= t{pattern} t{result}))))\n(check-sat)\n(get-value ({names}))\n"
        )
    }

    /// A number of the same width as `term`.
    fn number(&self, term: TermId, value: i64) -> String {
        let width = self.widths[term];
        format!("(_ bv{} {width})", value as u64 & u64::MAX >> (64 - width))
    }

    /// The statement that says what a term's value is, and the one that says when it has one.
    fn meaning(&self, id: TermId) -> (String, String) {
        let (form, width) = (self.rule.terms[id].form, self.widths[id]);
        let [zero, one] = [0, 1].map(|value| self.number(id, value));
        let always = |meaning| (meaning, String::new());
        let (value, has_value) = match form {
            Form::Name(_) if form.is_truth_name() => return always(format!("(bvule t{id} {one})")),
            Form::Name(_) => return always("true".into()),
            Form::Call(Query::Min, of) => return always(format!("(bvsle t{id} t{of})")),
            Form::Call(Query::Max, of) => return always(format!("(bvsge t{id} t{of})")),
            Form::Call(Query::Possible, of) => {
                return always(format!("(= (bvand t{id} t{of}) t{of})"));
            }
            Form::Call(Query::Certain, of) => {
                return always(format!("(= (bvand t{id} t{of}) t{id})"));
            }
            Form::Call(Query::Inverse, of) => {
                return always(format!("(= (bvmul t{id} t{of}) {one})"));
            }
            Form::Call(Query::Resize, of) => {
                always(resized(&format!("t{of}"), self.widths[of], width))
            }
            Form::Number(value) => always(self.number(id, value)),
            Form::Bits => always(self.number(id, self.widths[self.rule.measured()].into())),
            Form::Min => always(self.number(id, 1 << (width - 1))),
            Form::Unary(op, a) if op.is_partial() => {
                (self.unary(op, id, a), format!("(distinct t{a} {zero})"))
            }
            Form::Unary(op, a) => always(self.unary(op, id, a)),
            Form::Binary(op, a, b) => self.binary(op, a, b),
            Form::Compare(cond, a, b) => {
                always(format!("(ite ({} t{a} t{b}) {one} {zero})", relation(cond)))
            }
            Form::Select(a, b, c) => {
                always(format!("(ite (= t{a} {}) t{c} t{b})", self.number(a, 0)))
            }
        };
        (format!("(= t{id} {value})"), has_value)
    }

    fn unary(&self, op: UnaryOp, id: TermId, a: TermId) -> String {
        let (operand, from, to) = (format!("t{a}"), self.widths[a], self.widths[id]);
        let if_set = |rest, bit: u32| {
            format!(
                "(ite (= ((_ extract {bit} {bit}) t{a}) #b1) {} {rest})",
                self.number(id, bit.into())
            )
        };
        match op {
            UnaryOp::Neg => format!("(bvneg t{a})"),
            UnaryOp::Not => format!("(bvnot t{a})"),
            UnaryOp::ZeroExtend => format!("((_ zero_extend {}) t{a})", to - from),
            UnaryOp::SignExtend | UnaryOp::Truncate => resized(&operand, from, to),
            UnaryOp::SignExtend8 => resized(&resized(&operand, from, 8), 8, to),
            UnaryOp::SignExtend16 => resized(&resized(&operand, from, 16), 16, to),
            UnaryOp::SwapBytes => {
                let bytes =
                    (0..to).step_by(8).map(|low| format!("((_ extract {} {low}) t{a})", low + 7));
                bytes.reduce(|high, low| format!("(concat {high} {low})")).unwrap_or(operand)
            }
            UnaryOp::TrailingZeros => (0..to).rev().fold(operand, if_set),
            UnaryOp::HighestBit => (0..to).fold(operand, if_set),
            _ => unreachable!("a rule has only operators on integers"),
        }
    }

    /// The value of an operator, and when it has one.
    fn binary(&self, op: BinaryOp, a: TermId, b: TermId) -> (String, String) {
        use BinaryOp::*;
        let (width, number) = (self.widths[a], |value| self.number(a, value));
        let plain = op.tested_for_overflow().unwrap_or(op.wrapping());
        let function = match plain {
            Add => "bvadd",
            Sub => "bvsub",
            Mul | MulHigh | UMulHigh => "bvmul",
            Div => "bvsdiv",
            Rem => "bvsrem",
            UDiv => "bvudiv",
            URem => "bvurem",
            And => "bvand",
            Or => "bvor",
            Xor => "bvxor",
            Shl | RotateLeft => "bvshl",
            Shr => "bvlshr",
            Sar => "bvashr",
            _ => unreachable!("a rule has only operators on integers"),
        };
        let wrapped = format!("({function} t{a} t{b})");
        let extend = format!("(_ {}_extend {width})", if op == UMulHigh { "zero" } else { "sign" });
        let exact = format!("({function} ({extend} t{a}) ({extend} t{b}))");
        let fits = format!("(= {exact} ({extend} {wrapped}))");
        let count = resized(&format!("t{b}"), self.widths[b], width);
        let count = format!("(bvand {count} {})", number(i64::from(width) - 1));
        let value = match op {
            Shl | Shr | Sar => format!("({function} t{a} {count})"),
            RotateLeft => format!(
                "(bvor (bvshl t{a} {count}) (bvlshr t{a} (bvsub {} {count})))",
                number(width.into())
            ),
            MulHigh | UMulHigh => format!("((_ extract {} {width}) {exact})", 2 * width - 1),
            AddOverflows | SubOverflows | MulOverflows => {
                format!("(ite {fits} {} {})", number(0), number(1))
            }
            _ => wrapped,
        };
        let has_value = match op {
            AddNoWrap | SubNoWrap | MulNoWrap => fits,
            UDiv | URem => format!("(distinct t{b} {})", number(0)),
            Div | Rem => format!(
                "(distinct t{b} {}) (not (and (= t{a} {}) (= t{b} {})))",
                number(0),
                number(1 << (width - 1)),
                number(-1)
            ),
            _ => String::new(),
        };
        (value, has_value)
    }
}

/// A value, sign-extended or truncated.
fn resized(value: &str, from: u32, to: u32) -> String {
    match to.checked_sub(from) {
        Some(more) => format!("((_ sign_extend {more}) {value})"),
        None => format!("((_ extract {} 0) {value})", to - 1),
    }
}

fn relation(cond: Cond) -> &'static str {
    match cond {
        Cond::Eq => "=",
        Cond::Ne => "distinct",
        Cond::Lt => "bvslt",
        Cond::Le => "bvsle",
        Cond::Gt => "bvsgt",
        Cond::Ge => "bvsge",
        Cond::Below => "bvult",
        Cond::BelowEq => "bvule",
        Cond::Above => "bvugt",
        Cond::AboveEq => "bvuge",
        _ => unreachable!("a rule compares only integers"),
    }
}

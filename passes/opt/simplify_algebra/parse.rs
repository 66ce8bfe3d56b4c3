//! Reads a rule, and infers the type of each of its terms by unification.
//!
//!     rule       = term ["if" term {"and" term}] "=>" term
//!     term       = comparison ["?" comparison ":" comparison]
//!     comparison = binary [condition binary]
//!     binary     = unary [operator unary]
//!     unary      = (operator | query) unary | "(" term ")" | "[" term "]" | name | number
//!
//! Operators are spelt as in the text form of `tac`, with spaces around them.

use super::rule::{Form, MAX_PATTERN_TERMS, MAX_TERMS, Query, Rule, Term, TermId, Type};
use crate::lang::tac::{BinaryOp, Cond, Ty, UnaryOp};

type Parsed<T = TermId> = Result<T, String>;

impl Rule {
    /// Reads a rule, or says what is wrong with its form.
    pub fn parse(text: &str) -> Result<Rule, String> {
        let terms = Vec::with_capacity(16);
        let mut parser = Parser { token: "", rest: text, terms, pattern: None, steps: 0 };
        parser.advance();
        parser.rule(text).map_err(|problem| format!("in the rule `{text}`, {problem}"))
    }
}

struct Parser<'a> {
    token: &'a str,
    rest: &'a str,
    terms: Vec<Term>,
    /// The pattern, once it has been read.
    pattern: Option<TermId>,
    /// How often `unary` has run, which bounds the depth of the recursion.
    steps: usize,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> &'a str {
        let rest = self.rest.trim_ascii_start();
        let end =
            rest.bytes().position(|byte| matches!(byte, 0..=b' ' | b'(' | b')' | b'[' | b']'));
        let token;
        (token, self.rest) = rest.split_at(end.map_or(rest.len(), |end| end.max(1)));
        std::mem::replace(&mut self.token, token)
    }

    fn eat(&mut self, token: &str) -> bool {
        (self.token == token).then(|| self.advance()).is_some()
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        let found = self.token;
        let show = |it: &str| if it.is_empty() { "the end".into() } else { format!("`{it}`") };
        self.eat(token)
            .then_some(())
            .ok_or_else(|| format!("{} stands where {} should", show(found), show(token)))
    }

    fn rule(mut self, text: &str) -> Parsed<Rule> {
        let pattern = self.term()?;
        let is_matchable = |term: &Term| match term.form {
            Form::Call(..) | Form::Bits => false,
            form => !term.is_constant || form.operands().next().is_none(),
        };
        if !self.terms.iter().all(is_matchable) || self.terms[pattern].form.operands().count() == 0
        {
            return Err("the pattern must apply an operator, and can compute no constant".into());
        }
        self.pattern = Some(pattern);
        let mut conditions = Vec::new();
        while self.eat(if conditions.is_empty() { "if" } else { "and" }) {
            let condition = self.term()?;
            if !self.terms[condition].is_constant {
                return Err("a condition can depend only on constants and on what is known".into());
            }
            conditions.push(condition);
        }
        self.expect("=>")?;
        let result = self.term()?;
        self.expect("")?;
        self.unify(pattern, result)?;
        for id in 0..self.terms.len() {
            self.terms[id].ty = match self.root(id) {
                root if root > pattern && self.terms[root].ty == Type::Like(root) => {
                    Type::Fixed(Ty::I64)
                }
                root => self.terms[root].ty,
            };
        }
        let mut rule = Rule {
            text: text.into(),
            terms: self.terms,
            pattern,
            conditions,
            result,
            swappable: 0,
        };
        rule.swappable = (0..pattern).filter(|&id| rule.may_swap(id)).map(|id| 1 << id).sum();
        Ok(rule)
    }

    fn term(&mut self) -> Parsed {
        let condition = self.comparison()?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.comparison()?;
        self.expect(":")?;
        let otherwise = self.comparison()?;
        self.add(Form::Select(condition, then, otherwise))
    }

    fn comparison(&mut self) -> Parsed {
        let left = self.binary()?;
        let Some(cond) = Cond::from_text(self.token).filter(|it| !it.is_float()) else {
            return Ok(left);
        };
        self.advance();
        let right = self.binary()?;
        self.add(Form::Compare(cond, left, right))
    }

    fn binary(&mut self) -> Parsed {
        let left = self.unary()?;
        let Some(op) = BinaryOp::from_text(self.token).filter(|it| !it.is_float()) else {
            return Ok(left);
        };
        self.advance();
        let right = self.unary()?;
        self.add(Form::Binary(op, left, right))
    }

    fn unary(&mut self) -> Parsed {
        self.steps += 1;
        if self.steps > 4 * MAX_TERMS {
            return Err("there is too much for one rule".into());
        }
        let form = match self.advance() {
            open @ ("(" | "[") => {
                let term = self.term()?;
                self.terms[term].is_sole |= open == "[" && self.pattern.is_none();
                return self.expect(if open == "(" { ")" } else { "]" }).map(|()| term);
            }
            "BITS" => Form::Bits,
            "MIN" => Form::Min,
            "min" => Form::Call(Query::Min, self.unary()?),
            "max" => Form::Call(Query::Max, self.unary()?),
            "possible" => Form::Call(Query::Possible, self.unary()?),
            "certain" => Form::Call(Query::Certain, self.unary()?),
            "inverse" => Form::Call(Query::Inverse, self.unary()?),
            "resize" => Form::Call(Query::Resize, self.unary()?),
            word => match (word.as_bytes(), UnaryOp::from_text(word)) {
                (&[letter], _) if letter.is_ascii_alphabetic() => Form::Name(letter.into()),
                (_, Some(op)) => Form::Unary(op, self.unary()?),
                _ => Form::Number(number(word).ok_or_else(|| format!("`{word}` starts no term"))?),
            },
        };
        self.add(form)
    }

    /// The term of this form. What the pattern has already is shared, and so not computed again.
    fn add(&mut self, form: Form) -> Parsed {
        let is_name = matches!(form, Form::Name(_));
        let id = self.terms.len();
        let earlier = match self.pattern {
            _ if !is_name && form.operands().next().is_none() => 0,
            _ if matches!(form, Form::Call(query, _) if query != Query::Resize) => id,
            Some(pattern) => pattern,
            None => {
                if is_name {
                    id
                } else {
                    0
                }
            }
        };
        if let Some(same) = (0..earlier).find(|&it| self.is_same(self.terms[it].form, form)) {
            return Ok(same);
        } else if id == if self.pattern.is_some() { MAX_TERMS } else { MAX_PATTERN_TERMS } {
            return Err("there is too much for one rule".into());
        }
        let is_constant = match form {
            Form::Name(name) if self.pattern.is_some() => {
                return Err(format!("the pattern has no `{name}`"));
            }
            Form::Name(name) => name.is_ascii_uppercase(),
            Form::Call(Query::Min | Query::Max | Query::Possible | Query::Certain, of) => {
                if self.pattern.is_some_and(|pattern| of >= pattern) {
                    return Err("something is known only of the parts of the pattern".into());
                }
                true
            }
            Form::Call(_, of) if !self.terms[of].is_constant => {
                return Err("`inverse` and `resize` take constants".into());
            }
            _ => form.operands().all(|it| self.terms[it].is_constant),
        };
        self.terms.push(Term { form, ty: Type::Like(id), is_constant, is_sole: false });
        self.constrain(id).map(|()| id)
    }

    /// Whether two forms are equal, but for operands that are different terms for one number.
    fn is_same(&self, a: Form, b: Form) -> bool {
        let same = |a: TermId, b: TermId| self.terms[a].form == self.terms[b].form;
        match (a, b) {
            (Form::Binary(op, a, b), Form::Binary(other, c, d)) => {
                op == other && (a == c || b == d) && same(a, c) && same(b, d)
            }
            _ => a == b,
        }
    }

    /// Records what a term's form says of its type and of its operands'.
    fn constrain(&mut self, id: TermId) -> Parsed<()> {
        match self.terms[id].form {
            form if form.is_truth_name() => self.fix(id, Ty::I32),
            Form::Unary(op, operand) => match [Ty::I32, Ty::I64].map(|ty| op.operand_ty(ty)) {
                [Some(Ty::I32), Some(Ty::I64)] => self.unify(id, operand),
                [Some(from @ (Ty::I32 | Ty::I64)), None] => {
                    self.fix(id, Ty::I32).and(self.fix(operand, from))
                }
                [None, Some(Ty::I32)] => self.fix(id, Ty::I64).and(self.fix(operand, Ty::I32)),
                _ => Err(format!("`{op}` does not work on integers")),
            },
            Form::Binary(op, left, right) if op.right_ty(Ty::I64) == Ty::I32 => {
                self.unify(id, left).and(self.fix(right, Ty::I32))
            }
            Form::Binary(_, left, right) => self.unify(id, left).and(self.unify(id, right)),
            Form::Compare(_, left, right) => self.fix(id, Ty::I32).and(self.unify(left, right)),
            Form::Select(condition, then, otherwise) => self
                .fix(condition, Ty::I32)
                .and(self.unify(id, then))
                .and(self.unify(id, otherwise)),
            Form::Call(query, of) if query != Query::Resize => self.unify(id, of),
            _ => Ok(()),
        }
    }

    /// The earliest term that must have the same type.
    fn root(&self, id: TermId) -> TermId {
        match self.terms[id].ty {
            Type::Like(other) if other != id => self.root(other),
            _ => id,
        }
    }

    fn fix(&mut self, id: TermId, ty: Ty) -> Parsed<()> {
        let root = self.root(id);
        match std::mem::replace(&mut self.terms[root].ty, Type::Fixed(ty)) {
            Type::Fixed(other) if other != ty => {
                Err("a term would be both an i32 and an i64".into())
            }
            _ => Ok(()),
        }
    }

    fn unify(&mut self, a: TermId, b: TermId) -> Parsed<()> {
        let (a, b) = (self.root(a), self.root(b));
        let (first, second) = (a.min(b), a.max(b));
        match std::mem::replace(&mut self.terms[second].ty, Type::Like(first)) {
            Type::Fixed(ty) => self.fix(first, ty),
            Type::Like(_) => Ok(()),
        }
    }
}

fn number(word: &str) -> Option<i64> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| bits as i64),
        None => word.parse().ok(),
    }
}

//! Evaluates the condition of an `#if`, whose macros have been expanded, by precedence climbing.
//!
//! Every value has 64 bits, and is signed or unsigned. A name that remains counts as 0.
//!
//! See the C17 standard, 6.10.1.

use super::scanner::{Kind, Token};
use super::{Outcome, Preprocessor};
use crate::lang::c::literal::{self, Number};
use crate::lang::c::{MAX_DEPTH, Warning};

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    is_unsigned: bool,
}

impl Value {
    fn truth(holds: bool) -> Value {
        Value { bits: holds.into(), is_unsigned: false }
    }

    /// The number that it is after a conversion to the signed or the unsigned type.
    fn exact(self, is_unsigned: bool) -> i128 {
        if is_unsigned { (self.bits as u64).into() } else { self.bits.into() }
    }
}

const COMMA: u8 = 1;
const CONDITIONAL: u8 = 2;
const PREFIX: u8 = 13;

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "," => COMMA,
        "?" => CONDITIONAL,
        "||" => 3,
        "&&" => 4,
        "|" => 5,
        "^" => 6,
        "&" => 7,
        "==" | "!=" => 8,
        "<" | ">" | "<=" | ">=" => 9,
        "<<" | ">>" => 10,
        "+" | "-" => 11,
        "*" | "/" | "%" => 12,
        _ => return None,
    })
}

impl<'a> Preprocessor<'a> {
    pub(super) fn evaluate(&mut self, tokens: &[Token<'a>]) -> Outcome<bool> {
        let mut parser = Parser { preprocessor: self, tokens, depth: 0 };
        let value = parser.expression(COMMA, true)?;
        if parser.tokens.is_empty() { Ok(value.bits != 0) } else { parser.expected("an operator") }
    }
}

struct Parser<'p, 'a> {
    preprocessor: &'p mut Preprocessor<'a>,
    tokens: &'p [Token<'a>],
    depth: usize,
}

impl<'a> Parser<'_, 'a> {
    /// Reads an expression whose operators have at least the precedence `least`. In an operand that
    /// is not live, such as the second of `0 && 1 / 0`, arithmetic cannot go wrong.
    fn expression(&mut self, least: u8, is_live: bool) -> Outcome<Value> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            let message = format!("this condition is nested deeper than the limit of {MAX_DEPTH}");
            return Err(self.preprocessor.bad_directive(message));
        }
        let mut left = self.operand(is_live)?;
        while let Some(&operator) = self.tokens.first()
            && let Some(level) = precedence(operator.text).filter(|&level| level >= least)
        {
            self.tokens = &self.tokens[1..];
            let holds = left.bits != 0;
            left = match operator.text {
                "?" => {
                    let first = self.expression(COMMA, is_live && holds)?;
                    self.expect(":")?;
                    let second = self.expression(CONDITIONAL, is_live && !holds)?;
                    let bits = if holds { first.bits } else { second.bits };
                    Value { bits, is_unsigned: first.is_unsigned || second.is_unsigned }
                }
                "&&" => {
                    Value::truth(self.expression(level + 1, is_live && holds)?.bits != 0 && holds)
                }
                "||" => {
                    Value::truth(self.expression(level + 1, is_live && !holds)?.bits != 0 || holds)
                }
                "," => self.expression(level + 1, is_live)?,
                _ => {
                    let right = self.expression(level + 1, is_live)?;
                    self.apply(operator, left, right, is_live)?
                }
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn apply(
        &mut self,
        operator: Token,
        left: Value,
        right: Value,
        is_live: bool,
    ) -> Outcome<Value> {
        let is_shift = matches!(operator.text, "<<" | ">>");
        let is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
        let a = left.exact(is_unsigned);
        let b = right.exact(if is_shift { right.is_unsigned } else { is_unsigned });
        let exact = match operator.text {
            "==" => return Ok(Value::truth(a == b)),
            "!=" => return Ok(Value::truth(a != b)),
            "<" => return Ok(Value::truth(a < b)),
            ">" => return Ok(Value::truth(a > b)),
            "<=" => return Ok(Value::truth(a <= b)),
            ">=" => return Ok(Value::truth(a >= b)),
            "|" => a | b,
            "^" => a ^ b,
            "&" => a & b,
            "+" => a + b,
            "-" => a - b,
            "*" => a.wrapping_mul(b),
            "/" | "%" if b == 0 && is_live => {
                return Err(self.preprocessor.mistake(operator, "division by zero in `#if`"));
            }
            "/" => a.checked_div(b).unwrap_or(0),
            "%" => a.checked_rem(b).unwrap_or(0),
            // As in gcc, a negative count shifts the other way.
            shift if (shift == "<<") == (b >= 0) => a << b.abs().min(64),
            _ => a >> b.abs().min(64),
        };
        if is_live && !is_unsigned && i64::try_from(exact).is_err() {
            let message = "integer overflow in preprocessor expression";
            self.preprocessor.warn(Warning::VIOLATION, operator, message);
        }
        Ok(Value { bits: exact as i64, is_unsigned })
    }

    fn operand(&mut self, is_live: bool) -> Outcome<Value> {
        let starts_operand = |token: &&Token| match token.kind {
            Kind::Name | Kind::Number | Kind::Char => true,
            _ => matches!(token.text, "(" | "+" | "-" | "~" | "!"),
        };
        let Some(&token) = self.tokens.first().filter(starts_operand) else {
            return self.expected("a value");
        };
        self.tokens = &self.tokens[1..];
        if token.kind != Kind::Mark {
            return self.constant(token).map_err(|why| self.preprocessor.mistake(token, why));
        }
        let value = self.expression(if token.text == "(" { COMMA } else { PREFIX }, is_live)?;
        match token.text {
            "(" => self.expect(")").map(|()| value),
            "-" => self.apply(token, Value::truth(false), value, is_live),
            "~" => Ok(Value { bits: !value.bits, ..value }),
            "!" => Ok(Value::truth(value.bits == 0)),
            _ => Ok(value),
        }
    }

    fn constant(&self, Token { kind, text, .. }: Token) -> Result<Value, String> {
        let options = self.preprocessor.options;
        match kind {
            Kind::Name if self.tokens.first().is_some_and(|next| next.text == "(") => {
                Err(format!("`{text}` is not a macro that takes arguments"))
            }
            Kind::Name => Ok(Value::truth(text == "true" && options.c.is_c23())),
            Kind::Char => literal::character(text, options.target, options.c.plain_char())
                .map(|(bits, ty)| Value { bits, is_unsigned: !ty.is_signed() }),
            _ => match literal::number(text, literal::WIDEST)? {
                Number::Integer(value, _) | Number::Oversized(value) => {
                    let bits = value as i64;
                    Ok(Value { bits, is_unsigned: bits < 0 || text.contains(['u', 'U']) })
                }
                _ => Err("a condition cannot have a floating constant".to_owned()),
            },
        }
    }

    fn expect(&mut self, text: &str) -> Outcome {
        match self.tokens {
            [first, rest @ ..] if first.text == text => self.tokens = rest,
            _ => return self.expected(&format!("`{text}`")),
        }
        Ok(())
    }

    fn expected<T>(&mut self, what: &str) -> Outcome<T> {
        Err(match self.tokens.first() {
            Some(&token) => {
                self.preprocessor.mistake(token, format!("expected {what}, found `{}`", token.text))
            }
            None => {
                self.preprocessor.bad_directive(format!("expected {what} before the line ends"))
            }
        })
    }
}

//! Builds the tree of a translation unit, by recursive descent.
//!
//! `T * x;` declares `x` only if `T` is a type, so the parser follows scopes just far enough to know
//! which names are `typedef`s. After a mistake it goes on from the next statement or declaration.

mod attribute;
mod declaration;
mod declarator;
mod expression;
mod inline_bodies;
mod parser;
mod primary;
mod special;
mod specifiers;
mod statement;

use parser::Parser;

use crate::framework::{Context, Error, Pass};
use crate::lang::c::surface::Program;
use crate::lang::c::tokens::{Fixed, PlainTokens};

#[sic::pass]
pub struct ParseC;

impl Pass for ParseC {
    const NAME: &'static str = "parse-c";
    type Input = PlainTokens;
    type Output = Program;

    fn run(&self, PlainTokens(input): PlainTokens, cx: &mut Context) -> Result<Program, Error> {
        let mut parser = Parser::new(&input.tokens, cx);
        let mut items = Vec::new();
        while parser.peek(0).is_some() {
            let read = parser.recovering(|parser| {
                if parser.starts_asm() {
                    return Err(parser.refuse(parser.span(), "inline assembly is not supported"));
                }
                if !parser.eat(Fixed::Semicolon) {
                    items.push(parser.declaration()?);
                }
                Ok(())
            });
            if read.is_err() {
                break;
            }
        }
        Ok(Program { items })
    }
}

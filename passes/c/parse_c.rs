//! Parsing: builds the abstract syntax tree of a translation unit, by recursive descent.
//!
//!     `a` `+` `b` `*` `2`    =>    a + (b * 2)
//!
//! `T * x;` declares `x` only if `T` is a type, so the parser follows scopes just far enough to
//! know which names are `typedef`s. Where the lexer is given that job, it is known as the lexer
//! hack. After a mistake the parser goes on from the next statement or declaration.
//!
//! See Sandler, Writing a C Compiler, chapters 1 and 3.

mod assembly;
mod attribute;
mod attribute_lists;
mod attribute_names;
mod contextual;
mod declaration;
mod declarator;
mod enums;
mod expression;
mod initialiser;
mod inline_bodies;
mod labels;
mod lenient;
mod linking;
mod parser;
mod primary;
mod special;
mod specifiers;
mod statement;
mod unused_prototypes;

use parser::{Parser, is_between_statements};

use crate::framework::{Combinators, Context, Error};
use crate::lang::c::surface::Program;
use crate::lang::c::tokens::PlainTokens;

#[sic::pass(known_as("parsing", "syntax analysis", "recursive descent", "lexer hack"))]
pub fn parse_c(PlainTokens(mut input): PlainTokens, cx: &mut Context) -> Result<Program, Error> {
    unused_prototypes::remove(&mut input.tokens);
    let mut parser = Parser::new(&input.tokens, cx);
    let items = parser.until_end(Parser::external_declaration, is_between_statements);
    Ok(Program { items: parser.finish(items)?.into_iter().flatten().collect() })
}

//! gcc's inline assembly: `asm("template" : outputs : inputs : clobbers)`.

use super::parser::Parser;
use crate::framework::{Combinators, Parsed, Symbol};
use crate::lang::c::Bytes;
use crate::lang::c::surface::{AsmOperand, StmtKind};
use crate::lang::c::tokens::Fixed;

impl Parser<'_> {
    /// Reads from the keyword to the closing parenthesis.
    pub fn assembly(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let mut jumps = false;
        while self.eat(Fixed::Volatile) || self.eat(Fixed::Inline) || self.eat(Fixed::Goto) {
            jumps |= self.is_after(Fixed::Goto);
        }
        if jumps {
            return self.skip_group(Fixed::OpenParen, Fixed::CloseParen).map(|()| StmtKind::Asm);
        }
        self.parenthesised(|parser| {
            let mut template = parser.plain_string()?;
            // With no colon there are no operands, and these characters stand for themselves.
            if !parser.at(Fixed::Colon) {
                let escape =
                    |byte| b"%{|}".contains(&byte).then_some(b'%').into_iter().chain([byte]);
                template = template.into_iter().flat_map(escape).collect();
            }
            let mut operands = parser.assembly_list(|parser| parser.assembly_operand(true))?;
            operands.extend(parser.assembly_list(|parser| parser.assembly_operand(false))?);
            let clobbers = parser.assembly_list(Parser::assembly_word)?;
            Ok(StmtKind::Assembly { template: Bytes::new(&template), operands, clobbers })
        })
    }

    fn assembly_list<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if !self.eat(Fixed::Colon) || self.at(Fixed::Colon) || self.at(Fixed::CloseParen) {
            return Ok(Vec::new());
        }
        self.separated(Fixed::Comma, item)
    }

    fn assembly_word(&mut self) -> Parsed<Symbol> {
        Ok(Symbol::new(&String::from_utf8_lossy(&self.plain_string()?)))
    }

    fn assembly_operand(&mut self, is_output: bool) -> Parsed<AsmOperand> {
        let mut name = None;
        if self.eat(Fixed::OpenBracket) {
            name = Some(self.name()?);
            self.expect(Fixed::CloseBracket)?;
        }
        let constraint = self.assembly_word()?;
        if constraint.as_str().contains(['=', '+']) != is_output {
            let message =
                "the constraint of an output has `=` or `+`, and that of an input has neither";
            return Err(self.refuse(self.last_span(), message));
        }
        Ok(AsmOperand { name, constraint, value: self.parenthesised(Parser::expression)? })
    }
}

//! Labels, and gcc's `__label__`, which makes one local to a block so that a macro can define it.

use super::contextual::Keyword;
use super::parser::Parser;
use crate::framework::{Combinators, Name, Parsed, Symbol};
use crate::lang::c::Ident;
use crate::lang::c::surface::{Block, Stmt, StmtKind};
use crate::lang::c::tokens::Fixed;

impl Parser<'_> {
    /// Adds any labels that come next, `case` and `default` among them, and says if there were any.
    pub fn labels(&mut self, block: &mut Block) -> Parsed<bool> {
        let before = block.len();
        while self.starts_label(self.past_attributes(0)) {
            self.advisory_attributes()?;
            let start = self.span();
            let kind = if self.eat(Fixed::Case) {
                StmtKind::Case { value: Some(self.constant_or_range()?) }
            } else if self.eat(Fixed::Default) {
                StmtKind::Case { value: None }
            } else {
                StmtKind::Label { label: self.label()? }
            };
            block.push(Stmt { kind, span: self.since(start) });
            self.expect(Fixed::Colon)?;
        }
        Ok(block.len() > before)
    }

    pub fn starts_label(&self, ahead: usize) -> bool {
        matches!(self.fixed(ahead), Some(Fixed::Case | Fixed::Default))
            || (self.word(ahead).is_some() && self.fixed(ahead + 1) == Some(Fixed::Colon))
    }

    /// Reads the name of a label.
    pub fn label(&mut self) -> Parsed<Ident> {
        let name = self.name()?;
        Ok(self.local_labels.get(name).unwrap_or(name.into()))
    }

    /// Reads each `__label__ a, b;` at the start of a block. These labels get names of their own.
    pub fn label_declarations(&mut self) -> Parsed<()> {
        while self.eat_keyword(Keyword::Label) {
            self.warner.extension(self.last_span(), "ISO C has no local labels");
            for name in self.separated(Fixed::Comma, Parser::name)? {
                self.local_label_count += 1;
                let text = Symbol::new(&format!("__label_{name}"));
                let label = Ident(Name { text, number: self.local_label_count });
                self.local_labels.declare(name, label);
            }
            self.expect(Fixed::Semicolon)?;
        }
        Ok(())
    }
}

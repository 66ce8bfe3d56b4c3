//! Statements.

use super::declarator::is_function;
use super::parser::{Parser, is_between_statements};
use crate::framework::{Combinators, Parsed};
use crate::lang::c::surface::{Block, Expr, Stmt, StmtKind};
use crate::lang::c::tokens::Fixed;

impl Parser<'_> {
    /// Reads `{ ... }` in the scope that is open.
    pub fn braces(&mut self) -> Parsed<Block> {
        let mut block = Vec::new();
        self.expect(Fixed::OpenBrace)?;
        self.label_declarations()?;
        let item = |parser: &mut Self| parser.block_item(&mut block);
        self.until(Fixed::CloseBrace, item, is_between_statements)?;
        Ok(block)
    }

    /// Adds a declaration or a statement, after any labels.
    fn block_item(&mut self, block: &mut Block) -> Parsed<()> {
        let is_labelled = self.labels(block)?;
        if is_labelled && self.at(Fixed::CloseBrace) {
            self.warner.since_c23(self.last_span(), "before C23, a label cannot end a block");
            return Ok(());
        } else if !self.starts_declaration() {
            return self.unlabelled_statement(block);
        } else if is_labelled {
            self.warner.since_c23(self.span(), "before C23, a declaration cannot follow a label");
        }
        block.push(self.declaration()?);
        Ok(())
    }

    /// The statement that an `if`, a loop or a `switch` governs.
    fn body(&mut self) -> Parsed<Block> {
        let mut block = Vec::new();
        self.nested(|parser| parser.scoped(|parser| parser.labelled_statement(&mut block)))?;
        if let [Stmt { kind: StmtKind::Scope { body, .. }, .. }] = &mut block[..] {
            return Ok(std::mem::take(body));
        }
        Ok(block)
    }

    /// Adds a statement, after any labels that it has.
    fn labelled_statement(&mut self, block: &mut Block) -> Parsed<()> {
        self.labels(block)?;
        self.unlabelled_statement(block)
    }

    fn unlabelled_statement(&mut self, block: &mut Block) -> Parsed<()> {
        self.advisory_attributes()?;
        let start = self.span();
        if self.starts_declaration() {
            return Err(
                self.refuse(start, "a statement must stand here, and a declaration is not one")
            );
        }
        if !self.eat(Fixed::Semicolon) {
            block.push(Stmt { kind: self.statement()?, span: self.since(start) });
        }
        Ok(())
    }

    fn statement(&mut self) -> Parsed<StmtKind> {
        match self.fixed(0) {
            Some(Fixed::OpenBrace) => {
                let body = self.nested(|parser| parser.scoped(Parser::braces))?;
                Ok(StmtKind::Scope { body, locals: Vec::new() })
            }
            Some(keyword @ (Fixed::If | Fixed::While | Fixed::Do | Fixed::For | Fixed::Switch)) => {
                self.advance();
                self.scoped(|parser| parser.governing_statement(keyword))
            }
            Some(Fixed::CloseBrace | Fixed::Else) => Err(self.unexpected("a statement")),
            _ => {
                let kind = self.simple_statement()?;
                self.expect(Fixed::Semicolon)?;
                Ok(kind)
            }
        }
    }

    fn governing_statement(&mut self, keyword: Fixed) -> Parsed<StmtKind> {
        let head = |parser: &mut Self| parser.parenthesised(Parser::condition);
        Ok(match keyword {
            Fixed::If => {
                let (cond, then) = (head(self)?, self.body()?);
                let otherwise = if self.eat(Fixed::Else) { self.body()? } else { Vec::new() };
                StmtKind::If { cond, then, otherwise }
            }
            Fixed::While => StmtKind::While { cond: head(self)?, body: self.body()? },
            Fixed::Switch => StmtKind::Switch {
                value: self.parenthesised(Parser::expression)?,
                body: self.body()?,
            },
            Fixed::Do => {
                let body = self.body()?;
                self.expect(Fixed::While)?;
                let cond = head(self)?;
                self.expect(Fixed::Semicolon)?;
                StmtKind::DoWhile { body, cond }
            }
            _ => {
                self.expect(Fixed::OpenParen)?;
                let init = self.nested(Parser::for_init)?;
                let has_cond = !self.at(Fixed::Semicolon);
                let cond =
                    has_cond.then(|| self.nested(Parser::condition)).transpose()?.map(Box::new);
                self.expect(Fixed::Semicolon)?;
                let step = self.expression_before(Fixed::CloseParen)?.map(Box::new);
                StmtKind::For { init, cond, step, body: self.body()? }
            }
        })
    }

    fn for_init(&mut self) -> Parsed<Block> {
        if !self.starts_declaration() {
            let eval = |value: Expr| Stmt { span: value.span, kind: StmtKind::Eval { value } };
            return Ok(self.expression_before(Fixed::Semicolon)?.map(eval).into_iter().collect());
        }
        let init = self.declaration()?;
        match &init.kind {
            StmtKind::Declare { declarators, .. } if !declarators.iter().any(is_function) => {
                Ok(vec![init])
            }
            _ => Err(self.refuse(init.span, "a `for` can declare only variables")),
        }
    }

    /// Reads an expression if there is one, and then `end`.
    fn expression_before(&mut self, end: Fixed) -> Parsed<Option<Expr>> {
        let value = (!self.at(end)).then(|| self.nested(Parser::expression)).transpose()?;
        self.expect(end)?;
        Ok(value)
    }

    /// A statement that ends with `;`, up to there.
    fn simple_statement(&mut self) -> Parsed<StmtKind> {
        if self.eat(Fixed::Break) {
            Ok(StmtKind::Break)
        } else if self.eat(Fixed::Continue) {
            Ok(StmtKind::Continue)
        } else if self.eat(Fixed::Goto) {
            if self.eat(Fixed::Star) {
                self.warner.extension(self.last_span(), "ISO C has no computed `goto`");
                return Ok(StmtKind::ComputedGoto { address: self.expression()? });
            }
            Ok(StmtKind::Goto { label: self.label()? })
        } else if self.eat(Fixed::Return) {
            let value = (!self.at(Fixed::Semicolon)).then(|| self.expression()).transpose()?;
            Ok(StmtKind::Return { value })
        } else if self.starts_asm() {
            self.assembly()
        } else if self.word(0).is_some_and(|name| self.is_type.get(name).is_none())
            && self.word(1).is_some()
        {
            Err(self.missing_type())
        } else {
            Ok(StmtKind::Eval { value: self.expression()? })
        }
    }
}

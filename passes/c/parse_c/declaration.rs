//! Declarations, the members of records and the definitions of functions.

use super::contextual::Keyword;
use super::declarator::{Naming, is_function};
use super::parser::Parser;
use crate::framework::{Combinators, Parsed};
use crate::lang::c::surface::{
    Attribute, Base, Declarator, Initialiser, Specifiers, Step, Stmt, StmtKind, Storage, TypeName,
};
use crate::lang::c::tokens::Fixed;
use crate::lang::c::{Arity, Bytes};

impl Parser<'_> {
    pub fn starts_declaration(&mut self) -> bool {
        while self.eat(Fixed::Extension) {}
        // Attributes may stand before a statement too, so what follows them decides.
        let first = self.past_attributes(0);
        let is_extended = first > 0 && self.is_ahead(first, Fixed::Extension);
        self.starts_assertion()
            || is_extended
            || (self.starts_type(first) && !self.starts_label(first))
    }

    fn starts_assertion(&self) -> bool {
        self.at(Fixed::StaticAssert) || self.keyword(0) == Some(Keyword::StaticAssert)
    }

    /// What stands outside any function. A lone `;` declares nothing.
    pub fn external_declaration(&mut self) -> Parsed<Option<Stmt>> {
        if self.starts_asm() {
            return Err(self.refuse(self.span(), "assembly outside a function is not supported"));
        }
        if self.is_ahead(self.past_attributes(0), Fixed::Semicolon) {
            self.advisory_attributes()?;
        }
        while self.eat(Fixed::Extension) {}
        self.item_start = self.position();
        (!self.eat(Fixed::Semicolon)).then(|| self.declaration()).transpose()
    }

    /// A declaration, an assertion or a definition.
    pub fn declaration(&mut self) -> Parsed<Stmt> {
        let start = self.span();
        if self.starts_assertion() {
            return self.assertion();
        }
        let specifiers = self.specifiers()?;
        let mut declarators = Vec::with_capacity(1);
        let mut goes_on = !self.at(Fixed::Semicolon);
        if !goes_on {
            self.check_lone(&specifiers);
        }
        while goes_on {
            let first_token = self.position();
            let mut declarator = self.declarator(Naming::Required)?;
            self.add_pragmas(&mut declarator, first_token);
            let is_typedef = specifiers.storage == Some(Storage::Typedef);
            let was_declared = declarator.name.is_some_and(|name| self.is_type.get(name).is_some());
            if let Some(name) = declarator.name {
                self.is_type.declare(name, is_typedef);
            }
            if declarators.is_empty() && self.starts_definition(&declarator) {
                let head = TypeName { specifiers, declarator };
                let kind = match self.is_offered_body(&head, was_declared) {
                    true => self.skip_offered_body(head)?,
                    false => self.definition(head)?,
                };
                return Ok(Stmt { kind, span: self.since(start) });
            }
            if !is_function(&declarator) && self.eat(Fixed::Assign) {
                declarator.init = Some(self.initialiser()?);
            }
            self.check_inference(&specifiers, &declarator)?;
            declarators.push(declarator);
            goes_on = self.eat(Fixed::Comma);
        }
        self.expect(Fixed::Semicolon)?;
        let kind = StmtKind::Declare { specifiers: Box::new(specifiers), declarators };
        Ok(Stmt { kind, span: self.since(start) })
    }

    /// A type is inferred only for a plain name, from one value.
    fn check_inference(&self, specifiers: &Specifiers, declarator: &Declarator) -> Parsed<()> {
        let is_inferred = matches!(specifiers.base, Base::Keywords { ty } if ty.is_inferred());
        let has_value = matches!(declarator.init, Some(Initialiser::Value { .. }));
        if !is_inferred || (has_value && declarator.steps.is_empty()) {
            return Ok(());
        }
        Err(self.refuse(
            declarator.span,
            "to have its type inferred, a variable must be declared as `name = value`",
        ))
    }

    fn assertion(&mut self) -> Parsed<Stmt> {
        let start = self.span();
        if !self.eat_keyword(Keyword::StaticAssert) {
            self.advance();
        }
        let kind = self.parenthesised(|parser| {
            let cond = parser.conditional()?;
            let message = parser.eat(Fixed::Comma).then(|| parser.plain_string()).transpose()?;
            Ok(StmtKind::Assert { cond, message: Bytes::new(&message.unwrap_or_default()) })
        })?;
        self.expect(Fixed::Semicolon)?;
        Ok(Stmt { kind, span: self.since(start) })
    }

    /// One declaration inside a struct or a union.
    pub fn member(&mut self) -> Parsed<Stmt> {
        let start = self.span();
        while self.eat(Fixed::Extension) {}
        if self.starts_assertion() {
            return self.assertion();
        }
        let specifiers = Box::new(self.plain_specifiers()?);
        let declarators = match self.at(Fixed::Semicolon) {
            true => {
                self.check_lone_member(&specifiers);
                Vec::new()
            }
            false => self.separated(Fixed::Comma, Parser::member_declarator)?,
        };
        if self.at(Fixed::CloseBrace) {
            self.warner.violation(self.last_span().end.into(), "expected `;`, found `}`");
        } else {
            self.expect(Fixed::Semicolon)?;
        }
        Ok(Stmt { kind: StmtKind::Declare { specifiers, declarators }, span: self.since(start) })
    }

    fn member_declarator(&mut self) -> Parsed<Declarator> {
        let is_padding = self.at(Fixed::Colon);
        let mut declarator = if is_padding {
            Declarator::blank(self.span())
        } else {
            self.declarator(Naming::Required)?
        };
        if is_function(&declarator) {
            return Err(self.refuse(declarator.span, "a member cannot be a function"));
        }
        if self.eat(Fixed::Colon) {
            declarator.width = Some(Box::new(self.conditional()?));
            self.attributes(&mut declarator.attributes)?;
        }
        Ok(declarator)
    }

    fn starts_definition(&self, declarator: &Declarator) -> bool {
        let Some(Step::Function { params, arity }) = declarator.steps.first() else { return false };
        let is_old_style = *arity == Arity::Unknown && !params.is_empty();
        self.at(Fixed::OpenBrace) || (is_old_style && self.starts_type(0))
    }

    fn definition(&mut self, mut head: TypeName) -> Parsed<StmtKind> {
        let outer = std::mem::replace(&mut self.function, head.declarator.name);
        let body = self.scoped(|parser| {
            if let Some(Step::Function { params, arity }) = head.declarator.steps.first_mut() {
                let names = params.iter().filter_map(|param| param.declarator.name);
                for name in names {
                    parser.is_type.declare(name, false);
                }
                let mut declared = vec![*arity != Arity::Unknown; params.len()];
                while !parser.at(Fixed::OpenBrace) {
                    parser.old_style_declaration(params, &mut declared)?;
                }
                parser.check_declared(params, &declared);
            }
            let (body, flags) = parser.with_flags(|parser| parser.nested(Parser::braces));
            head.declarator.attributes.extend(flags.iter().map(|flag| Attribute::Flagged { flag }));
            body
        });
        self.function = outer;
        Ok(StmtKind::Define { head: Box::new(head), body: body?, end_span: self.last_span() })
    }

    /// Gives types to some of the parameters of `int f(a, b) char *a, b; { ... }`.
    fn old_style_declaration(
        &mut self,
        params: &mut [TypeName],
        declared: &mut [bool],
    ) -> Parsed<()> {
        let specifiers = self.parameter_specifiers()?;
        for declarator in
            self.separated(Fixed::Comma, |parser| parser.declarator(Naming::Required))?
        {
            let index = params.iter().position(|param| param.declarator.name == declarator.name);
            let index =
                index.ok_or_else(|| self.refuse(declarator.span, "this is not a parameter"))?;
            declared[index] = true;
            params[index] = TypeName { specifiers: specifiers.clone(), declarator };
        }
        self.expect(Fixed::Semicolon)
    }
}

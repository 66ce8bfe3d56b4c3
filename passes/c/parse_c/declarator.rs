//! Declarators: the `*`, `[]` and `()` around a name, or around where one would be.

use super::parser::Parser;
use crate::framework::{Combinators, Parsed};
use crate::lang::c::surface::{
    Attribute, Base, Declarator, Expr, ExprKind, Specifiers, Step, Storage, TypeName, UnaryOp,
};
use crate::lang::c::tokens::Fixed;
use crate::lang::c::{Arity, Qualifiers, Type};
use crate::symbol;

/// Whether a declarator has a name.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    Required,
    /// As in a parameter.
    Optional,
    Forbidden,
}

pub fn is_function(declarator: &Declarator) -> bool {
    matches!(declarator.steps.first(), Some(Step::Function { .. }))
}

impl Parser<'_> {
    pub fn declarator(&mut self, naming: Naming) -> Parsed<Declarator> {
        let mut declarator = Declarator::blank(self.last_span());
        self.attributes(&mut declarator.attributes)?;
        self.derive(&mut declarator, naming)?;
        if naming == Naming::Required && self.starts_asm() {
            declarator.attributes.push(self.asm_label()?);
        }
        self.attributes(&mut declarator.attributes)?;
        Ok(declarator)
    }

    /// Specifiers that may not say how something is stored.
    pub fn plain_specifiers(&mut self) -> Parsed<Specifiers> {
        let specifiers = self.specifiers()?;
        let is_constexpr = specifiers.attributes.contains(&Attribute::Constexpr);
        if specifiers.storage.is_some() || specifiers.inline || is_constexpr {
            return Err(
                self.refuse(specifiers.span, "only a type and its qualifiers may stand here")
            );
        }
        Ok(specifiers)
    }

    pub fn type_name(&mut self) -> Parsed<Box<TypeName>> {
        let specifiers = self.plain_specifiers()?;
        Ok(Box::new(TypeName { specifiers, declarator: self.declarator(Naming::Forbidden)? }))
    }

    /// Reads any qualifiers, and any attributes among them.
    pub fn qualifiers(
        &mut self,
        found: &mut Qualifiers,
        attributes: &mut Vec<Attribute>,
    ) -> Parsed<()> {
        loop {
            self.attributes(attributes)?;
            match self.fixed(0) {
                Some(Fixed::Const) => found.constant = true,
                Some(Fixed::Volatile) => found.volatile = true,
                Some(Fixed::Restrict) => found.restrict = true,
                // Before a parenthesis it names a type, as in `_Atomic(int)`.
                Some(Fixed::Atomic) if self.fixed(1) != Some(Fixed::OpenParen) => {
                    found.atomic = true
                }
                _ => return Ok(()),
            }
            self.advance();
        }
    }

    fn derive(&mut self, declarator: &mut Declarator, naming: Naming) -> Parsed<()> {
        let (mut pointers, mut inner) = (Vec::new(), Vec::new());
        self.attributes(&mut inner)?;
        while self.eat(Fixed::Star) {
            declarator.attributes.extend(inner.drain(..).filter_map(|it| about_type(it, false)));
            let mut qualifiers = Qualifiers::NONE;
            self.qualifiers(&mut qualifiers, &mut inner)?;
            pointers.push(Step::Pointer { qualifiers });
        }
        let opens_parameters = || {
            let inside = self.past_attributes(1);
            matches!(self.fixed(inside), Some(Fixed::CloseParen | Fixed::Ellipsis))
                || self.starts_type(inside)
        };
        if self.at(Fixed::Atomic) {
            return Err(self.refuse(self.span(), "`_Atomic` is not supported"));
        } else if self.at(Fixed::OpenParen) && (naming == Naming::Required || !opens_parameters()) {
            self.parenthesised(|parser| parser.derive(declarator, naming))?;
        } else if naming == Naming::Required
            || (naming == Naming::Optional && self.word(0).is_some())
        {
            (declarator.span, declarator.name) = (self.span(), Some(self.name()?));
        }
        self.suffixes(declarator, naming)?;
        let is_whole = declarator.steps.is_empty();
        declarator.attributes.extend(inner.into_iter().filter_map(|it| about_type(it, is_whole)));
        declarator.steps.extend(pointers.into_iter().rev());
        Ok(())
    }

    /// Reads each `[]` and `()`. Types that are absurd on their face are refused here already.
    fn suffixes(&mut self, declarator: &mut Declarator, naming: Naming) -> Parsed<()> {
        let Declarator { steps, attributes, .. } = declarator;
        loop {
            self.standard_attributes(attributes)?;
            let start = self.span();
            let (step, mistake) = match (self.fixed(0), steps.last()) {
                (Some(Fixed::OpenBracket), _) => {
                    (self.array(naming == Naming::Optional && steps.is_empty())?, None)
                }
                (Some(Fixed::OpenParen), Some(Step::Array { .. })) => {
                    return Err(self.refuse(start, "an array cannot hold functions"));
                }
                (Some(Fixed::OpenParen), Some(Step::Function { .. })) => {
                    return Err(self.refuse(start, "a function cannot return a function"));
                }
                (Some(Fixed::OpenParen), _) => {
                    let step = self.parenthesised(|parser| parser.scoped(Parser::parameters))?;
                    self.standard_attributes(attributes)?;
                    (
                        step,
                        self.at(Fixed::OpenBracket).then_some("a function cannot return an array"),
                    )
                }
                _ => return Ok(()),
            };
            if let Some(message) = mistake {
                return Err(self.refuse(self.span(), message));
            }
            steps.push(step);
        }
    }

    fn array(&mut self, is_parameter: bool) -> Parsed<Step> {
        self.advance();
        let mut qualifiers = Qualifiers::NONE;
        if is_parameter {
            self.eat(Fixed::Static);
            // As gcc does, this passes over any attributes here.
            self.qualifiers(&mut qualifiers, &mut Vec::new())?;
            self.eat(Fixed::Static);
        }
        let is_starred = self.fixed(1) == Some(Fixed::CloseBracket) && self.eat(Fixed::Star);
        let has_length = !self.at(Fixed::CloseBracket);
        let length = has_length.then(|| self.nested(Parser::assignment)).transpose()?;
        self.expect(Fixed::CloseBracket)?;
        if let Some(length) = length.as_ref().filter(|length| is_never_a_length(length)) {
            return Err(
                self.refuse(length.span, "the length of an array must be a positive integer")
            );
        }
        Ok(Step::Array { length: length.map(Box::new), qualifiers, is_starred })
    }

    fn parameters(&mut self) -> Parsed<Step> {
        let ends_item = matches!(self.fixed(1), Some(Fixed::Comma | Fixed::CloseParen));
        if self.at(Fixed::CloseParen) {
            let arity = if self.is_c23 { Arity::Fixed } else { Arity::Unknown };
            return Ok(Step::Function { params: Vec::new(), arity });
        } else if self.eat(Fixed::Ellipsis) {
            self.warner.since_c23(self.last_span(), "before C23, `...` must follow a parameter");
            return Ok(Step::Function { params: Vec::new(), arity: Arity::Variadic });
        } else if ends_item && !self.starts_type(0) {
            let params = self.separated(Fixed::Comma, Parser::old_style_parameter)?;
            return Ok(Step::Function { params, arity: Arity::Unknown });
        } else if self.fixed(1) == Some(Fixed::CloseParen) && self.eat(Fixed::Void) {
            return Ok(Step::Function { params: Vec::new(), arity: Arity::Fixed });
        }
        let mut params = vec![self.parameter()?];
        while self.eat(Fixed::Comma) {
            if self.eat(Fixed::Ellipsis) {
                return Ok(Step::Function { params, arity: Arity::Variadic });
            }
            params.push(self.parameter()?);
        }
        Ok(Step::Function { params, arity: Arity::Fixed })
    }

    fn parameter(&mut self) -> Parsed<TypeName> {
        let specifiers = self.parameter_specifiers()?;
        let declarator = self.declarator(Naming::Optional)?;
        if let Some(name) = declarator.name {
            self.is_type.declare(name, false);
        }
        Ok(TypeName { specifiers, declarator })
    }

    pub fn parameter_specifiers(&mut self) -> Parsed<Specifiers> {
        let specifiers = self.specifiers()?;
        if specifiers.inline || specifiers.storage.is_some_and(|class| class != Storage::Register) {
            return Err(self
                .refuse(specifiers.span, "a parameter can have no storage class but `register`"));
        }
        Ok(specifiers)
    }

    /// A bare name, which is an `int` until a declaration before the function's body says otherwise.
    fn old_style_parameter(&mut self) -> Parsed<TypeName> {
        let (span, name) = (self.span(), Some(self.name()?));
        let specifiers = Specifiers::only(Base::Keywords { ty: Type::INT }, span);
        Ok(TypeName { specifiers, declarator: Declarator { name, ..Declarator::blank(span) } })
    }
}

/// Among a declarator's stars and parentheses, an attribute of layout is about the type that has
/// been derived so far. In `int *__attribute__((aligned(16))) *p` that is the type of `*p`, and not
/// the `whole` type, which is the only one that can be given an alignment here.
fn about_type(attribute: Attribute, is_whole: bool) -> Option<Attribute> {
    match attribute {
        Attribute::Aligned { bytes, .. } if is_whole => Some(Attribute::AlignedType { bytes }),
        Attribute::Aligned { .. } => {
            Some(Attribute::Unsupported { name: symbol!("__attribute__((aligned))") })
        }
        // gcc packs only where a record or a member is defined.
        Attribute::Packed => None,
        _ => Some(attribute),
    }
}

/// Whether it is a floating constant, or a negated `int`.
fn is_never_a_length(length: &Expr) -> bool {
    match &length.kind {
        ExprKind::Unary { op: UnaryOp::Negate, operand } => {
            matches!(operand.kind, ExprKind::Integer { value: 1.., of } if of == Type::INT)
        }
        kind => matches!(kind, ExprKind::Floating { .. } | ExprKind::LongFloat { .. }),
    }
}

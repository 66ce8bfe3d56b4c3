//! Declarations as they were written, and initialisers at every stage.

use super::Writer;
use crate::Arity;
use crate::any::{
    Attribute, Base, Declarator, Designator, Init, Initialiser, Specifiers, Spot, Step, TypeName,
};

impl Writer {
    pub(super) fn type_name(&mut self, of: &TypeName) -> &mut Self {
        self.specifiers(&of.specifiers);
        if of.declarator.name.is_some() || !of.declarator.steps.is_empty() {
            self.put(" ").declarator(&of.declarator);
        }
        self
    }

    pub(super) fn specifiers(&mut self, specifiers: &Specifiers) -> &mut Self {
        if let Some(storage) = specifiers.storage {
            self.put(format!("{storage:?} ").to_lowercase());
        }
        self.put(if specifiers.inline { "inline " } else { "" }).put(specifiers.qualifiers);
        match &specifiers.base {
            Base::Keywords { ty } => self.put(ty),
            Base::Named { name } => self.put(name),
            Base::Record { is_union, tag, members, attributes } => {
                self.put(if *is_union { "union" } else { "struct" }).attributes(attributes);
                self.put(" ").put(tag);
                match members {
                    Some(members) => self.put(" ").block(members),
                    None => self,
                }
            }
            Base::Enum { tag, enumerators, underlying, attributes } => {
                self.put("enum").attributes(attributes).put(" ").put(tag);
                underlying.iter().for_each(|of| _ = self.put(" : ").type_name(of));
                if let Some(enumerators) = enumerators {
                    self.put(" { ").each(enumerators, |this, each| {
                        this.put(each.name);
                        each.value.iter().for_each(|value| _ = this.put(" = ").expr(value));
                    });
                    self.put(" }");
                }
                &mut *self
            }
            Base::OfExpr { value } => self.put("typeof(").expr(value).put(")"),
            Base::Unqualified { of } => self.put("typeof_unqual(").type_name(of).put(")"),
            Base::OfType { of } => self.put("typeof(").type_name(of).put(")"),
        };
        self.attributes(&specifiers.attributes)
    }

    fn attributes(&mut self, attributes: &[Attribute]) -> &mut Self {
        for attribute in attributes {
            self.put(" [[");
            match attribute {
                Attribute::Aligned { bytes, .. } => self.put("aligned(").expr(bytes).put(")"),
                Attribute::AlignedType { bytes } => self.put("type_aligned(").expr(bytes).put(")"),
                Attribute::Constexpr => self.put("constexpr"),
                Attribute::Packed => self.put("packed"),
                Attribute::Pack { bytes } => self.put(format_args!("pack({bytes})")),
                Attribute::GnuInline => self.put("gnu_inline"),
                Attribute::Flagged { flag } => self.put(flag),
                Attribute::Format { is_scanf, position, values } => {
                    let style = if *is_scanf { "scanf" } else { "printf" };
                    self.put(format_args!("format({style}, {position}, {values})"))
                }
                Attribute::MayAlias => self.put("may_alias"),
                Attribute::TransparentUnion => self.put("transparent_union"),
                Attribute::Imported => self.put("dllimport"),
                Attribute::Mode { bytes } => self.put(format_args!("bytes({bytes})")),
                Attribute::Cleanup { function } => self.put(format_args!("cleanup({function})")),
                Attribute::Linked { linking } => self.put(linking),
                Attribute::Prioritised { is_destructor, priority } => {
                    let name = if *is_destructor { "destructor(" } else { "constructor(" };
                    self.put(name).expr(priority).put(")")
                }
                Attribute::LinkedAs { symbol } => self.put(format_args!("asm({symbol:?})")),
                Attribute::Unsupported { name } => self.put(name),
            };
            self.put("]]");
        }
        self
    }

    pub(super) fn declarator(&mut self, declarator: &Declarator) {
        let steps = &declarator.steps;
        let is_pointer = |step: &Step| matches!(step, Step::Pointer { .. });
        let needs_parentheses = |index: usize| index > 0 && is_pointer(&steps[index - 1]);
        for (index, step) in steps.iter().enumerate().rev() {
            match step {
                Step::Pointer { qualifiers } => self.put("*").put(qualifiers),
                _ => self.put(if needs_parentheses(index) { "(" } else { "" }),
            };
        }
        self.put(declarator.name.map(|name| name.to_string()).unwrap_or_default());
        for (index, step) in steps.iter().enumerate().filter(|(_, step)| !is_pointer(step)) {
            self.put(if needs_parentheses(index) { ")" } else { "" }).suffix(step);
        }
        self.attributes(&declarator.attributes);
        if let Some(width) = &declarator.width {
            self.put(" : ").expr(width);
        }
        if let Some(init) = &declarator.init {
            self.put(" = ").initialiser(init);
        }
    }

    fn suffix(&mut self, step: &Step) -> &mut Self {
        match step {
            Step::Pointer { .. } => self,
            Step::Array { length, qualifiers, is_starred } => self
                .put("[")
                .put(qualifiers)
                .put(if *is_starred { "*" } else { "" })
                .maybe(length)
                .put("]"),
            Step::Function { params, arity } => {
                self.put("(").each(params, |this, param| _ = this.type_name(param)).put(match arity
                {
                    Arity::Fixed if params.is_empty() => "void)",
                    Arity::Variadic if params.is_empty() => "...)",
                    Arity::Variadic => ", ...)",
                    _ => ")",
                })
            }
        }
    }

    pub(super) fn initialiser(&mut self, init: &Initialiser) -> &mut Self {
        let items = match init {
            Initialiser::Value { value } => return self.operand(value),
            Initialiser::Braces { items, .. } => items,
        };
        self.put("{").each(items, |this, item| {
            for designator in &item.designators {
                match designator {
                    Designator::Index { index } => this.put("[").expr(index).put("]"),
                    Designator::Member { name, .. } => this.put(".").put(name),
                };
            }
            this.put(if item.designators.is_empty() { "" } else { " = " }).initialiser(&item.init);
        });
        self.put("}")
    }

    pub(super) fn init(&mut self, init: &Init) -> &mut Self {
        match init {
            Init::Whole { value } => return self.expr(value),
            Init::Parts { parts } => self.put("{").each(parts, |this, part| {
                this.put(format_args!("[{}] = ", part.index)).init(&part.init);
            }),
            Init::Pieces { pieces } => self.put("{").each(pieces, |this, piece| {
                this.spot(&piece.spot).put(" = ").expr(&piece.value);
            }),
        };
        self.put("}")
    }

    /// `@8` is 8 bytes in, and `@8.3:5` is 5 bits that start 3 bits after that.
    pub(super) fn spot(&mut self, spot: &Spot) -> &mut Self {
        let bits = spot.bits.map(|bits| format!(".{}:{}", bits.shift, bits.width));
        self.put(format_args!("@{}{}", spot.offset, bits.unwrap_or_default()))
    }
}

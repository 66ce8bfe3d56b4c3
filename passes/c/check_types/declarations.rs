//! Declarations of types and of locals, and assertions.

use super::types::{Described, Role};
use super::{Checked, Checker, Entity, written};
use crate::framework::Span;
use crate::lang::c::jumping::{Declarator, Specifiers, Storage};
use crate::lang::c::typed::{Binding, Block, Stmt, StmtKind};
use crate::lang::c::{Bytes, Ident, Type};

/// One declarator, with all that its declaration says of it.
pub struct Declaration {
    pub name: Ident,
    pub described: Described,
    pub storage: Option<Storage>,
    pub inline: bool,
    pub span: Span,
}

impl Checker<'_> {
    /// Checks a declaration, and adds the initialisation of its locals to `block`.
    pub(super) fn declaration(
        &mut self,
        specifiers: Specifiers,
        declarators: Vec<Declarator>,
        block: &mut Block,
    ) -> Checked<()> {
        let (storage, inline) = (specifiers.storage, specifiers.inline);
        let outer = self.lengths.pending.len();
        let base = self.specifiers(specifiers)?;
        self.evaluate_lengths(outer, block);
        for mut declarator in declarators {
            let (Some(name), span) = (declarator.name, declarator.span) else { continue };
            // What is wrong has been reported, and the other declarators are still checked.
            _ = self.derive(base, &mut declarator, Role::Other).and_then(|described| {
                self.evaluate_lengths(outer, block);
                let declaration = Declaration { name, described, storage, inline, span };
                self.declare(declaration, declarator.init, block)
            });
        }
        Ok(())
    }

    fn declare(
        &mut self,
        declaration: Declaration,
        init: Option<written::Initialiser>,
        block: &mut Block,
    ) -> Checked<()> {
        let Declaration { name, described, storage, inline, span } = declaration;
        if described.ty.is_variably_modified() {
            block.push(self.introduce(&declaration)?);
        }
        let (is_function, is_typedef) =
            (described.ty.as_function().is_some(), storage == Some(Storage::Typedef));
        if inline && (!is_function || is_typedef) {
            self.warner.violation(span, "only a function can be `inline`");
        }
        self.require(
            init.is_none() || !(is_function || is_typedef),
            span,
            "only a variable can be initialised",
        )?;
        self.ignore_packed(described.attributes, span);
        if !is_typedef {
            self.rely_on(described.ty);
        }
        if is_typedef {
            let ty = self.attributed_type(described, span)?;
            if let Some(Entity::Type(earlier)) = self.names.insert(name, Entity::Type(ty))
                && self.up_to_date(earlier) != ty
            {
                return Err(
                    self.fail(span, format!("`{}` already stands for `{earlier}`", name.text()))
                );
            }
        } else if described.attributes.constexpr {
            self.constexpr(declaration, init)?;
        } else if is_function
            || self.frame.is_none()
            || matches!(storage, Some(Storage::Static | Storage::Extern))
        {
            self.global(declaration, init)?;
        } else {
            self.local(declaration, init, block)?;
        }
        Ok(())
    }

    fn local(
        &mut self,
        declaration: Declaration,
        init: Option<written::Initialiser>,
        block: &mut Block,
    ) -> Checked<()> {
        let Declaration { name, mut described, storage, span, .. } = declaration;
        let cleanup = described.attributes.cleanup.take();
        let (attributes, is_register) = (described.attributes, storage == Some(Storage::Register));
        self.refuse_attribute(attributes.unsupported_outside_records(), span)?;
        self.require_no_linking(attributes.linking, span)?;
        if let Some(register) = attributes.symbol {
            self.name_register(name, register, is_register, span)?;
        }
        self.require(
            !(is_register && attributes.has_alignas),
            span,
            "a `register` cannot have `_Alignas`",
        )?;
        let align = self.alignment(described, span)?;
        let mut ty = described.ty;
        if init.is_none() || (ty.element().is_none() && !ty.is_inferred()) {
            self.require_complete(ty, span)?;
        }
        self.declare_automatic(name, ty, is_register);
        let init = init.map(|init| self.initialiser(&mut ty, init)).transpose();
        if self.layouts.size(ty.fixed_element()).is_none() {
            self.names.remove(&name);
        } else if let Some(frame) = &mut self.frame {
            frame.locals.push(Binding { name, ty, align });
            frame.open.push(name);
            self.names.insert(name, Entity::Local { ty, is_register });
        }
        if let Ok(Some(init)) = &init {
            self.note_constant(name, ty, init);
        }
        block.extend(init?.map(|init| Stmt { kind: StmtKind::Initialise { name, init }, span }));
        if let Some(function) = cleanup {
            block.push(Stmt { kind: self.cleanup(function, name, span)?, span });
        }
        Ok(())
    }

    pub(super) fn declare_automatic(&mut self, name: Ident, ty: Type, is_register: bool) {
        self.names.insert(name, Entity::Local { ty, is_register });
        self.automatic.push(name);
    }

    /// Forgets all parameters and locals but the first `kept`.
    pub(super) fn forget_automatic(&mut self, kept: usize) {
        for name in self.automatic.drain(kept..) {
            self.names.remove(&name);
        }
    }

    pub(super) fn assertion(&mut self, cond: written::Expr, message: Bytes) -> Checked<()> {
        let (span, value) = (cond.span, self.constant(cond)?);
        self.require(value != 0, span, &format!("this assertion fails: {message}"))
    }
}

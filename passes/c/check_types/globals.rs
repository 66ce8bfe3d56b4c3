//! Merges the declarations of each function and static variable, and settles its linkage.

use rustc_hash::FxHashSet;

use super::declarations::Declaration;
use super::{Checked, Checker, Entity, Evaluation, Failed, written};
use crate::framework::{Diagnostic, Span, Symbol};
use crate::lang::c::jumping::Storage;
use crate::lang::c::typed::{Global, Linkage};
use crate::lang::c::{Flags, Kind, Type, rules};
use crate::symbol;

/// What the declarations of a global have said so far.
pub struct Declared {
    pub global: Global,
    is_internal: bool,
    /// The place of its body or its initialiser.
    definition: Option<Span>,
    /// Whether it is a variable that is defined as zero, unless an initialiser turns up.
    is_tentative: bool,
    /// Whether every declaration says just `inline`. Its definition then serves this file alone.
    is_only_inline: bool,
    /// Whether the same holds by gcc's older rule, for `extern inline`.
    is_gnu_inline: bool,
    unsupported: Option<Symbol>,
    is_mentioned: bool,
    /// Where it is first used, other than in a `sizeof`.
    used: Option<Span>,
}

impl Checker<'_> {
    pub(super) fn global(
        &mut self,
        declaration: Declaration,
        init: Option<written::Initialiser>,
    ) -> Checked<()> {
        let Declaration { storage, span, .. } = declaration;
        let is_block_extern = self.frame.is_some() && storage == Some(Storage::Extern);
        self.require(
            !is_block_extern || init.is_none(),
            span,
            "an `extern` in a block cannot be initialised",
        )?;
        let index = self.declare_global(declaration)?;
        let Some(init) = init else { return Ok(()) };
        self.define_global(index, span)?;
        let mut ty = self.globals[index].global.ty;
        let init =
            self.evaluated(Evaluation::BeforeRunning, |this| this.initialiser(&mut ty, init))?;
        let global = &mut self.globals[index].global;
        (global.ty, global.init) = (ty, Some(init));
        Ok(())
    }

    /// Adds a declaration to those of its name, and returns the global's position.
    pub(super) fn declare_global(&mut self, declaration: Declaration) -> Checked<usize> {
        let Declaration { name, described, storage, inline, span } = declaration;
        let (ty, attributes) = (described.ty, described.attributes);
        let (is_function, is_static) =
            (ty.as_function().is_some(), storage == Some(Storage::Static));
        let is_automatic =
            matches!(storage, Some(Storage::Auto | Storage::Register | Storage::Typedef));
        let is_local_static_function = is_function && is_static && self.frame.is_some();
        let is_allowed = !is_automatic && !is_local_static_function;
        self.require(is_allowed, span, "this storage class is not allowed here")?;
        self.require(!ty.is_void(), span, "a variable cannot be `void`")?;
        let align = self.alignment(described, span)?;

        let index = match self.names.get(&name) {
            Some(&Entity::Global(index)) => index,
            _ => {
                let symbol = name.into();
                self.globals.push(Declared {
                    global: Global {
                        name,
                        symbol,
                        ty,
                        linkage: Linkage::Imported,
                        align,
                        flags: attributes.flags,
                        init: None,
                        span,
                    },
                    is_internal: is_static,
                    definition: None,
                    is_tentative: false,
                    is_only_inline: true,
                    is_gnu_inline: false,
                    unsupported: None,
                    is_mentioned: false,
                    used: None,
                });
                self.names.insert(name, Entity::Global(self.globals.len() - 1));
                self.globals.len() - 1
            }
        };
        let declared = &mut self.globals[index];
        let inherits_linkage = storage == Some(Storage::Extern) || (is_function && !is_static);
        let Some(merged) = rules::composite(declared.global.ty, ty) else {
            let message =
                format!("`{name}` is `{ty}` here, but was declared as `{}`", declared.global.ty);
            return Err(self.conflict(message, span, self.globals[index].global.span));
        };
        if !inherits_linkage && declared.is_internal != is_static {
            let message = format!("`{name}` is `static` in one declaration, but not in another");
            return Err(self.conflict(message, span, self.globals[index].global.span));
        }
        declared.global.ty = merged;
        declared.global.align = declared.global.align.max(align);
        declared.global.flags = declared.global.flags.union(attributes.flags);
        declared.global.symbol = attributes.symbol.unwrap_or(declared.global.symbol);
        declared.is_tentative |= !inherits_linkage && !is_function && !attributes.imported;
        declared.is_only_inline &=
            self.frame.is_some() || (inline && storage.is_none() && !attributes.gnu_inline);
        declared.is_gnu_inline |=
            attributes.gnu_inline && inline && storage == Some(Storage::Extern);
        let aligned_code =
            align.filter(|_| is_function).map(|_| symbol!("__attribute__((aligned))"));
        declared.unsupported =
            declared.unsupported.or(attributes.unsupported_outside_records()).or(aligned_code);
        Ok(index)
    }

    pub(super) fn define_global(&mut self, index: usize, span: Span) -> Checked<()> {
        let declared = &mut self.globals[index];
        let Some(first) = declared.definition.replace(span) else { return Ok(()) };
        let message = format!("`{}` is defined twice", declared.global.name);
        Err(self.conflict(message, span, first))
    }

    fn conflict(&mut self, message: String, span: Span, first: Span) -> Failed {
        self.report(Diagnostic::error(message).label(span, "").related(first, "first here"))
    }

    /// Notes that an expression names a global, and returns its type.
    pub(super) fn mention(&mut self, index: usize, span: Span) -> Type {
        let declared = &mut self.globals[index];
        declared.is_mentioned = true;
        if self.evaluation != Evaluation::Never {
            declared.used.get_or_insert(span);
        }
        declared.global.ty
    }

    /// The globals that are defined or mentioned, now that no more can be said of them.
    pub(super) fn finish_globals(&mut self) -> Vec<Global> {
        let all = std::mem::take(&mut self.globals);
        let globals: Vec<Global> =
            all.into_iter().filter_map(|each| self.settle(each).ok()?).collect();
        let mut symbols = FxHashSet::default();
        for Global { symbol, span, .. } in
            globals.iter().filter(|it| it.linkage != Linkage::Imported)
        {
            if !symbols.insert(symbol) {
                self.fail(*span, format!("the symbol `{symbol}` is defined twice"));
            }
        }
        globals
    }

    fn settle(&mut self, declared: Declared) -> Checked<Option<Global>> {
        let Declared { mut global, is_internal, definition, used, unsupported, .. } = declared;
        let is_function = global.ty.as_function().is_some();
        global.span = definition.unwrap_or(global.span);
        if definition.is_none() && !declared.is_tentative {
            if let Some(span) = used {
                self.refuse_attribute(unsupported, span)?;
                self.require(
                    !is_internal,
                    span,
                    &format!("`{}` is `static`, but is never defined", global.name),
                )?;
            }
            // They are about its definition, which is in another file.
            global.flags = Flags::default();
            return Ok(declared.is_mentioned.then_some(global));
        }
        self.refuse_attribute(unsupported, global.span)?;
        let is_private =
            is_internal || (is_function && (declared.is_only_inline || declared.is_gnu_inline));
        global.linkage = if is_private { Linkage::Private } else { Linkage::Exported };
        if let (Kind::Array(element, None), false) = (global.ty.kind(), is_internal) {
            global.ty = element.array(Some(1));
        }
        if !is_function && definition.is_none() {
            self.size(global.ty, global.span)?;
        }
        Ok(Some(global))
    }
}

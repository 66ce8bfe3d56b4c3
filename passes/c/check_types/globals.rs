//! Merges the declarations of each function and static variable, and settles its linkage.

use rustc_hash::FxHashSet;

use super::declarations::Declaration;
use super::inline::InlineRule;
use super::{Checked, Checker, Entity, Evaluation, Failed, written};
use crate::framework::{Diagnostic, Span, Symbol};
use crate::lang::c::jumping::Storage;
use crate::lang::c::typed::{Global, Linkage};
use crate::lang::c::{Flag, Flags, Kind, Type, Warning, rules};
use crate::symbol;

/// The library's headers do not say that these return twice, so they are known by their names.
const RETURNING_TWICE: [&str; 4] = ["setjmp", "sigsetjmp", "vfork", "getcontext"];

/// What the declarations of a global have said so far.
pub struct Declared {
    pub global: Global,
    is_internal: bool,
    /// The span of its body or its initialiser.
    pub definition: Option<Span>,
    /// Whether it is a variable that is defined as zero, unless an initialiser turns up.
    is_tentative: bool,
    pub inline_rule: InlineRule,
    /// How often it is used other than by being called, and so has its address taken.
    pub address_uses: usize,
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
        if storage == Some(Storage::Extern) {
            self.warner.warn(Warning::UNNAMED, span, "this is `extern`, but is initialised here");
        }
        let mut ty = self.globals[index].global.ty;
        let init = self
            .evaluated(Evaluation::BeforeRunning, |this| this.static_initialiser(&mut ty, init))?;
        let global = &mut self.globals[index].global;
        (global.ty, global.init) = (ty, Some(init));
        Ok(())
    }

    /// Adds a declaration to those of its name, and returns the global's position.
    pub(super) fn declare_global(&mut self, declaration: Declaration) -> Checked<usize> {
        let Declaration { name, described, storage, span, .. } = declaration;
        let (ty, attributes) = (described.ty, described.attributes);
        let (is_function, is_static) =
            (ty.as_function().is_some(), storage == Some(Storage::Static));
        let is_automatic =
            matches!(storage, Some(Storage::Auto | Storage::Register | Storage::Typedef));
        let is_local_static_function = is_function && is_static && self.frame.is_some();
        let is_allowed = !is_automatic && !is_local_static_function;
        self.require(is_allowed, span, "this storage class is not allowed here")?;
        if ty.is_void() {
            // A program may want only the address of a symbol that the linker defines.
            let message = "a variable cannot be `void`";
            self.require(storage == Some(Storage::Extern), span, message)?;
            self.warner.extension(span, message);
        }
        // Another declaration may give the variable its type without the `typedef` that aligns it.
        let align = self.alignment(described, span)?.max(ty.alignment());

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
                        linking: attributes.linking,
                        init: None,
                        span,
                    },
                    is_internal: is_static,
                    definition: None,
                    is_tentative: false,
                    inline_rule: InlineRule::default(),
                    address_uses: 0,
                    unsupported: None,
                    is_mentioned: false,
                    used: None,
                });
                self.names.insert(name, Entity::Global(self.globals.len() - 1));
                self.globals.len() - 1
            }
        };
        self.merge_linking(index, attributes.linking, span)?;
        // A call that has been checked already passes the union, so its function must keep that type.
        if !self.globals[index].is_mentioned {
            self.globals[index].global.ty = self.seen_through(self.globals[index].global.ty, ty);
        }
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
        let linked_as = attributes.symbol.unwrap_or(name.text()).as_str().trim_start_matches('_');
        if is_function && !declared.is_internal && RETURNING_TWICE.contains(&linked_as) {
            declared.global.flags = declared.global.flags.with(Flag::ReturnsTwice);
        }
        if declaration.inline {
            declared.global.flags = declared.global.flags.with(Flag::Inline);
        }
        // Of two `__asm__` labels, gcc keeps the first.
        if let Some(symbol) = attributes.symbol.filter(|_| declared.global.symbol == name.into()) {
            declared.global.symbol = symbol;
        }
        declared.is_tentative |= !inherits_linkage && !is_function && !attributes.imported;
        self.formats.extend(attributes.format.map(|format| (name, format)));
        declared.inline_rule.declare(&declaration, self.frame.is_some());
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

    pub(super) fn conflict(&mut self, message: String, span: Span, first: Span) -> Failed {
        self.report(Diagnostic::error(message).label(span, "").related(first, "first here"))
    }

    /// Notes that an expression names a global, and returns its type.
    pub(super) fn mention(&mut self, index: usize, span: Span) -> Type {
        let declared = &mut self.globals[index];
        declared.is_mentioned = true;
        if self.evaluation != Evaluation::Never {
            declared.used.get_or_insert(span);
            declared.address_uses += 1;
        }
        declared.global.ty
    }

    /// The globals that are defined or mentioned, now that no more can be said of them.
    pub(super) fn finish_globals(&mut self) -> Vec<Global> {
        let all = std::mem::take(&mut self.globals);
        let mut globals: Vec<Global> =
            all.into_iter().filter_map(|each| self.settle(each).ok()?).collect();
        self.finish_linking(&mut globals);
        let imported = globals.iter().filter(|it| it.linkage == Linkage::Imported);
        let imported: FxHashSet<_> = imported.map(|it| it.name).collect();
        self.functions.retain(|function| !imported.contains(&function.name));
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
        if global.linking.alias.is_some() || global.linking.weak_reference {
            self.refuse_attribute(unsupported, global.span)?;
            let global = self.settle_alias(global, is_internal, definition.is_some())?;
            return Ok((declared.is_mentioned || global.linking.alias.is_some()).then_some(global));
        }
        let is_inline_only = is_function && !is_internal && !declared.inline_rule.is_external();
        // Every file must get the same address, which is that of the external definition.
        let needs_external = is_inline_only && declared.address_uses > 0;
        if needs_external || (definition.is_none() && !declared.is_tentative) {
            if let Some(span) = used {
                self.refuse_attribute(unsupported, span)?;
                if is_internal {
                    let message = format!("`{}` is `static`, but is never defined", global.name);
                    self.warner.violation(span, message);
                }
            }
            // The others are about its definition, which is in another file.
            let kept: Vec<_> = global.flags.iter().filter(|it| it.is_about_calls()).collect();
            global.flags = Flags::from(kept);
            return Ok(declared.is_mentioned.then_some(global));
        }
        self.refuse_attribute(unsupported, global.span)?;
        let is_private = is_internal || is_inline_only;
        global.linkage = if is_private { Linkage::Private } else { Linkage::Exported };
        if let (Kind::Array(element, None), None) = (global.ty.kind(), definition) {
            let kind = if is_internal { Warning::VIOLATION } else { Warning::UNNAMED };
            let message = format!("`{}` is given no length, so it has one element", global.name);
            self.warner.warn(kind, global.span, message);
            global.ty = element.array(Some(1));
        }
        if !is_function && definition.is_none() {
            self.size(global.ty, global.span)?;
        }
        Ok(Some(global))
    }
}

//! Checks what declarations ask of the linker, and settles it for each global.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checked, Checker, written};
use crate::framework::{Os, Span, Symbol};
use crate::lang::c::typed::{Global, Linkage};
use crate::lang::c::{Flag, Flags, Linking, SymbolSettings};
use crate::lang::tac::is_part_of_section;

impl Checker<'_> {
    pub(super) fn prioritised(
        &mut self,
        is_destructor: bool,
        priority: written::Expr,
    ) -> Checked<Linking> {
        let (span, priority) = (priority.span, u16::try_from(self.constant(priority)?).ok());
        self.require(priority.is_some(), span, "a priority must be from 0 to 65535")?;
        Ok(match is_destructor {
            true => Linking { destructor: priority, ..Linking::default() },
            false => Linking { constructor: priority, ..Linking::default() },
        })
    }

    /// Checks a declaration of something that has no symbol. As with gcc, the other requests are
    /// passed over there, since they can mean nothing.
    pub(super) fn require_no_linking(&mut self, linking: Linking, span: Span) -> Checked<()> {
        let message = "only a static or `extern` variable can be `_Thread_local`";
        self.require(!linking.thread_local, span, message)?;
        let message = "only a function or a static variable can have a `section` or be an `alias`";
        self.require(linking.section.or(linking.alias).is_none(), span, message)
    }

    /// Adds what a declaration says to what the earlier ones of the global at `index` did.
    pub(super) fn merge_linking(
        &mut self,
        index: usize,
        later: Linking,
        span: Span,
    ) -> Checked<()> {
        let Global { name, ty, linking: earlier, span: first, .. } = self.globals[index].global;
        let is_function = ty.as_function().is_some();
        self.require(
            !(is_function && later.thread_local),
            span,
            "a function cannot be `_Thread_local`",
        )?;
        let clash = if earlier.thread_local != later.thread_local {
            "is `_Thread_local` in one declaration, but not in another"
        } else if differ(earlier.visibility, later.visibility) {
            "is declared with two visibilities"
        } else if differ(earlier.section, later.section) {
            "is declared with two sections"
        } else if differ(earlier.alias, later.alias) {
            "is defined twice"
        } else {
            self.globals[index].global.linking = earlier.union(later);
            return Ok(());
        };
        Err(self.conflict(format!("`{}` {clash}", name.text()), span, first))
    }

    /// Settles a global that has `alias` or `weakref`.
    pub(super) fn settle_alias(
        &mut self,
        mut global: Global,
        is_internal: bool,
        is_defined: bool,
    ) -> Checked<Global> {
        let Global { name, span, linking, .. } = global;
        self.require(
            !is_defined,
            span,
            &format!("`{name}` is an alias, so it cannot be defined too"),
        )?;
        let target = linking.alias.ok_or_else(|| self.fail(span, "`weakref` needs a target"))?;
        if linking.weak_reference {
            self.require(is_internal, span, "a `weakref` must be `static`")?;
            (global.symbol, global.linking.alias, global.flags) = (target, None, Flags::default());
        } else {
            global.flags = Flags::default().with(Flag::Used);
            global.linking.is_private_alias = is_internal;
        }
        Ok(global)
    }

    /// Applies the options, and checks what concerns several globals.
    pub(super) fn finish_linking(&mut self, globals: &mut [Global]) {
        let settings = self.cx.settings.get();
        for global in globals.iter_mut() {
            _ = self.settle_linking(global, settings);
        }
        self.resolve_aliases(globals);
        self.check_sections(globals);
    }

    /// Keeps only the requests that mean something for this kind of global.
    fn settle_linking(&mut self, global: &mut Global, settings: SymbolSettings) -> Checked<()> {
        let Global { ty, linkage, span, ref mut linking, .. } = *global;
        let (is_function, is_defined) = (ty.as_function().is_some(), linkage != Linkage::Imported);
        let by_option = settings.visibility.filter(|_| is_defined || linking.alias.is_some());
        let by_pragma = linking.usual_visibility.take();
        linking.visibility = linking.visibility.or(by_pragma).or(by_option);
        if linkage == Linkage::Private || linking.is_private_alias || linking.weak_reference {
            (linking.visibility, linking.weak) = (None, false);
        }
        if !is_defined || !is_function {
            (linking.constructor, linking.destructor) = (None, None);
        }
        linking.section = linking.section.filter(|_| is_defined);

        let is_tentative = linkage == Linkage::Exported && !is_function && global.init.is_none();
        let is_plain = !linking.weak && !linking.thread_local && linking.section.is_none();
        let is_common = is_tentative && is_plain && linking.common.unwrap_or(settings.common);
        linking.common = is_common.then_some(true);

        // A variable in a section of its own is usually found by walking the section.
        let is_listed = linking.section.is_some() && !is_function;
        if is_listed || linking.constructor.or(linking.destructor).is_some() {
            global.flags = global.flags.with(Flag::Used);
        }
        let message = "a `section` for a thread-local variable is not supported";
        self.require(!(is_listed && linking.thread_local), span, message)?;
        let target = self.cx.settings.target;
        let is_supported = !is_common || target.os == Os::Linux;
        self.require(is_supported, span, &format!("`-fcommon` is not supported for {target}"))
    }

    /// Leads each alias straight to a definition, past any other aliases.
    fn resolve_aliases(&mut self, globals: &mut [Global]) {
        if globals.iter().all(|global| global.linking.alias.is_none()) {
            return;
        }
        let mut owners: FxHashMap<Symbol, usize> = FxHashMap::default();
        for (index, global) in globals.iter().enumerate() {
            if (global.linkage != Linkage::Imported || global.linking.alias.is_some())
                && let Some(other) = owners.insert(global.symbol, index)
                && global.linking.alias.or(globals[other].linking.alias).is_some()
            {
                self.fail(global.span, format!("the symbol `{}` is defined twice", global.symbol));
            }
        }
        for index in 0..globals.len() {
            let Global { name, span, ty, linking, .. } = globals[index];
            let Some(wanted) = linking.alias else { continue };
            let next = |&at: &usize| owners.get(&globals[at].linking.alias?).copied();
            let mut chain = std::iter::successors(Some(index), next).take(owners.len() + 1);
            let Some(found) = chain.find(|&at| globals[at].linking.alias.is_none()) else {
                self.fail(
                    span,
                    format!("`{name}` is an alias of `{wanted}`, which this file does not define"),
                );
                continue;
            };
            let target = &mut globals[found];
            let [ours, theirs] = [ty, target.ty].map(|ty| ty.as_function().is_some());
            if ours != theirs || linking.thread_local != target.linking.thread_local {
                self.fail(span, format!("`{name}` and `{wanted}` are different kinds of symbol"));
            }
            (target.flags, target.linking.common) = (target.flags.with(Flag::Used), None);
            globals[index].linking.alias = Some(target.symbol);
        }
    }

    /// No section can be both written and run.
    fn check_sections(&mut self, globals: &[Global]) {
        let placed = || globals.iter().filter_map(|global| Some((global, global.linking.section?)));
        let functions = placed().filter(|(global, _)| global.ty.as_function().is_some());
        let of_code: FxHashSet<Symbol> = functions.map(|(_, section)| section).collect();
        for (global, section) in placed().filter(|(global, _)| global.ty.as_function().is_none()) {
            let is_code =
                of_code.contains(&section) || is_part_of_section(section.as_str(), ".text");
            if is_code && !global.ty.qualifiers().constant {
                let message =
                    format!("`{section}` holds code, so a variable in it must be `const`");
                self.fail(global.span, message);
            }
        }
    }
}

fn differ<T: PartialEq>(earlier: Option<T>, later: Option<T>) -> bool {
    earlier.zip(later).is_some_and(|(earlier, later)| earlier != later)
}

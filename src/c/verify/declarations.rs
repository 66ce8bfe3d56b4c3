//! The rules of a typed program's records, globals and functions.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::any::{Binding, Function, Global, Linkage, Program};
use crate::stages::Stage;
use crate::{Flag, Ident, Layouts, MAX_ALIGN, MAX_FRAME_BYTES, MAX_STATIC_BYTES, Type};
use sic_core::framework::{Name, Verdict, Violation};
use sic_core::require;

pub(super) struct Checker<'a> {
    pub stage: Stage,
    pub layouts: Layouts,
    pub globals: FxHashMap<Ident, &'a Global>,
    /// The function that is being checked, with its parameters and locals.
    pub function: Option<&'a Function>,
    pub variables: FxHashMap<Ident, Type>,
    pub locals: FxHashSet<Ident>,
    pub mentioned: FxHashSet<Ident>,
    frame_bytes: u64,
}

pub(super) fn program(program: &Program, stage: Stage) -> Verdict {
    let (layouts, globals, variables, locals, mentioned) = Default::default();
    let mut checker = Checker {
        stage,
        layouts,
        globals,
        function: None,
        variables,
        locals,
        mentioned,
        frame_bytes: 0,
    };
    for record in program.records.iter().flatten() {
        require!(record.ty == record.ty.bare(), "the record `{}` is qualified", record.ty);
        checker.layouts.add(record).map_err(Violation::new)?;
    }
    let mut undefined = checker.declare(program.globals.as_deref().unwrap_or_default())?;
    for global in program.globals.iter().flatten() {
        let init =
            global.init.iter().try_for_each(|init| checker.initialiser(init, global.ty, true));
        init.map_err(|violation| violation.at(global.name, global.span))?;
    }
    for function in program.functions.iter().flatten() {
        let name = function.name;
        require!(
            undefined.remove(&name),
            "`{name}` has code, but is not a function that still needs any"
        );
        checker.function(function).map_err(|violation| violation.in_function(name))?;
    }
    require!(undefined.is_empty(), "a function that is not imported has no code");
    for Global { name, linkage, flags, .. } in program.globals.iter().flatten() {
        let is_needed = *linkage == Linkage::Exported
            || flags.has(Flag::Used)
            || checker.mentioned.contains(name);
        require!(is_needed || stage < Stage::Needed, "nothing mentions `{name}`");
    }
    Ok(())
}

fn alignment(align: Option<u32>) -> Verdict {
    require!(
        align.is_none_or(|it| it.is_power_of_two() && it <= MAX_ALIGN),
        "{align:?} is no alignment"
    );
    Ok(())
}

impl<'a> Checker<'a> {
    /// Takes in the globals, and returns the functions that need code.
    fn declare(&mut self, globals: &'a [Global]) -> Result<FxHashSet<Ident>, Violation> {
        let (mut functions, mut symbols, mut bytes) =
            (FxHashSet::default(), FxHashSet::default(), 0_u64);
        for global @ &Global { name, symbol, ty, linkage, align, .. } in globals {
            require!(self.globals.insert(name, global).is_none(), "`{name}` is declared twice");
            require!(Name::is_well_formed(symbol.as_str()), "{symbol:?} cannot be a symbol");
            alignment(align)?;
            let (is_defined, is_function) =
                (linkage != Linkage::Imported, ty.as_function().is_some());
            require!(
                global.init.is_none() || (is_defined && !is_function),
                "`{name}` cannot be initialised"
            );
            require!(
                !is_defined || symbols.insert(symbol),
                "the symbol `{symbol}` is defined twice"
            );
            if is_defined && is_function {
                functions.insert(name);
            } else if is_defined {
                bytes = bytes.saturating_add(self.size(ty)?);
            }
        }
        require!(
            self.stage < Stage::Supported || bytes <= MAX_STATIC_BYTES,
            "the globals are too large"
        );
        Ok(functions)
    }

    fn function(&mut self, function: &'a Function) -> Verdict {
        (self.function, self.frame_bytes) = (Some(function), 0);
        self.locals = function.locals.iter().map(|local| local.name).collect();
        self.variables.clear();
        for &Binding { name, ty, align } in function.params.iter().chain(&function.locals) {
            let is_new =
                self.variables.insert(name, ty).is_none() && !self.globals.contains_key(&name);
            require!(is_new, "`{name}` is declared twice");
            alignment(align)?;
        }
        function.locals.iter().try_for_each(|local| self.variable_lengths(local.ty))?;
        function.params.iter().try_for_each(|param| self.passed(param.ty))?;
        function.locals.iter().try_for_each(|local| self.reserve(local.ty))?;
        if !function.result.is_void() {
            self.passed(function.result)?;
        }
        self.block(&function.body)?;
        require!(
            self.stage < Stage::Supported || self.frame_bytes <= MAX_FRAME_BYTES,
            "the frame is too large"
        );
        Ok(())
    }

    /// The size of a type, or that of the fixed elements of a variable-length array.
    pub fn size(&self, ty: Type) -> Result<u64, Violation> {
        let ty = if self.stage < Stage::Flat { ty.fixed_element() } else { ty };
        self.layouts.size(ty).ok_or_else(|| Violation::new(format!("`{ty:#}` has no size")))
    }

    /// Notes an object in the frame.
    pub fn reserve(&mut self, ty: Type) -> Verdict {
        self.frame_bytes = self.frame_bytes.saturating_add(self.size(ty)?);
        Ok(())
    }

    /// Checks the type of an argument or a result.
    pub fn passed(&mut self, ty: Type) -> Verdict {
        let is_supported = self.layouts.align(ty.bare()) <= 16;
        require!(
            self.stage < Stage::Supported || is_supported,
            "passing `{ty:#}` is not supported"
        );
        require!(ty.is_scalar() || ty.as_record().is_some(), "`{ty:#}` cannot be passed");
        if ty.is_scalar() { Ok(()) } else { self.reserve(ty) }
    }
}

//! Turns nested statements and expressions into basic blocks and jumps: three-address code.
//!
//!     if (n < 0) {              if n < 0 goto then.2 else end_if.1
//!         n = -n;     =>    then.2:
//!     }                         n: i32 = 0 -! n
//!     return n;                 goto end_if.1
//!                           end_if.1:
//!                               return n
//!
//! - Integers of up to 32 bits are held extended in an `I32`. The value of an array, a function, a
//!   record or a `long double` is its address.
//! - A scalar local is a variable, unless it is `volatile` or has its address taken. Other locals
//!   are stack objects, each with the lifetime of its block.
//! - Conditions become branches, and a `Dispatch` a `Switch`.
//! - Signed arithmetic promises not to wrap, and loads and stores name their type as an alias
//!   class, as C's rules allow. `-fwrapv` and `-fno-strict-aliasing` take those promises back.
//! - Symbols keep their C names, and strings become data.
//!
//! See Sandler, Writing a C Compiler, chapters 2 and 4, where this language is called TACKY.

mod alias;
mod arithmetic;
mod bit_fields;
mod calls;
mod control;
mod conversions;
mod data;
mod debug;
mod expression;
mod fenv;
mod frame;
mod library;
mod linking;
mod long_double;
mod lowering;
mod lvalues;
mod probes;
mod provenance;
mod returns_twice;
mod scopes;
mod sequencing;
mod strings;
mod symbols;
mod types;

use lowering::Lowering;
use provenance::Provenance;
use rustc_hash::FxHashMap;
use symbols::Symbols;
use types::lower_type;

use crate::framework::{Context, Module};
use crate::lang::c::{CSettings, Flag, Layouts, low};
use crate::lang::tac::{Alias, Extern, Function, Inst, InstKind, ModuleBuilder, Probe, Tac};

#[sic::pass(known_as(
    "CFG construction",
    "control-flow graph construction",
    "IR generation",
    "TACKY generation"
))]
pub fn lower_to_tac(mut program: low::Program, cx: &mut Context) -> Module<Tac> {
    let mut debug = program.debug.take();
    let described = debug.iter_mut().flat_map(|unit| &mut unit.functions);
    let mut described: FxHashMap<_, _> = described.map(|it| (it.symbol, it)).collect();
    let layouts = Layouts::new(&program.records);
    let mut module = ModuleBuilder::new(cx);
    linking::bind(&program, &mut module, cx);
    let mut symbols = Symbols::new(&program, &layouts, &mut module);
    for global in &program.globals {
        data::define(global, &layouts, &mut symbols, &mut module);
    }
    let settings: CSettings = cx.settings.get();
    let aliases_freely = settings.aliases_freely
        || program.globals.iter().any(|global| global.flags.has(Flag::NoStrictAliasing));
    let provenance = Provenance::new(&program, aliases_freely);
    let adds_probes = cx.settings.adds_probes;
    if adds_probes {
        Probe::ALL.iter().for_each(|probe| module.declare(Extern::unchecked(probe.symbol())));
    }
    for function in &program.functions {
        let &low::Global { symbol, flags, .. } = symbols.by_name[&function.name];
        let result = (!function.result.is_void()).then(|| lower_type(function.result));
        let code = module.function(symbol, function.name.text(), result, function.span.start);
        let mut lowering = Lowering::new(code, &layouts, &provenance, &mut symbols, adds_probes);
        lowering.knows_library = !settings.no_builtins;
        if flags.has(Flag::FenvAccess) {
            lowering.access_fenv();
        }
        let function = lowering.function(function, described.remove(&symbol));
        if settings.wraps || flags.has(Flag::Wrapv) {
            instructions(function).for_each(Inst::allow_wrapping);
        }
        if settings.aliases_freely || flags.has(Flag::NoStrictAliasing) {
            instructions(function).for_each(forget_alias_class);
        }
    }
    debug.into_iter().for_each(|unit| module.describe(unit));
    module.finish()
}

fn instructions(function: &mut Function) -> impl Iterator<Item = &mut Inst> {
    function.blocks.iter_mut().flat_map(|block| &mut block.insts)
}

fn forget_alias_class(inst: &mut Inst) {
    if let InstKind::Load { alias, .. } | InstKind::Store { alias, .. } = &mut inst.kind
        && matches!(alias, Alias::Class { .. })
    {
        *alias = Alias::Any {};
    }
}

//! Turns nested statements and expressions into blocks and jumps: three-address code.
//!
//! - Integers of up to 32 bits are held extended in an `I32`. The value of an array, a function or a
//!   record is its address.
//! - A scalar local is a variable, unless it is `volatile` or has its address taken. Other locals are
//!   stack objects.
//! - Conditions become branches, and a `Dispatch` a `Switch`.
//! - Signed arithmetic promises not to wrap, and loads and stores name their type as an alias class,
//!   as C's rules allow. `-fwrapv` and `-fno-strict-aliasing` take those promises back.
//! - Symbols keep their C names, and strings become data.

mod alias;
mod arithmetic;
mod bit_fields;
mod builder;
mod calls;
mod control;
mod conversions;
mod data;
mod expression;
mod frame;
mod library;
mod places;
mod symbols;
mod types;

use builder::Builder;
use symbols::Symbols;

use crate::framework::{Context, Error, Module, Pass, Settings};
use crate::lang::c::{Layouts, low};
use crate::lang::tac::{Alias, Function, InstKind, Tac};

#[sic::pass]
pub struct LowerToTac;

impl Pass for LowerToTac {
    const NAME: &'static str = "lower-to-tac";
    type Input = low::Program;
    type Output = Module<Tac>;

    fn run(&self, program: low::Program, cx: &mut Context) -> Result<Module<Tac>, Error> {
        let layouts = Layouts::new(&program.records);
        let mut symbols = Symbols::new(&program, &layouts);
        for global in &program.globals {
            data::define(global, &layouts, &mut symbols);
        }
        let lower = |function| {
            let mut function = Builder::new(&layouts, &mut symbols).function(function);
            if cx.settings.wraps || cx.settings.aliases_freely {
                take_back_promises(&mut function, &cx.settings);
            }
            Tac(function)
        };
        let functions = program.functions.iter().map(lower).collect();
        Ok(Module { globals: symbols.globals, functions })
    }
}

fn take_back_promises(function: &mut Function, settings: &Settings) {
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        if settings.wraps {
            inst.allow_wrapping();
        }
        if let InstKind::Load { alias, .. } | InstKind::Store { alias, .. } = &mut inst.kind
            && settings.aliases_freely
            && matches!(alias, Alias::Class { .. })
        {
            *alias = Alias::Any {};
        }
    }
}

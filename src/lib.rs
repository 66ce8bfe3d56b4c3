//! sic is a nanopass compiler framework: many small typed passes, chained by pipeline files.

// The macros name everything as `::sic::…`, inside this crate as well as outside it.
extern crate self as sic;

pub mod analysis;
pub mod check;
mod cli;
mod course;
mod explore;
pub mod framework;
pub mod fuzz;
pub mod lang;
mod native;
#[path = "../passes/mod.rs"]
pub mod passes;
pub mod testing;

pub use cli::main;
pub use course::serve;
pub use sic_macros::*;
pub use {schemars, serde};

/// Passes make and drop small nodes by the million, which this allocator does faster than the C library's. It is set
/// here, and not in `main`, so that a compiler built on this crate has it too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Every built-in language, pass and pipeline.
pub fn registry() -> framework::Registry {
    // This is the first code to allocate, at which mimalloc would set aside 1 GiB of addresses.
    if framework::address_limit().is_some() {
        mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, 64 << 10);
    }
    let mut registry = passes::register(framework::Registry::default()).built_in();
    macro_rules! embed {
        ($name:literal) => {
            registry = registry.with_pipeline($name, include_str!(concat!("../pipelines/", $name)));
        };
    }
    embed!("default.ron");
    embed!("direct.ron");
    embed!("quick.ron");
    embed!("naive.ron");
    embed!("optimise.ron");
    embed!("simplify.ron");
    embed!("si.ron");
    embed!("c.ron");
    embed!("x86-naive.ron");
    embed!("x86.ron");
    embed!("x86-code.ron");
    embed!("link.ron");
    embed!("encode.ron");
    registry
}

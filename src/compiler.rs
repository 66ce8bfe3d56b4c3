//! Puts the built-in passes, the built-in pipelines and the command line together.

use crate::framework::{Registry, address_limit};
use crate::passes;

/// Passes make and drop small nodes by the million, which this allocator does faster than the C
/// library's. It is set here, and not in `main`, so that a compiler built on this crate has it too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the whole command line with the passes, languages and pipelines of `registry`.
///
/// ```no_run
/// sic::main(sic::registry())
/// ```
pub fn main(registry: Registry) -> ! {
    // The next pass will want what this one frees, and memory that is given back must be cleared again.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, -1);
    #[cfg(feature = "course")]
    sic_course::embed(crate::sources::ALL);
    sic_cli::main(registry)
}

/// Every built-in language, pass and pipeline.
pub fn registry() -> Registry {
    // This is the first code to allocate, at which mimalloc would set aside 1 GiB of addresses.
    if address_limit().is_some() {
        mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, 64 << 10);
    }
    with_pipelines(with_passes(Registry::default()).built_in())
}

fn with_passes(registry: Registry) -> Registry {
    #[cfg(feature = "si")]
    let registry = passes::si::register(registry);
    #[cfg(not(feature = "si"))]
    let registry = registry.without_language("si-source");
    #[cfg(feature = "c")]
    let registry = passes::c::register(registry);
    #[cfg(not(feature = "c"))]
    let registry = registry.without_language("c-source");
    let registry = passes::tac::register(registry);
    let registry = passes::opt::register(registry);
    let registry = passes::x86::register(registry);
    passes::toolchain::register(registry)
}

fn with_pipelines(mut registry: Registry) -> Registry {
    macro_rules! embed {
        ($name:literal) => {
            registry = registry.with_pipeline($name, include_str!(concat!("../pipelines/", $name)))
        };
    }
    embed!("default.ron");
    embed!("direct.ron");
    embed!("quick.ron");
    embed!("naive.ron");
    embed!("optimise.ron");
    embed!("simplify.ron");
    #[cfg(feature = "si")]
    embed!("si.ron");
    #[cfg(feature = "c")]
    embed!("c.ron");
    embed!("x86-naive.ron");
    embed!("x86.ron");
    embed!("x86-code.ron");
    embed!("link.ron");
    embed!("encode.ron");
    registry
}

//! Puts the built-in passes, the built-in pipelines and the command line together.

use crate::allocator::Allocator;
use crate::framework::{Registry, address_limit};
use crate::{passes, pipelines};

/// It is set here, and not in `main`, so that a compiler built on this crate has it too.
#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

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
    let registry = empty();
    #[cfg(feature = "si")]
    let registry = sic_si_fuzz::register(passes::si::register(registry));
    #[cfg(feature = "c")]
    let registry = passes::c::register(registry);
    with_pipelines(with_back_end(registry).built_in())
}

/// The same without Si and C, for a compiler that has only its own
/// [front end](crate::framework::FrontEnd): the optimiser, the back end and the pipelines.
pub fn back_end() -> Registry {
    with_pipelines(with_back_end(empty()).built_in())
}

fn empty() -> Registry {
    // mimalloc has had no request yet. At its first, it would set aside 1 GiB of addresses.
    if address_limit().is_some() {
        mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, 64 << 10);
    }
    // A pipeline that `sic explain` wrote out has a `When` for each, and serves a plugin too.
    Registry::default().without_language("si-source").without_language("c-source")
}

fn with_back_end(registry: Registry) -> Registry {
    let registry = passes::tac::register(registry);
    let registry = passes::opt::register(registry);
    let registry = passes::x86::register(registry);
    passes::toolchain::register(registry)
}

fn with_pipelines(registry: Registry) -> Registry {
    pipelines::ALL
        .iter()
        .fold(registry, |registry, (name, text)| registry.with_pipeline(name, text))
}

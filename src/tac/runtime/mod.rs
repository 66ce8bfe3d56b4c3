//! A model of the runtime and of memory, for the interpreters of `tac` and x86.
//!
//! It gives each function of `runtime/` its meaning, with no assembler and on any host.

mod attributes;
mod bits;
mod errors;
mod extended;
mod heap;
mod input;
pub mod library;
mod lifetimes;
mod memory;
mod pointers;
mod runs;
mod services;

pub use attributes::extern_attributes;
pub use bits::{Bits, Class};
pub use errors::{ERRORS, RuntimeError};
pub use extended::Extended;
pub use heap::Kind;
pub use input::read_int;
pub use memory::{Memory, traced};
pub use runs::Run;
pub use services::{Role, SERVICES, Service};

use crate::{Attribute, Bindings, Globals, TailCallBuffer, is_part_of_section};
use sic_core::framework::{Ending, Symbol};
use sic_core::symbol;

/// The function that the runtime calls to run a program.
pub const ENTRY: &str = "si_main";

/// What the name of a function holds if it had none in the source.
pub const CLOSURE_MARK: &str = "$closure";

/// The sections, besides the usual two, from which the C library runs code before or after `main`.
const OTHER_START_UP_SECTIONS: [&str; 5] = [".preinit_array", ".ctors", ".dtors", ".init", ".fini"];

/// The position, among the program's `functions`, of the one at which it starts.
pub fn entry(
    globals: &Globals,
    functions: impl Iterator<Item = Symbol> + Clone,
) -> Result<usize, Ending> {
    require_no_linker(globals)?;
    let names = if globals.on_c_library { &["main", ENTRY][..] } else { &[ENTRY] };
    let position = |name: &&str| functions.clone().position(|symbol| symbol.as_str() == *name);
    names.iter().find_map(position).ok_or_else(|| foreign(names[0]))
}

/// Refuses a program that has a symbol whose meaning only a real linker knows.
fn require_no_linker(globals: &Globals) -> Result<(), Ending> {
    let bindings = Bindings::of(globals);
    for symbol in globals.outside_symbols().filter(|&it| bindings.get(it).is_imported) {
        let what = if bindings.get(symbol).is_weak {
            format!("the weak symbol `{symbol}`, which a library may or may not define")
        } else if is_section_bound(symbol.as_str()) {
            format!("`{symbol}`, the bound of a section")
        } else {
            continue;
        };
        return Err(Ending::Unsupported(what));
    }
    for given in &globals.attributes {
        if let Attribute::Section { name } = given.attribute
            && OTHER_START_UP_SECTIONS.iter().any(|it| is_part_of_section(name.as_str(), it))
        {
            return Err(Ending::Unsupported(format!("the section `{name}`")));
        }
    }
    Ok(())
}

/// Whether the linker defines `symbol` as the start or the end of a section.
pub fn is_section_bound(symbol: &str) -> bool {
    symbol.starts_with("__start_") || symbol.starts_with("__stop_")
}

/// The offset of the elements in an array or a string, which starts with its length in 32 bits.
pub const HEADER_BYTES: u64 = 8;

/// The function of the runtime with this symbol.
pub fn service(symbol: &str) -> Option<&'static Service> {
    SERVICES.iter().find(|service| service.symbol == symbol)
}

/// The symbols of the runtime that compiled code may use: its services, and what only a back end
/// calls.
pub fn symbols<'a>() -> impl Iterator<Item = &'a str> {
    SERVICES.iter().map(|service| service.symbol).chain([TailCallBuffer::ROUTINE])
}

/// Whether `symbol` is one of the runtime's [`symbols`].
pub fn defines(symbol: &str) -> bool {
    symbols().any(|known| known == symbol)
}

/// Whether an executable's function of this name may have callers that are not in its sources: the
/// start-up code, the C library, or code that a later pass adds.
pub fn may_be_called_unseen(symbol: &str, target: sic_core::framework::Target) -> bool {
    // The entry points, and the functions of the C library that a program may replace.
    const KNOWN: &str = "main wmain WinMain wWinMain matherr malloc calloc realloc reallocarray \
        free cfree aligned_alloc memalign posix_memalign valloc pvalloc malloc_usable_size";
    // A name with an underscore belongs to the implementation.
    symbol == ENTRY
        || symbol.starts_with('_')
        || KNOWN.split(' ').any(|known| known == symbol)
        || defines(symbol)
        || library::has_function(symbol, target)
}

/// The function for new memory that is `scanned` for references, or for memory that holds none.
pub fn allocator(scanned: bool) -> Symbol {
    if scanned { symbol!("sic_alloc") } else { symbol!("sic_alloc_plain") }
}

/// Whether `symbol` is an [`allocator`].
pub fn allocates(symbol: Symbol) -> bool {
    service(symbol.as_str()).is_some_and(|it| it.attributes.contains(&Attribute::Allocator))
}

/// The function that reports a runtime error, given its message, and ends the program.
pub fn error_handler() -> Symbol {
    symbol!("sic_fail")
}

/// The ending of a program that calls `symbol`, which neither it nor the runtime defines.
pub fn foreign(symbol: impl std::fmt::Display) -> Ending {
    Ending::Unsupported(format!("the function `{symbol}`, which is defined outside the program"))
}

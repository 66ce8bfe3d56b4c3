//! A model of the part of the C library that small programs use.
//!
//! Each file has a table of functions. They check their arguments as the interpreter checks the
//! program: `strcpy` past the end of an array is reported, at the call.

mod access;
mod allocation;
mod characters;
mod format;
mod libgcc;
mod mathematics;
mod process;
mod streams;
mod strings;
mod windows;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
pub use streams::datum;

use super::{Bits, Memory, foreign};
use crate::Ty;
use sic_core::framework::{Ending, Host, Os, Target};

/// The functions that the standard allows only to read memory.
pub(super) const READ_ONLY: [&str; 10] = [
    "memchr", "memcmp", "strchr", "strcmp", "strcspn", "strlen", "strncmp", "strrchr", "strspn",
    "strstr",
];

/// An interpreter whose program is calling the library.
pub trait Caller<'h> {
    /// Takes the next argument, which the library expects to be of type `ty`. It is
    /// [wrapped](Ty::wrap).
    fn argument(&mut self, ty: Ty) -> Result<i64, Ending>;

    /// Takes the next argument, an 80-bit float, and gives the address at which it lies.
    fn extended_argument(&mut self) -> Result<u64, Ending>;

    /// Reads 1, 2, 4 or 8 bytes from anywhere, the stack included.
    fn load(&mut self, address: u64, size: usize) -> Result<Bits, Ending>;

    /// Writes the low 1, 2, 4 or 8 bytes of `bits` anywhere.
    fn store(&mut self, address: u64, size: usize, bits: Bits) -> Result<(), Ending>;

    /// Gives a result of two words, the lower first. It follows the taking of every argument.
    fn give_words(&mut self, words: [u64; 2]) -> Result<(), Ending>;

    /// Where the library allocates.
    fn memory(&mut self) -> &mut Memory;

    /// Where the library reads and prints.
    fn host(&mut self) -> &mut Host<'h>;
}

/// Runs the function `symbol`, and gives its result if it has one.
///
/// A `va_list` and a `long` are those of the [host's system](Host::system).
pub fn call(symbol: &str, caller: &mut dyn Caller) -> Result<Option<(Ty, i64)>, Ending> {
    if let Some(result) = mathematics::call(symbol, caller) {
        return result.map(Some);
    }
    let &(_, result, run) =
        function(symbol, caller.host().target).ok_or_else(|| foreign(symbol))?;
    let value = run(caller)?;
    Ok(result.map(|ty| (ty, ty.wrap(value))))
}

/// Whether [`call`] can run the function `symbol`.
pub fn has_function(symbol: &str, target: Target) -> bool {
    mathematics::has(symbol) || function(symbol, target).is_some()
}

fn function(symbol: &str, target: Target) -> Option<&'static Function> {
    match target.os {
        Os::Linux => FUNCTIONS.get(symbol),
        Os::Windows => windows::function(symbol),
    }
}

/// Whether the outside datum `symbol` is one of the library's.
pub fn has_datum(symbol: &str) -> bool {
    datum(symbol).is_some()
}

type Outcome<T = i64> = Result<T, Ending>;

/// A function's name, the type of its result, and its work.
type Function = (&'static str, Option<Ty>, fn(&mut dyn Caller) -> Outcome);

const VOID: Option<Ty> = None;
const INT: Option<Ty> = Some(Ty::I32);
/// A `long`, a `size_t` or a pointer.
const WORD: Option<Ty> = Some(Ty::I64);

static FUNCTIONS: LazyLock<FxHashMap<&str, Function>> = LazyLock::new(|| {
    let tables = [
        allocation::FUNCTIONS,
        characters::FUNCTIONS,
        libgcc::FUNCTIONS,
        mathematics::FUNCTIONS,
        process::FUNCTIONS,
        streams::FUNCTIONS,
        strings::FUNCTIONS,
    ];
    tables.concat().into_iter().map(|function| (function.0, function)).collect()
});

/// The `argc`, `argv` and `envp` of a program that is run with no arguments.
pub fn main_arguments(memory: &mut Memory) -> Result<[i64; 3], Ending> {
    let (name, argv) = (memory.allocate(1)?, memory.allocate(16)?);
    memory.store(argv, 8, name)?;
    Ok([1, argv as i64, argv as i64 + 8])
}

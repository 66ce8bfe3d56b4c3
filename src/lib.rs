//! sic is a nanopass compiler framework: many small typed passes, chained by pipeline files.
//!
//! This crate gathers the others under one name. Its features choose which are compiled: without
//! the default ones, `compiler` gives the back end and the command line, `si`, `c` and `course` add
//! to that, and `lang-si`, `lang-x86` and their kin give one family of languages alone.

#[cfg(feature = "compiler")]
mod allocator;
#[cfg(feature = "compiler")]
mod compiler;
#[cfg(feature = "compiler")]
mod pipelines;
#[cfg(feature = "course")]
mod sources;
#[cfg(feature = "compiler")]
pub mod testing;

#[cfg(feature = "compiler")]
pub use compiler::{back_end, main, registry};
/// A program with this `main` can stand wherever a script can, as in `--replace`:
///
/// ```no_run
/// # use sic::passes::x86::AlignFrames as MyPass;
/// fn main() -> std::process::ExitCode {
///     sic::serve::<MyPass>()
/// }
/// ```
///
pub use sic_core::framework::serve;
#[doc(hidden)]
pub use sic_core::{__pass, __syntax};
pub use sic_core::{
    analysis, framework, function_language, languages, name_type, pass, require, schemars, serde,
    settings, source_language, symbol, syntax,
};
#[cfg(feature = "compiler")]
pub use sic_tools::check;

/// Tests passes on random programs, and shrinks those that fail. See [`Fuzzer`](fuzz::Fuzzer).
#[cfg(feature = "compiler")]
pub mod fuzz {
    pub use sic_fuzz::{
        Conditions, Counterexample, File, Fuzzer, Outcome, Random, Report, shrink_file,
    };
    #[cfg(feature = "si")]
    pub use sic_si_fuzz::{generate, generate_full, shrink};
}

/// The built-in languages: their data, printers, verifiers and interpreters.
pub mod lang {
    #[cfg(feature = "lang-c")]
    pub use sic_c as c;
    #[cfg(feature = "lang-object")]
    pub use sic_object as toolchain;
    #[cfg(feature = "lang-si")]
    pub use sic_si as si;
    #[cfg(feature = "lang-tac")]
    pub use sic_tac::{self as tac, runtime};
    #[cfg(feature = "lang-x86")]
    pub use sic_x86 as x86;
}

/// The built-in passes: one file each, named after the pass.
#[cfg(feature = "compiler")]
pub mod passes {
    #[cfg(feature = "c")]
    pub use sic_passes_c as c;
    pub use sic_passes_opt as opt;
    #[cfg(feature = "si")]
    pub use sic_passes_si as si;
    pub use sic_passes_tac as tac;
    pub use sic_passes_toolchain as toolchain;
    pub use sic_passes_x86 as x86;
}

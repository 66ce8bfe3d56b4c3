//! The built-in languages: their data, printers, verifiers and interpreters.

pub mod c;
pub mod runtime;
pub mod si;
pub mod tac;
pub mod toolchain;
pub mod x86;

mod fixed_tokens;

use fixed_tokens::fixed_tokens;

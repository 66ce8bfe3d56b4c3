//! What the spelling of a literal means. Each function's error says what is wrong with it.

mod number;
mod quoted;

pub use number::{Number, number};
pub use quoted::{Remarks, character, remarks, string};

use sic_core::framework::Target;

/// The system on which the most literals are valid. The parser holds them to the real one.
pub const WIDEST: Target = Target::X86_64_LINUX;

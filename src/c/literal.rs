//! What the spelling of a literal means. Each function's error says what is wrong with it.

mod number;
mod quoted;

pub use number::{Number, number};
pub use quoted::{character, string};

use sic_core::framework::System;

/// The system on which the most literals are valid. The parser holds them to the real one.
pub const WIDEST: System = System::Linux;

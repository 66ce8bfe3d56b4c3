//! Whether the definition of an `inline` function is the one that other files call.
//!
//! If it is not, it serves only the calls in its own file, and the function's address is that of the
//! external definition in another file.

use super::declarations::Declaration;
use crate::lang::c::jumping::Storage;

/// What the declarations of a function have said so far.
#[derive(Clone, Copy, Default)]
pub struct InlineRule {
    /// Whether `gnu_inline` chooses gcc's older rule.
    is_gnu: bool,
    /// By C99's rule it is external unless every declaration outside a block says just `inline`.
    is_external_in_c99: bool,
    /// By gcc's it is unless the definition says `inline`, and each `inline` is `extern inline`.
    is_external_in_gnu: bool,
}

impl InlineRule {
    pub fn declare(&mut self, declaration: &Declaration, is_in_block: bool) {
        let &Declaration { storage, inline, described, .. } = declaration;
        self.is_gnu |= inline && described.attributes.gnu_inline;
        self.is_external_in_c99 |= !is_in_block && (!inline || storage.is_some());
        self.is_external_in_gnu |= inline && storage != Some(Storage::Extern);
    }

    pub fn define(&mut self, inline: bool) {
        self.is_external_in_gnu |= !inline;
    }

    pub fn is_external(self) -> bool {
        if self.is_gnu { self.is_external_in_gnu } else { self.is_external_in_c99 }
    }
}

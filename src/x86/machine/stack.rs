//! The stack. It holds only as many words as are in use, so a short run starts at once.

use super::value::Value;
use crate::PAGE_BYTES;

/// The address just above the stack. It is above 4 GiB, so that an address cut to 32 bits is
/// invalid.
pub const STACK_TOP: u64 = 0x8_0000_0000;

/// How far below [`STACK_TOP`] an address still counts as a stack address, so that an access there
/// is reported as a stack overflow.
const REACH: u64 = 1 << 32;

pub(super) struct Stack {
    /// From the highest address down.
    words: Vec<Value>,
    most_words: usize,
    /// What a word holds before it is written.
    blank: Value,
}

impl Stack {
    pub const BOTTOM: u64 = STACK_TOP - REACH;

    pub fn new(most_words: usize, blank: Value) -> Stack {
        Stack { words: Vec::with_capacity(64), most_words, blank }
    }

    #[inline(always)]
    pub fn spans(address: u64) -> bool {
        (Stack::BOTTOM..STACK_TOP).contains(&address)
    }

    /// The aligned word that holds an address which the stack spans, unless it overflows.
    #[inline(always)]
    pub fn word(&mut self, address: u64) -> Option<&mut Value> {
        let index = ((STACK_TOP - 1 - address) / 8) as usize;
        if index >= self.words.len() && index < self.most_words {
            self.words.resize(index + 1, self.blank);
        }
        self.words.get_mut(index)
    }

    /// What that word holds. The stack does not grow to it.
    pub fn peek(&self, address: u64) -> Value {
        *self.words.get(((STACK_TOP - 1 - address) / 8) as usize).unwrap_or(&self.blank)
    }

    /// Whether an address lies more than a page below all that is in use.
    #[inline(always)]
    pub fn is_past_guard(&self, address: u64) -> bool {
        (STACK_TOP - 1 - address) / 8 >= self.words.len() as u64 + u64::from(PAGE_BYTES / 8)
    }

    /// Forgets the words below `rsp`, so that no later frame finds their values.
    #[inline(always)]
    pub fn release_below(&mut self, rsp: u64) {
        self.words.truncate(STACK_TOP.saturating_sub(rsp).div_ceil(8) as usize);
    }
}

//! `malloc` and its family. None gives null for want of memory: the run ends instead.

use super::{Caller, Function, Outcome, VOID, WORD};
use crate::runtime::Kind;

/// What suits every type.
const ALIGN: u64 = 16;

pub(super) const FUNCTIONS: &[Function] = &[
    ("malloc", WORD, |caller| {
        let [size] = caller.words()?;
        allocate(caller, size, ALIGN)
    }),
    ("aligned_alloc", WORD, |caller| {
        let [align, size] = caller.words()?;
        allocate(caller, size, align.clamp(ALIGN, 1 << 16))
    }),
    ("calloc", WORD, |caller| {
        let [count, size] = caller.words()?;
        let heap = &mut caller.memory().heap;
        Ok(heap.allocate(Kind::Allocated, count.saturating_mul(size), ALIGN)?.address as i64)
    }),
    ("realloc", WORD, reallocate),
    ("free", VOID, |caller| {
        let [address] = caller.words()?;
        if address != 0 {
            caller.memory().free(address)?;
        }
        Ok(0)
    }),
    ("strdup", WORD, |caller| {
        let text = caller.text_argument()?;
        let address = allocate(caller, text.len() as u64 + 1, ALIGN)?;
        caller.put_text(address as u64, &text).map(|()| address)
    }),
];

fn allocate(caller: &mut dyn Caller, size: u64, align: u64) -> Outcome {
    Ok(caller.memory().allocate_blank(Kind::Allocated, size, align)? as i64)
}

/// It always moves the object, so that a use of the old address is found.
fn reallocate(caller: &mut dyn Caller) -> Outcome {
    let [old, size] = caller.words()?;
    if old == 0 {
        return allocate(caller, size, ALIGN);
    }
    let kept = caller.memory().allocated_size(old)?.min(size);
    let new = if size == 0 { 0 } else { allocate(caller, size, ALIGN)? };
    caller.copy(new as u64, old, kept)?;
    caller.memory().free(old)?;
    Ok(new)
}

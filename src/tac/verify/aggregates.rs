//! The rules of stack objects, and of aggregates that are passed by value.

use rustc_hash::FxHashSet;

use crate::{Function, MemoryType, Object, Passing, Shape, Ty, Var};
use sic_core::framework::{Verdict, Violation};
use sic_core::require;

/// The most bytes in a function's objects, or in a shape. Code reaches them by 32-bit offsets.
const MAX_BYTES: u64 = 1 << 27;

/// Inlining adds to the numbers of timelines, which must not overflow.
const MAX_TIMELINES: u32 = 1 << 30;

/// Checks what a function keeps in its frame, and returns the names of its objects.
pub(super) fn frame(function: &Function) -> Result<FxHashSet<Var>, Violation> {
    let params: Vec<Ty> = function.params.iter().map(|param| param.ty).collect();
    passing(&function.passing, &params)?;
    require!(
        function.passing.fixed.is_none_or(|fixed| fixed == params.len()),
        "the fixed arguments of a function are its parameters"
    );
    require!(
        function.passing.result.is_none() || function.result == Some(Ty::I64),
        "a function gives an aggregate by its address, an i64"
    );

    let bytes: u64 = function.objects.iter().map(|object| u64::from(object.bytes)).sum();
    require!(bytes <= MAX_BYTES, "the objects take more than {MAX_BYTES} bytes");
    let mut seen = function.vars.table(false);
    for &Object { name, align, lifetime, .. } in &function.objects {
        require!(
            seen.get(name).is_some(),
            "`{name}` is not from the function's supply of variables"
        );
        require!(!std::mem::replace(&mut seen[name], true), "two objects are named `{name}`");
        alignment(align)?;
        require!(
            lifetime.is_none_or(|it| it.first <= it.last && it.timeline < MAX_TIMELINES),
            "the lifetime of `{name}` is out of range"
        );
    }
    Ok(function.objects.iter().map(|object| object.name).collect())
}

/// Checks how parameters or arguments of these types are passed.
pub(super) fn passing(passing: &Passing, types: &[Ty]) -> Verdict {
    require!(passing.fixed.unwrap_or(0) <= types.len(), "a fixed argument is missing");
    for (position, _) in passing.shapes.iter().enumerate().filter(|(_, shape)| shape.is_some()) {
        require!(
            types.get(position) == Some(&Ty::I64),
            "an aggregate is passed by its address, an i64"
        );
    }
    passing.shapes.iter().chain([&passing.result]).flatten().try_for_each(shape)
}

impl Shape {
    /// Checks that its scalars lie inside it, and that the stack can hold it.
    pub fn verify(&self) -> Verdict {
        shape(self)
    }
}

pub(super) fn shape(Shape { bytes, align, cells, extended }: &Shape) -> Verdict {
    require!(!extended || *bytes >= 10, "the f80 lies outside its shape");
    require!(u64::from(*bytes) <= MAX_BYTES, "a shape takes more than {MAX_BYTES} bytes");
    for &(offset, cell) in cells {
        require!(cell != MemoryType::V128, "a shape cannot hold a vector");
        require!(
            offset as usize + cell.bytes() <= *bytes as usize,
            "the {cell} at {offset} lies outside its shape"
        );
    }
    alignment(*align)
}

fn alignment(align: u32) -> Verdict {
    require!(align.is_power_of_two() && align <= 16, "the stack cannot align to {align} bytes");
    Ok(())
}

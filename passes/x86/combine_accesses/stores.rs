//! Merges the stores that write constants, or the bytes of one value, to neighbouring places.
//!
//! Stores are gathered while they have one base and do not overlap, and nothing else touches memory.
//! Their order is then of no consequence, so they can all wait until the last of them.

use rustc_hash::FxHashMap;

use super::addresses::{Addresses, Base};
use super::wide_type;
use crate::framework::Context;
use crate::lang::tac::{Alias, BinaryOp, Builder, Expr, Inst, InstKind, Operand, Ty, UnaryOp, Var};

/// The most stores that wait at once.
const MAX_WAITING: usize = 32;

/// A value without its lowest `skipped` bytes.
#[derive(Clone, Copy)]
struct Slice {
    value: Operand,
    ty: Ty,
    skipped: i64,
}

struct Store {
    /// Its position among the instructions.
    position: usize,
    address: Operand,
    base: Base,
    offset: i64,
    bytes: i64,
    slice: Slice,
}

pub fn is_narrow(inst: &Inst) -> bool {
    matches!(inst.kind, InstKind::Store { cell, alias, .. }
        if cell.ty() == Ty::I32 && alias != Alias::Volatile {})
}

pub fn merge(
    stretch: Vec<Inst>,
    addresses: &Addresses,
    mut out: Builder,
    cx: &Context,
) -> Vec<Inst> {
    let mut definitions = FxHashMap::default();
    let mut groups: Vec<Vec<Store>> = vec![Vec::new()];
    for (position, inst) in stretch.iter().enumerate() {
        let waiting = groups.last_mut().expect("there is always one");
        match inst.kind {
            InstKind::Assign { dest, value, .. } => _ = definitions.insert(dest, value),
            InstKind::Store { cell, address, value, .. }
                if is_narrow(inst)
                    && let Some((base, offset)) = addresses.of(address) =>
            {
                let bytes = cell.bytes() as i64;
                let slice = slice_of(value, bytes, &definitions);
                let store = Store { position, address, base, offset, bytes, slice };
                let is_apart = |it: &Store| {
                    it.base == base
                        && (it.offset + it.bytes <= offset || offset + bytes <= it.offset)
                };
                if waiting.len() < MAX_WAITING && waiting.iter().all(is_apart) {
                    waiting.push(store);
                } else {
                    groups.push(vec![store]);
                }
            }
            _ if waiting.is_empty() => {}
            _ => groups.push(Vec::new()),
        }
    }

    // What replaces the store at each position.
    let mut replacements = FxHashMap::default();
    for mut group in groups {
        group.sort_by_key(|store| store.offset);
        let mut rest = &group[..];
        while !rest.is_empty() {
            out.pos = stretch[rest[0].position].pos;
            let mut counts = (2..=rest.len().min(8)).rev();
            let count = counts.find(|&count| store_at_once(&rest[..count], &mut out).is_some());
            let merged;
            (merged, rest) = rest.split_at(count.unwrap_or(1));
            if count.is_some() {
                replacements.extend(merged.iter().map(|store| (store.position, Vec::new())));
                let last = merged.iter().map(|store| store.position).max().expect("there are two");
                replacements.insert(last, std::mem::take(&mut out.insts));
                cx.count("stores merged", merged.len());
            }
        }
    }
    for (position, inst) in stretch.into_iter().enumerate() {
        match replacements.remove(&position) {
            Some(insts) => out.insts.extend(insts),
            None => out.insts.push(inst),
        }
    }
    out.insts
}

/// Looks through the shifts and conversions that gave the lowest `bytes` of `value`.
fn slice_of(value: Operand, bytes: i64, definitions: &FxHashMap<Var, Expr>) -> Slice {
    let mut slice = Slice { value, ty: Ty::I32, skipped: 0 };
    // A byte is seldom more than a shift, two conversions and a mask away from its value.
    for _ in 0..4 {
        let Some(&definition) = slice.value.var().and_then(|var| definitions.get(&var)) else {
            break;
        };
        let needed_bits = 8 * (slice.skipped + bytes);
        slice = match definition {
            Expr::Unary { op: UnaryOp::Truncate, operand } => {
                Slice { value: operand, ty: Ty::I64, ..slice }
            }
            Expr::Unary { op: UnaryOp::SignExtend8, operand } if needed_bits == 8 => {
                Slice { value: operand, ..slice }
            }
            Expr::Binary { op: BinaryOp::And, left, right: Operand::Const(mask) }
                if i64::from(mask.trailing_ones()) >= needed_bits =>
            {
                Slice { value: left, ..slice }
            }
            Expr::Binary {
                op: BinaryOp::Shr | BinaryOp::Sar,
                left,
                right: Operand::Const(count),
            } if count % 8 == 0
                && (0..=i64::from(slice.ty.bits()) - needed_bits).contains(&count) =>
            {
                Slice { value: left, skipped: slice.skipped + count / 8, ..slice }
            }
            _ => break,
        };
    }
    slice
}

/// Emits one store that does the work of these, which are in the order of their offsets, if one can.
fn store_at_once(stores: &[Store], out: &mut Builder) -> Option<()> {
    let first = &stores[0];
    let bytes: i64 = stores.iter().map(|store| store.bytes).sum();
    let cell = wide_type(bytes as usize)?;
    if stores.windows(2).any(|pair| pair[0].offset + pair[0].bytes != pair[1].offset) {
        return None;
    }
    let value = match joined_constant(stores) {
        // A constant of more than 32 bits takes an instruction of its own.
        Some(bits) if stores.len() == 2 && bytes == 8 && i32::try_from(bits).is_err() => {
            return None;
        }
        Some(bits) => Operand::Const(cell.ty().wrap(bits)),
        None => joined_value(stores, bytes, cell.ty(), out)?,
    };
    out.store(cell, first.address, value, Alias::Any {});
    Some(())
}

fn joined_constant(stores: &[Store]) -> Option<i64> {
    stores.iter().rev().try_fold(0, |high: i64, store| {
        let bits = store.slice.value.constant()? >> (8 * store.slice.skipped);
        Some(high << (8 * store.bytes) | bits & ((1 << (8 * store.bytes)) - 1))
    })
}

/// Computes the `bytes` that the stores write, if they are a part of one value in either order.
fn joined_value(stores: &[Store], bytes: i64, wide: Ty, out: &mut Builder) -> Option<Operand> {
    let Store { offset, slice: Slice { mut value, ty, skipped }, .. } = stores[0];
    let goes_by = |step: i64| {
        let fits = |it: &Store| it.slice.skipped == skipped + step * (it.offset - offset);
        stores.iter().all(|it| it.slice.value == value && it.slice.ty == ty && fits(it))
    };
    // Two bytes in the other order take as many instructions either way.
    let is_swapped = bytes >= 4 && stores.len() as i64 == bytes && goes_by(-1);
    if !is_swapped && !goes_by(1) {
        return None;
    }
    let lowest = if is_swapped { skipped + 1 - bytes } else { skipped };
    if lowest > 0 {
        value = out.binary(BinaryOp::Shr, ty, value, Operand::Const(8 * lowest));
    }
    if ty != wide {
        value = out.unary(UnaryOp::Truncate, wide, value);
    }
    Some(if is_swapped { out.unary(UnaryOp::SwapBytes, wide, value) } else { value })
}

//! Load combining and store merging: makes one wide access of narrow ones to neighbouring bytes.
//!
//!     a = load u8 [p]
//!     b = load u8 [p + 1]
//!     x = a | b << 8           =>     x = load u16 [p]
//!     store u8 [q], x                 store u16 [q], x
//!     store u8 [q + 1], x >> 8
//!
//! Portable code reads and writes the numbers of a file or a protocol byte by byte, so that it
//! depends neither on the processor's byte order nor on alignment. x86 puts the lowest byte first and
//! needs no alignment, which is why this pass belongs to the back end. Bytes in the other order take
//! a `bswap` too. The narrow loads stay, and `select-instructions` leaves out those that nothing reads.
//!
//! This is not SSA form, so each block is cut into *stretches*, within which a variable has only one
//! value. See Davidson and Jinturkar, "Memory Access Coalescing", 1994.

mod addresses;
mod loads;
mod stores;

use std::mem::take;

use addresses::Addresses;

use crate::framework::Context;
use crate::lang::tac::{Bare, BinaryOp, Builder, Expr, Inst, InstKind, MemoryType, Operand};

#[sic::pass(by_functions, known_as("load combining", "store merging", "memory access coalescing"))]
pub fn combine_accesses(Bare(mut function): Bare, cx: &Context) -> Bare {
    // The number of the last stretch in which each variable occurs.
    let (mut last_seen, mut number) = (function.vars.table(0), 0);
    for block in &mut function.blocks {
        let has_loads = block.insts.iter().any(shifts_bytes_left);
        let has_stores = block.insts.iter().filter(|it| stores::is_narrow(it)).nth(1).is_some();
        if !has_loads && !has_stores {
            continue;
        }
        let mut stretches = vec![Vec::new()];
        number += 1;
        for inst in take(&mut block.insts) {
            let mut vars = Vec::new();
            inst.operands(|operand| vars.extend(operand.var()));
            let dest = inst.result().map(|(dest, _)| dest);
            if dest.is_some_and(|dest| last_seen[dest] == number || vars.contains(&dest)) {
                // An instruction that changes a variable is a stretch by itself.
                stretches.extend([vec![inst], Vec::new()]);
                number += 1;
            } else {
                vars.into_iter().chain(dest).for_each(|var| last_seen[var] = number);
                stretches.last_mut().expect("there is always one").push(inst);
            }
        }
        for mut stretch in stretches {
            if stretch.len() > 1 {
                let addresses = Addresses::new(&stretch);
                if has_loads {
                    stretch =
                        loads::combine(stretch, &addresses, Builder::new(&mut function.vars), cx);
                }
                if has_stores {
                    stretch =
                        stores::merge(stretch, &addresses, Builder::new(&mut function.vars), cx);
                }
            }
            block.insts.append(&mut stretch);
        }
    }
    Bare(function)
}

fn shifts_bytes_left(inst: &Inst) -> bool {
    matches!(inst.kind, InstKind::Assign {
        value: Expr::Binary { op: BinaryOp::Shl, right: Operand::Const(count), .. }, ..
    } if count % 8 == 0)
}

/// The memory type that has so many bytes, if it is wider than one.
fn wide_type(bytes: usize) -> Option<MemoryType> {
    [MemoryType::U16, MemoryType::I32, MemoryType::I64].into_iter().find(|it| it.bytes() == bytes)
}

//! Gives each virtual register a stack slot: a place in its function's frame.
//!
//!     mov a, edi             mov local[0], edi
//!     mov b, a        =>     mov local[4], local[0]
//!     add b, 1               add local[4], 1
//!
//! Without a register allocator before this pass, every variable gets a slot. With one, only those
//! that it spilled do. A slot is as large as the widest use of its variable, and is aligned to that
//! size. An instruction may end up with two operands in memory, which `patch-instructions` mends.
//!
//! In a small function each variable has a slot of its own, which is easiest to read. In a larger
//! one, variables whose live ranges do not overlap share a slot, or a long `switch` would need
//! kilobytes. See Siek, Essentials of Compilation, chapter 2, where the pass is called
//! `assign_homes`.

mod reuse;

use crate::framework::Context;
use crate::lang::x86::{Area, Lowered, Operand, Place, Size, Slot, Slotted};

/// The most variables in a function that shares no slots.
const FEW_VARIABLES: usize = 16;

#[sic::pass(
    by_functions,
    known_as("stack slot allocation", "stack slot colouring", "assign homes")
)]
pub fn assign_slots(Lowered(mut function): Lowered, cx: &Context) -> Slotted {
    let mut sizes = function.vars.table(Size::Byte);
    let (mut variables, mut is_seen) = (Vec::new(), function.vars.table(false));
    for inst in function.insts() {
        inst.kind.operands(|operand, role, size| {
            let is_address = matches!(operand, Operand::Mem(_));
            let size = if is_address { role.address_size(size) } else { size };
            operand.visit_places(|place| {
                if let Place::Var(var) = place {
                    sizes[var] = sizes[var].max(size);
                    if !is_seen[var] {
                        is_seen[var] = true;
                        variables.push(var);
                    }
                }
            });
        });
    }

    let owners = (variables.len() > FEW_VARIABLES)
        .then(|| reuse::earlier_owners(&function, &variables, &sizes));
    let mut offsets = function.vars.table(None);
    let (mut used, mut count, mut has_vectors) = (function.frame.locals, 0, false);
    for inst in function.insts_mut() {
        inst.kind.map_places(|place| {
            let Place::Var(var) = place else { return place };
            let owner = owners.as_ref().and_then(|owners| owners[var]).unwrap_or(var);
            let offset = *offsets[owner].get_or_insert_with(|| {
                let offset = used.next_multiple_of(sizes[var].bytes());
                used = offset + sizes[var].bytes();
                count += 1;
                has_vectors |= sizes[var] == Size::Oword;
                offset
            });
            Place::Slot(Slot { area: Area::Local, offset, var: Some(var) })
        });
    }
    // Rounding up to whole words keeps the slots aligned, wherever the area ends up in the
    // frame.
    function.frame.locals = used.next_multiple_of(8);
    function.frame.aligns_locals |= has_vectors;
    cx.count("slots", count);
    Slotted(function)
}

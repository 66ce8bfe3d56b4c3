//! Gives each virtual register a slot of its own in the frame.
//!
//! Without a register allocator before it, that is every value; with one, only those that it
//! spilled. A slot is as large as the widest use of its variable, and aligned to that size.

use crate::framework::{Context, FunctionPass};
use crate::lang::x86::{Area, Lowered, Operand, Place, Size, Slot, Slotted};

#[sic::pass]
pub struct AssignSlots;

impl FunctionPass for AssignSlots {
    const NAME: &str = "assign-slots";
    type Input = Lowered;
    type Output = Slotted;

    fn run(&self, Lowered(mut function): Lowered, cx: &Context) -> Slotted {
        let mut sizes = function.vars.table(Size::Byte);
        for inst in function.insts() {
            inst.kind.operands(|operand, role, size| {
                let is_address = matches!(operand, Operand::Mem(_));
                let size = if is_address { role.address_size(size) } else { size };
                for place in operand.places() {
                    if let Place::Var(var) = place {
                        sizes[var] = sizes[var].max(size);
                    }
                }
            });
        }

        let mut offsets = function.vars.table(None);
        let (mut used, mut count, mut has_vectors) = (function.frame.locals, 0, false);
        for inst in function.insts_mut() {
            inst.kind.map_places(|place| {
                let Place::Var(var) = place else { return place };
                let offset = *offsets[var].get_or_insert_with(|| {
                    let offset = used.next_multiple_of(sizes[var].bytes());
                    used = offset + sizes[var].bytes();
                    count += 1;
                    has_vectors |= sizes[var] == Size::Oword;
                    offset
                });
                Place::Slot(Slot { area: Area::Local, offset, var: Some(var) })
            });
        }
        // A whole number of words keeps the slots aligned, wherever the area comes to lie.
        function.frame.locals = used.next_multiple_of(8);
        function.frame.aligns_locals |= has_vectors;
        cx.count("slots", count);
        Slotted(function)
    }
}

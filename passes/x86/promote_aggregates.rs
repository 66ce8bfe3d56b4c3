//! Keeps a small aggregate in virtual registers on its way into or out of a call.
//!
//!     lea p, [local+16]
//!     mov [p], a                  mov x, a
//!     mov [p+8], b                mov y, b
//!     mov rdi, [p]          =>    mov rdi, x
//!     mov rsi, [p+8]              mov rsi, y
//!     call f                      call f
//!
//! Until `lower-calls`, an aggregate is passed by its address, and so lies in the frame. That pass
//! leaves plain loads and stores, and this one is scalar replacement of aggregates (SROA) for them.
//!
//! The frame lists the objects that may be replaced, each with the only variable that points to it.
//! If that variable is used just to reach the object's two words, each word becomes a variable,
//! and the frame shrinks. `unpack-aggregates` makes this the usual case.

use std::mem::take;

use rustc_hash::FxHashMap;

use crate::analysis::Liveness;
use crate::framework::Context;
use crate::lang::x86::{
    Address, Area, BY_VALUE_BYTES, Frame, FrameObject, Function, InstKind, Lowered, Operand, Place,
    Role, Size, Var,
};

/// For each pointer to an object that can be replaced, the size at which each word is accessed.
type Candidates = FxHashMap<Var, [Option<Size>; 2]>;

#[sic::pass(by_functions, known_as("SROA", "scalar replacement of aggregates"))]
pub fn promote_aggregates(Lowered(mut function): Lowered, cx: &Context) -> Lowered {
    let objects = take(&mut function.frame.by_value);
    if objects.is_empty() {
        return Lowered(function);
    }
    let offsets = objects.iter().map(|object| (object.name, object.offset)).collect();
    let candidates = candidates(&function, &offsets);
    cx.count("aggregates promoted", candidates.len());
    let moved = shrink(&mut function.frame, &objects, &candidates);

    let mut words: FxHashMap<(Var, usize), (Var, Size)> = FxHashMap::default();
    for block in &mut function.blocks {
        block.insts.retain_mut(|inst| {
            if let Some(pointer) = defined_pointer(&inst.kind, &offsets) {
                let Some(&address) = moved.get(&pointer) else { return false };
                inst.kind = InstKind::lea(pointer, address);
            }
            inst.kind.operands_mut(|operand, _, _| {
                if let Some((pointer, word)) = word_at(operand)
                    && let Some(size) = candidates.get(&pointer).and_then(|sizes| sizes[word])
                {
                    let new = || (function.vars.temporary(), size);
                    *operand = words.entry((pointer, word)).or_insert_with(new).0.into();
                }
            });
            true
        });
    }
    initialise(&mut function, words.into_values());
    Lowered(function)
}

/// The pointer through which `operand` reaches memory, and which of its two words that is.
fn word_at(operand: &Operand) -> Option<(Var, usize)> {
    let Operand::Mem(address) = operand else { return None };
    match **address {
        Address { base: Some(Place::Var(base)), index: None, offset: offset @ (0 | 8), .. } => {
            Some((base, offset as usize / 8))
        }
        _ => None,
    }
}

/// The pointer, if this is the `lea` that gives it the address of its object.
fn defined_pointer(kind: &InstKind, offsets: &FxHashMap<Var, u32>) -> Option<Var> {
    let &InstKind::Lea { dest: Operand::Var(pointer), src: Operand::Mem(ref src), .. } = kind
    else {
        return None;
    };
    (**src == Address::in_frame(Area::Local, *offsets.get(&pointer)?)).then_some(pointer)
}

fn candidates(function: &Function, offsets: &FxHashMap<Var, u32>) -> Candidates {
    let mut candidates: Candidates = offsets.keys().map(|&pointer| (pointer, [None; 2])).collect();
    for inst in function.insts().filter(|inst| defined_pointer(&inst.kind, offsets).is_none()) {
        // These need their operand to be in memory.
        let needs_memory = matches!(
            inst.kind,
            InstKind::Lea { .. } | InstKind::X87 { .. } | InstKind::Locked { .. }
        );
        inst.kind.operands(|operand, role, size| {
            let fits = match word_at(operand) {
                Some((pointer, word)) if !needs_memory && size.bytes() <= 8 => {
                    candidates.get_mut(&pointer).is_some_and(|sizes| {
                        // A narrower read takes the low bytes of a register too.
                        let whole = *sizes[word].get_or_insert(size);
                        size == whole || (role == Role::Read && size < whole && !whole.is_float())
                    })
                }
                _ => false,
            };
            for place in operand.places().filter(|_| !fits) {
                if let Place::Var(var) = place {
                    candidates.remove(&var);
                }
            }
        });
    }
    candidates
}

/// Frees the bytes of the objects that are replaced, if nothing else lies above them. Returns the
/// new address of each one that stays.
fn shrink(
    frame: &mut Frame,
    objects: &[FrameObject],
    replaced: &Candidates,
) -> FxHashMap<Var, Address> {
    let is_on_top = objects[0].offset + BY_VALUE_BYTES * objects.len() as u32 == frame.locals;
    if is_on_top {
        frame.locals = objects[0].offset;
    }
    let (mut moved, mut offsets) = (FxHashMap::default(), FxHashMap::default());
    for &FrameObject { name, offset, .. } in objects {
        let address = (!replaced.contains_key(&name)).then(|| match is_on_top {
            true => frame.add_object(BY_VALUE_BYTES, 8),
            false => Address::in_frame(Area::Local, offset),
        });
        moved.extend(address.map(|address| (name, address)));
        offsets.insert(offset, address.map(|address| address.offset as u32));
    }
    // A debugger must be told where the objects are now.
    frame.objects.retain_mut(|object| {
        let offset = offsets.get(&object.offset).copied().unwrap_or(Some(object.offset));
        offset.inspect(|&offset| object.offset = offset).is_some()
    });
    moved
}

/// Memory may be read before it is written, but a register may not. Sets such words to 0 at first.
fn initialise(function: &mut Function, words: impl Iterator<Item = (Var, Size)>) {
    let live =
        Liveness::at_entry(&function.cfg(), function.register_bound(), function.accesses(Some));
    let is_live = |var: Var| Place::Var(var).index().is_some_and(|it| live.contains(&(it as u32)));
    let zero = |(var, size)| InstKind::mov(size, var, Operand::Imm(0)).at(function.pos);
    let zeros: Vec<_> = words.filter(|&(var, _)| is_live(var)).map(zero).collect();
    function.blocks[0].insts.splice(..0, zeros);
}

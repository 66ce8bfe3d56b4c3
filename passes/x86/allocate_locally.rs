//! Local register allocation: gives a spilled variable a register for an interval of one block, if
//! one is free there.
//!
//!                                   mov rdx, p
//!     mov rax, [p]                  mov rax, [rdx]
//!     mov rcx, [p+8]       =>       mov rcx, [rdx+8]
//!     add p, 16                     add rdx, 16
//!                                   mov p, rdx
//!
//! An allocator spills a variable everywhere, so on the left each use of `p` goes to memory. But most
//! variables are spilled for the sake of a call or a loop elsewhere, and most blocks have registers
//! to spare. The variable is loaded before its first use in the interval, and stored after its last
//! write. See Cooper and Torczon, Engineering a Compiler, chapter 13.

use std::mem::take;

use crate::framework::Numbered;
use crate::lang::x86::allocation::{self, sizes};
use crate::lang::x86::{
    Block, Convention, InstKind, Lowered, Operand, Place, Reg, RegSet, Role, SECOND_SCRATCH, Size,
    Var,
};

/// The most instructions between two accesses of one interval.
const MAX_GAP: usize = 32;

/// What one instruction does with a spilled variable.
struct Access {
    var: Var,
    position: usize,
    reads: bool,
    /// The size that it writes, if it does.
    writes: Option<Size>,
    /// What it costs while the variable is in memory, where a move to or from there costs 1.
    cost: f32,
}

#[sic::pass(by_functions, known_as("local register allocation", "spill code optimisation"))]
pub fn allocate_locally(Lowered(mut function): Lowered) -> Lowered {
    // Every variable that is left is a spilled one.
    let mut has_spills = false;
    for inst in function.insts() {
        inst.kind.places(|place| has_spills |= matches!(place, Place::Var(_)));
    }
    if !has_spills {
        return Lowered(function);
    }
    let (convention, sizes) = (function.convention(), sizes(&function));
    let needs_no_save = convention.caller_saved() | function.frame.saved;
    let usable = (allocation::usable(&function, Reg::COUNT) & needs_no_save) - SECOND_SCRATCH;
    let cfg = function.cfg();
    let liveness = function.liveness(&cfg, |index| index < Reg::COUNT);
    for &id in cfg.reverse_postorder() {
        let block = &mut function.blocks[id];
        let accesses = accesses(block);
        if accesses.len() < 2 {
            continue;
        }
        let live_out = liveness.live_out(id).iter().map(|&it| Reg::ALL[it as usize]).collect();
        let mut busy = busy_registers(block, live_out, convention);
        // The loads and stores to add, each with the position that it goes before.
        let mut moves = Vec::new();
        for mut rest in accesses.chunk_by(|a, b| a.var == b.var) {
            let var = rest[0].var;
            let Some(size) = sizes[var] else { continue };
            while !rest.is_empty() {
                let (count, free) =
                    longest_interval(rest, &busy, usable & size.class().registers());
                let interval;
                (interval, rest) = rest.split_at(count);
                let (first, last) = (interval[0].position, interval[count - 1].position);
                let loads = interval.iter().any(|it| it.position == first && it.reads);
                let last_write = interval.iter().rfind(|it| it.writes.is_some());
                let added = f32::from(loads) + f32::from(last_write.is_some());
                let Some(reg) = free.iter().next() else { continue };
                if interval.iter().map(|it| it.cost).sum::<f32>() <= added + 1.0
                    || last_write.is_some_and(|it| it.writes != Some(size))
                {
                    continue;
                }
                for (busy, inst) in busy[first..=last].iter_mut().zip(&mut block.insts[first..]) {
                    *busy |= reg;
                    inst.kind
                        .map_places(|place| if place == var.into() { reg.into() } else { place });
                }
                if loads {
                    let load = InstKind::mov(size, reg, var).at(block.insts[first].pos);
                    moves.push(((first, true), load));
                }
                if let Some(&Access { position, .. }) = last_write {
                    let store = InstKind::mov(size, var, reg).at(block.insts[position].pos);
                    moves.push(((position + 1, false), store));
                }
            }
        }
        // At one position, a store must free its register before a load takes it.
        moves.sort_by_key(|&(order, _)| order);
        let mut moves = moves.into_iter().peekable();
        for (position, inst) in take(&mut block.insts).into_iter().enumerate() {
            while let Some((_, added)) = moves.next_if(|&((before, _), _)| before == position) {
                block.insts.push(added);
            }
            block.insts.push(inst);
        }
    }
    Lowered(function)
}

/// The accesses of a block, in order for each variable.
fn accesses(block: &Block) -> Vec<Access> {
    let mut accesses = Vec::new();
    for (position, inst) in block.insts.iter().enumerate() {
        inst.kind.operands(|operand, role, size| {
            let (reads, writes, cost) = match (operand, role) {
                // A part of an address must be loaded by an instruction of its own.
                (Operand::Mem(_), _) => (true, None, 1.5),
                (_, Role::Update) => (!inst.kind.is_zeroing(), Some(size), 2.0),
                (_, Role::Write) => (false, Some(size), 1.0),
                _ => (!inst.kind.is_zeroing(), None, 1.0),
            };
            for place in operand.places() {
                if let Place::Var(var) = place {
                    accesses.push(Access { var, position, reads, writes, cost });
                }
            }
        });
    }
    accesses.sort_by_key(|access| access.var.index());
    accesses
}

/// For each instruction, the registers that are live before or after it, or that it changes.
fn busy_registers(block: &Block, mut live: RegSet, convention: &Convention) -> Vec<RegSet> {
    let mut busy = vec![RegSet::EMPTY; block.insts.len()];
    for (inst, busy) in block.insts.iter().zip(&mut busy).rev() {
        let (reads, writes) = inst.kind.real_registers(convention);
        *busy = live | reads | writes;
        live = (live - writes) | reads;
    }
    busy
}

/// How many of the first accesses can share a register, and the registers that are free for them.
fn longest_interval(accesses: &[Access], busy: &[RegSet], usable: RegSet) -> (usize, RegSet) {
    let mut free = usable - busy[accesses[0].position];
    for (count, pair) in (1..).zip(accesses.windows(2)) {
        let (from, to) = (pair[0].position, pair[1].position);
        if to > from + MAX_GAP {
            return (count, free);
        }
        let still_free = busy[from..=to].iter().fold(free, |free, &busy| free - busy);
        if to > from && still_free.is_empty() {
            return (count, free);
        }
        free = still_free;
    }
    (accesses.len(), free)
}

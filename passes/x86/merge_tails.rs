//! Tail merging, or cross-jumping: where two blocks end with the same instructions, one of them jumps
//! into the other.
//!
//!     a:  mov esi, 1              a:  mov esi, 1
//!         mov rdi, rbx                jmp tail
//!         call report       =>    tail:
//!         jmp done                    mov rdi, rbx
//!     b:  mov esi, 2                  call report
//!         mov rdi, rbx                jmp done
//!         call report             b:  mov esi, 2
//!         jmp done                    jmp tail
//!
//! Macros and inlining make many such tails, and every return will get a copy of the epilogue. The
//! code shrinks, but a path gains a jump. So the block that runs most often keeps the tail, and
//! another gives up its own only if it saves enough bytes for how often it runs.
//!
//! The tails are kept in a trie, last instruction first, so that a block finds its longest match
//! in one walk. Run this before `lay-out-blocks`. See Muchnick, Advanced Compiler Design and
//! Implementation, section 18.8.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::{BlockId, Dominators, Loops};
use crate::framework::Context;
use crate::lang::x86::{Block, Effect, Function, InstKind, Label, Patched};
use crate::symbol;

/// The length of the jump that replaces a tail.
const JUMP_BYTES: u32 = 5;

/// How many bytes a block of average frequency must save to be worth one more jump.
const BYTES_PER_JUMP: f32 = 32.0;

/// A block, and the position in it at which a tail starts.
type Tail = (BlockId, usize);

#[sic::pass(by_functions, known_as("tail merging", "cross-jumping"))]
pub fn merge_tails(Patched(mut function): Patched, cx: &Context) -> Patched {
    if function.blocks.len() < 3 {
        return Patched(function);
    }
    let merges = choose_merges(&function);
    if merges.is_empty() {
        return Patched(function);
    }
    cx.count("tails merged", merges.len());

    // For each block, the positions at which others will enter it, and the labels for that.
    let mut entries: Vec<Vec<(usize, Label)>> = vec![Vec::new(); function.blocks.len()];
    let mut replacements = function.labels.table(None);
    for ((id, start), (owner, position)) in merges {
        let label = match entries[owner].iter().find(|entry| entry.0 == position) {
            Some(&(_, label)) => label,
            None if position == 0 => function.blocks[owner].label,
            None => {
                let label = function.labels.fresh(symbol!("tail"));
                entries[owner].push((position, label));
                label
            }
        };
        end_with_jump(&mut function.blocks[id], start, label);
        if start == 0 {
            replacements[function.blocks[id].label] = Some(label);
        }
    }
    for (id, mut entries) in entries.into_iter().enumerate() {
        function.blocks[id].retarget(|target| *replacements.get(target)?);
        entries.sort_by_key(|entry| entry.0);
        for (position, label) in entries.into_iter().rev() {
            let insts = function.blocks[id].insts[position..].to_vec();
            end_with_jump(&mut function.blocks[id], position, label);
            function.blocks.push(Block { label, align: None, insts });
        }
    }
    function.drop_unreachable_blocks();
    Patched(function)
}

fn end_with_jump(block: &mut Block, position: usize, target: Label) {
    let jump = InstKind::jump(target).at(block.insts[position].pos);
    block.insts.splice(position.., [jump]);
}

/// The tails to delete, each with the equal one that stays.
fn choose_merges(function: &Function) -> Vec<(Tail, Tail)> {
    let cfg = function.cfg();
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let frequencies = function.frequencies(&cfg, &loops);
    let length = |id: BlockId| function.blocks[id].insts.len() as f32;
    let executed: f32 = cfg.blocks().map(|id| frequencies[id] * length(id)).sum();
    let average = executed / cfg.blocks().map(length).sum::<f32>();

    // Nothing may jump to the entry. Each copy of a jump table is predicted by itself.
    let is_table =
        |id: BlockId| matches!(function.blocks[id].last(), Some(InstKind::JumpTable { .. }));
    let mut order: Vec<BlockId> = cfg.blocks().skip(1).filter(|&id| !is_table(id)).collect();
    order.sort_by(|&a, &b| frequencies[b].total_cmp(&frequencies[a]));

    // The key of a tail is a hash of its first instruction and of the key of the rest. It starts
    // from the block's loop, because a jump into another loop would change the shape of both.
    let mut trie: FxHashMap<u64, Tail> = FxHashMap::default();
    let mut merges = Vec::new();
    for id in order {
        let block = &function.blocks[id];
        let mut key = FxBuildHasher.hash_one(loops.innermost(id).map(|it| it.0));
        let (mut bytes, mut flags_are_live) = (0, false);
        let (mut longest, mut new_tails) = (None, Vec::new());
        for (position, inst) in block.insts.iter().enumerate().rev() {
            key = FxBuildHasher.hash_one((key, &inst.kind));
            if let Some(effect) = inst.kind.flag_effect() {
                flags_are_live = effect == Effect::ReadFlags;
            }
            if new_tails.is_empty() {
                bytes += length_in_bytes(function, &inst.kind);
            }
            match trie.get(&key).filter(|_| new_tails.is_empty()) {
                // The flags must be set in the block that reads them.
                _ if flags_are_live || position > block.first_jump() => {}
                Some(&owner) => longest = Some((position, owner, bytes)),
                None => new_tails.push((key, (id, position))),
            }
        }
        let kinds =
            |(id, start): Tail| function.blocks[id].insts[start..].iter().map(|it| &it.kind);
        if let Some((start, owner, bytes)) = longest
            && let saved = bytes.saturating_sub(if start == 0 { 0 } else { JUMP_BYTES })
            && saved >= JUMP_BYTES
            && saved as f32 * average >= BYTES_PER_JUMP * frequencies[id]
            // In a loop, the estimates cannot tell which case of a switch is the one that matters.
            && (loops.depth(id) == 0 || frequencies.is_cold(id) || block.makes_calls())
            && kinds((id, start)).eq(kinds(owner))
        {
            merges.push(((id, start), owner));
        }
        trie.extend(new_tails);
    }
    merges
}

/// About how long an instruction will be. One that leaves the function comes with an epilogue.
fn length_in_bytes(function: &Function, kind: &InstKind) -> u32 {
    let frame = &function.frame;
    let epilogue = || 2 * frame.pushed().count() as u32 + if frame.reserved() > 0 { 4 } else { 0 };
    function.max_length(kind) + if kind.leaves() { epilogue() } else { 0 }
}

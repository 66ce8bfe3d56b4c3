//! Adds a prologue that allocates each function's frame, and an epilogue that frees it before each
//! return.
//!
//!                              push rbp
//!                              mov rbp, rsp
//!                              push rbx
//!                              sub rsp, 8
//!     ...             =>       ...
//!                              add rsp, 8
//!                              pop rbx
//!                              pop rbp
//!     ret                      ret
//!
//! The prologue pushes the frame pointer and the callee-saved registers that the function writes,
//! and then lowers `rsp` past the slots. No instruction pushes a vector register, so any that must
//! be saved is stored last. See Appel, Modern Compiler Implementation, chapter 6.
//!
//! A large frame is allocated a page at a time, and each page is touched. With these stack probes,
//! an overflow hits the guard page below the stack, where the runtime reports it, and never the
//! memory beyond. Many probes become a loop. On Windows a system function probes the pages first,
//! and `rsp` is then lowered in one step, because its unwinder can undo nothing else.
//!
//! With `late`, the prologue moves to the first blocks that need the frame, so a path that returns
//! early runs none. That completes the work of `shrink-wrap`. Windows does not allow it.

use crate::analysis::{BlockId, Cfg};
use crate::lang::x86::Reg::{Rbp, Rsp};
use crate::lang::x86::Size::{Oword, Qword};
use crate::lang::x86::{
    BinaryOp, Block, Frame, Framed, Function, InstKind, Operand, PAGE_BYTES, Patched,
};
use crate::symbol;

/// How many instructions all the copies of a late prologue may take together.
const MAX_COPIED: usize = 40;

/// Up to this many pages, the stack probes are not a loop.
const MAX_UNROLLED_PAGES: u32 = 8;

#[sic::pass(
    by_functions,
    known_as("prologue and epilogue insertion", "PEI", "prelude and conclusion")
)]
pub fn insert_prologues(
    Patched(mut function): Patched,
    /// Whether to delay the prologue until the frame is needed.
    #[default(false)]
    late: bool,
) -> Framed {
    let uses_seh = function.convention().uses_seh;
    let (prologue, epilogue) = (prologue(&function.frame, uses_seh), epilogue(&function.frame));
    let plan = if late && !uses_seh { late_plan(&function, prologue.len()) } else { None };
    for (id, block) in function.blocks.iter_mut().enumerate() {
        let has_frame = plan.as_ref().is_none_or(|plan| plan.has_frame[id]);
        if has_frame && block.last().is_some_and(InstKind::leaves) {
            let last = block.insts.len() - 1;
            let pos = block.insts[last].pos;
            block.insts.splice(last..last, epilogue.iter().map(|kind| kind.clone().at(pos)));
        }
    }
    match plan {
        Some(plan) => plan.insert_prologues(&mut function, &prologue),
        None => prepend(&mut function, BlockId::ENTRY, &prologue),
    }
    Framed(function)
}

fn prepend(function: &mut Function, id: BlockId, prologue: &[InstKind]) {
    let pos = if id == BlockId::ENTRY { function.pos } else { function.blocks[id].pos() };
    let insts = prologue.iter().map(|kind| kind.clone().at(pos));
    function.blocks[id].insts.splice(0..0, insts);
}

/// Which blocks run with the frame allocated, if not all do.
struct Plan {
    cfg: Cfg,
    has_frame: Vec<bool>,
    /// The blocks that have the frame, and a predecessor that does not.
    prologue_blocks: Vec<BlockId>,
}

/// Allocates the frame in each block that needs it, and in all that are reachable from such a
/// block. Returns `None` if that gains nothing, or copies too much.
fn late_plan(function: &Function, prologue_length: usize) -> Option<Plan> {
    let needs_frame = |id: BlockId| {
        function.blocks[id].insts.iter().any(|it| function.frame.is_needed_by(&it.kind))
    };
    if prologue_length == 0 || needs_frame(BlockId::ENTRY) {
        return None;
    }
    let cfg = function.cfg();
    let mut has_frame = vec![false; cfg.block_count()];
    let mut pending: Vec<BlockId> = cfg.blocks().filter(|&id| needs_frame(id)).collect();
    while let Some(id) = pending.pop() {
        if !has_frame[id] {
            has_frame[id] = true;
            pending.extend(cfg.successors(id));
        }
    }
    let needs_prologue =
        |&id: &BlockId| has_frame[id] && cfg.predecessors(id).iter().any(|&from| !has_frame[from]);
    let prologue_blocks: Vec<BlockId> = cfg.blocks().filter(needs_prologue).collect();
    let returns = |id: BlockId| function.blocks[id].last().is_some_and(InstKind::leaves);
    let has_early_return = cfg.blocks().any(|id| returns(id) && !has_frame[id]);
    let is_small = prologue_blocks.len() * prologue_length <= MAX_COPIED;
    (has_early_return && is_small).then_some(Plan { cfg, has_frame, prologue_blocks })
}

impl Plan {
    fn insert_prologues(self, function: &mut Function, prologue: &[InstKind]) {
        let Plan { cfg, has_frame, prologue_blocks } = self;
        let mut edge_blocks = Vec::new();
        for id in prologue_blocks {
            let (framed, frameless): (Vec<BlockId>, Vec<BlockId>) =
                cfg.predecessors(id).iter().partition(|&&from| has_frame[from]);
            if framed.is_empty() {
                prepend(function, id, prologue);
                continue;
            }
            // Other predecessors have already run the prologue, so it goes in a new block on the
            // edge.
            let (target, edge_block) =
                (function.blocks[id].label, function.labels.fresh(symbol!("frame")));
            for &from in &frameless {
                function.blocks[from].retarget(|label| (label == target).then_some(edge_block));
            }
            let kinds = prologue.iter().cloned().chain([InstKind::jump(target)]);
            edge_blocks
                .push((frameless[0], Block::of(edge_block, kinds, function.blocks[id].pos())));
        }
        edge_blocks.sort_by_key(|&(from, _)| from);
        for (from, edge_block) in edge_blocks.into_iter().rev() {
            function.blocks.insert(from.0 as usize + 1, edge_block);
        }
    }
}

fn prologue(frame: &Frame, uses_seh: bool) -> Vec<InstKind> {
    let mut code: Vec<_> = frame.pushed().map(|reg| InstKind::Push { src: reg.into() }).collect();
    if frame.frame_pointer {
        code.insert(1, InstKind::mov(Qword, Rbp, Rsp));
    }
    let mut bytes = frame.reserved();
    let pages = bytes / PAGE_BYTES;
    if uses_seh {
        if pages > 0 {
            code.push(InstKind::Probe { bytes });
        }
    } else {
        code.extend(lower_by_pages(pages));
        bytes %= PAGE_BYTES;
    }
    code.extend(move_rsp(BinaryOp::Sub, bytes));
    code.extend(frame.stored().map(|(reg, place)| InstKind::mov(Oword, place, reg)));
    code
}

fn lower_by_pages(pages: u32) -> Vec<InstKind> {
    if pages <= MAX_UNROLLED_PAGES {
        return (0..pages).flat_map(|_| InstKind::probe_page()).collect();
    }
    let bytes = pages * PAGE_BYTES;
    vec![InstKind::probe_loop_start(bytes), InstKind::ProbeLoop { bytes }]
}

fn epilogue(frame: &Frame) -> Vec<InstKind> {
    let pops = frame.pushed().rev().map(|reg| InstKind::Pop { dest: reg.into() });
    let loads = frame.stored().map(|(reg, place)| InstKind::mov(Oword, reg, place));
    let rest = loads.chain(move_rsp(BinaryOp::Add, frame.reserved())).chain(pops);
    frame.free_dynamic_area().into_iter().chain(rest).collect()
}

fn move_rsp(op: BinaryOp, bytes: u32) -> Option<InstKind> {
    (bytes > 0).then(|| InstKind::binary(op, Qword, Rsp, Operand::Imm(bytes.into())))
}

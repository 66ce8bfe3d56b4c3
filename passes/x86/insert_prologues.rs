//! Builds the frame as a function starts, and takes it down on every way out.
//!
//! The prologue pushes the frame pointer and the saved registers, then lowers `rsp` past the slots.
//! No instruction pushes a vector register, so any that must be saved is stored last.
//! It goes down a large frame a page at a time and touches each, so that an overflow hits the guard
//! page below the stack, where the runtime reports it, and never whatever lies beyond. These stack
//! probes are a loop if there are many. On Windows a function of the system's touches the pages
//! first, and `rsp` falls in one step, which is all that its unwinder can undo.
//!
//! It can also wait, and build the frame on the way into the first blocks that need it. A way out
//! that passes none of those then costs nothing. Windows does not allow that either.

use crate::analysis::{BlockId, Cfg};
use crate::framework::{Context, FunctionPass};
use crate::lang::x86::Reg::{Rbp, Rsp};
use crate::lang::x86::Size::{Oword, Qword};
use crate::lang::x86::*;
use crate::symbol;

/// How many instructions the copies of a late prologue may take.
const MAX_COPIED: usize = 40;

/// For how many pages the probes are written out one by one.
const MAX_UNROLLED_PAGES: u32 = 8;

#[sic::pass]
pub struct InsertPrologues {
    /// Whether the prologue waits until the frame is needed.
    #[default(false)]
    pub late: bool,
}

impl FunctionPass for InsertPrologues {
    const NAME: &str = "insert-prologues";
    type Input = Patched;
    type Output = Framed;

    fn run(&self, Patched(mut function): Patched, _: &Context) -> Framed {
        let is_rigid = function.convention().has_rigid_frames;
        let (prologue, epilogue) = (prologue(&function.frame, is_rigid), epilogue(&function.frame));
        let plan = if self.late && !is_rigid { late_plan(&function, prologue.len()) } else { None };
        for (id, block) in function.blocks.iter_mut().enumerate() {
            let has_frame = plan.as_ref().is_none_or(|plan| plan.has_frame[id]);
            if has_frame && block.last().is_some_and(InstKind::leaves) {
                let last = block.insts.len() - 1;
                let pos = block.insts[last].pos;
                block.insts.splice(last..last, epilogue.iter().map(|kind| kind.clone().at(pos)));
            }
        }
        match plan {
            Some(plan) => plan.carry_out(&mut function, &prologue),
            None => prepend(&mut function, BlockId::ENTRY, &prologue),
        }
        Framed(function)
    }
}

fn prepend(function: &mut Function, id: BlockId, prologue: &[InstKind]) {
    let pos = if id == BlockId::ENTRY { function.pos } else { function.blocks[id].pos() };
    let insts = prologue.iter().map(|kind| kind.clone().at(pos));
    function.blocks[id].insts.splice(0..0, insts);
}

/// Where the frame stands, if not everywhere.
struct Plan {
    cfg: Cfg,
    has_frame: Vec<bool>,
    /// The blocks with a frame that one without jumps to.
    borders: Vec<BlockId>,
}

/// The frame stands in each block that needs it, and in all that come after such a block.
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
        if !std::mem::replace(&mut has_frame[id], true) {
            pending.extend(cfg.successors(id));
        }
    }
    let is_border =
        |&id: &BlockId| has_frame[id] && cfg.predecessors(id).iter().any(|&from| !has_frame[from]);
    let borders: Vec<BlockId> = cfg.blocks().filter(is_border).collect();
    let returns = |id: BlockId| function.blocks[id].last().is_some_and(InstKind::leaves);
    let pays = cfg.blocks().any(|id| returns(id) && !has_frame[id]);
    (pays && borders.len() * prologue_length <= MAX_COPIED).then_some(Plan {
        cfg,
        has_frame,
        borders,
    })
}

impl Plan {
    fn carry_out(self, function: &mut Function, prologue: &[InstKind]) {
        let Plan { cfg, has_frame, borders } = self;
        let mut bridges = Vec::new();
        for id in borders {
            let (framed, bare): (Vec<BlockId>, Vec<BlockId>) =
                cfg.predecessors(id).iter().partition(|&&from| has_frame[from]);
            if framed.is_empty() {
                prepend(function, id, prologue);
                continue;
            }
            // Others come here with the frame built, so the prologue gets a block of its own.
            let (target, bridge) =
                (function.blocks[id].label, function.labels.fresh(symbol!("frame")));
            for &from in &bare {
                function.blocks[from].retarget(|label| (label == target).then_some(bridge));
            }
            let kinds = prologue.iter().cloned().chain([InstKind::jump(target)]);
            bridges.push((bare[0], Block::of(bridge, kinds, function.blocks[id].pos())));
        }
        bridges.sort_by_key(|&(from, _)| from);
        for (from, bridge) in bridges.into_iter().rev() {
            function.blocks.insert(from.0 as usize + 1, bridge);
        }
    }
}

fn prologue(frame: &Frame, is_rigid: bool) -> Vec<InstKind> {
    let mut code: Vec<_> = frame.pushed().map(|reg| InstKind::Push { src: reg.into() }).collect();
    if frame.frame_pointer {
        code.insert(1, InstKind::mov(Qword, Rbp, Rsp));
    }
    let mut bytes = frame.reserved();
    let pages = bytes / PAGE_BYTES;
    if is_rigid {
        code.extend((pages > 0).then_some(InstKind::Probe { bytes }));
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
    loads.chain(move_rsp(BinaryOp::Add, frame.reserved())).chain(pops).collect()
}

fn move_rsp(op: BinaryOp, bytes: u32) -> Option<InstKind> {
    (bytes > 0).then(|| InstKind::binary(op, Qword, Rsp, Operand::Imm(bytes.into())))
}

//! The rules of the stack: frames are aligned, and are allocated wherever they are needed.

use super::{Stage, each_inst, each_operand};
use crate::{
    BY_VALUE_BYTES, BinaryOp, Frame, Function, InstKind, Operand, PAGE_BYTES, Reg, STACK_ALIGNMENT,
    Size,
};
use sic_core::analysis::BlockId;
use sic_core::framework::Verdict;
use sic_core::require;

/// The largest area of a frame. Code reaches its slots by 32-bit offsets.
pub(super) const MAX_AREA_BYTES: u32 = 1 << 28;

pub(super) fn frame(function: &Function, stage: Stage) -> Verdict {
    let frame = &function.frame;
    let Frame { frame_pointer, is_dynamic, locals, aligns_locals, .. } = *frame;
    let (objects, by_value) = (frame.objects.clone(), frame.by_value.clone());
    let locals_only = Frame { locals, aligns_locals, objects, by_value, ..Frame::default() };
    let selected = Frame { frame_pointer, is_dynamic, ..locals_only };
    require!(
        frame.by_value.iter().all(|it| it.offset.saturating_add(BY_VALUE_BYTES) <= locals),
        "an object that is passed by value lies outside the frame"
    );
    require!(
        stage > Stage::Selected || *frame == selected,
        "the frame must be empty until calls are lowered, but for objects in its locals"
    );
    require!(
        frame.locals.max(frame.padding).max(frame.outgoing) <= MAX_AREA_BYTES,
        "a part of the frame has more than {MAX_AREA_BYTES} bytes"
    );
    require!(
        !is_dynamic || (frame_pointer && aligns_locals),
        "a dynamic area needs a frame pointer, and aligned locals above it"
    );
    let needless = frame.saved - function.convention().callee_saved;
    require!(needless.is_empty(), "the frame saves {needless}, which is not callee-saved");
    require!(
        !(frame.frame_pointer && frame.saved.contains(Reg::Rbp)),
        "rbp is the frame pointer, so it is not among the saved registers"
    );

    require!(
        stage < Stage::Aligned
            || !aligns_locals
            || frame.above_locals().is_multiple_of(STACK_ALIGNMENT),
        "the locals are misaligned: with all that lies above them they take {} bytes, which is no \
         multiple of {STACK_ALIGNMENT}",
        frame.above_locals()
    );

    let used = 8 + frame.depth();
    each_inst(function.insts(), |kind| {
        if stage >= Stage::Aligned && matches!(kind, InstKind::Call { .. }) {
            require!(
                used.is_multiple_of(STACK_ALIGNMENT),
                "rsp is misaligned at this call: the return address and the frame take {used} \
                 bytes, which is no multiple of {STACK_ALIGNMENT}"
            );
        }
        Ok(())
    })?;
    if stage >= Stage::Aligned && function.convention().uses_seh {
        require!(
            frame.depth() == 0 || used.is_multiple_of(STACK_ALIGNMENT),
            "this system aligns every frame, but with the return address it takes {used} bytes"
        );
        require!(
            frame.stored().all(|(_, place)| place.offset % 16 == 0),
            "the saved vector registers lie at no multiple of 16"
        );
    }
    Ok(())
}

/// Follows how far `rsp` is below the return address, along every path.
pub(super) fn depths(function: &Function) -> Verdict {
    let (cfg, frame) = (function.cfg(), &function.frame);
    let mut at_start = vec![None; cfg.block_count()];
    at_start[BlockId::ENTRY] = Some(0);
    for &id in cfg.reverse_postorder() {
        let mut depth = at_start[id].expect("a predecessor comes first in this order");
        let (mut probed, mut previous) = (0, None);
        // Whether a dynamic area may lie below `depth`.
        let mut has_grown = frame.is_dynamic && depth > 0;
        each_inst(&function.blocks[id].insts, |kind| {
            let previous = previous.replace(kind.clone());
            if frame.is_resized_by(kind) || frame.free_dynamic_area().as_ref() == Some(kind) {
                require!(depth == i64::from(frame.depth()), "this needs the whole frame");
                has_grown = frame.is_resized_by(kind);
                return Ok(());
            }
            require!(
                !has_grown || growth(kind).is_none(),
                "the dynamic area must be freed before the rest of the frame"
            );
            if let InstKind::ProbeLoop { bytes } = *kind {
                require!(
                    previous == Some(InstKind::probe_loop_start(bytes)),
                    "a loop of probes must follow `lea r11, [rsp-{bytes}]`, which says where it ends"
                );
                depth += i64::from(bytes);
                return Ok(());
            }
            match growth(kind) {
                Some(bytes) if bytes > 0 && function.convention().uses_seh => {
                    require!(id == BlockId::ENTRY, "the frame must be built at the entry");
                    require!(
                        bytes < PAGE_BYTES.into() || bytes <= std::mem::take(&mut probed),
                        "rsp falls by a page or more with no probe, so it may miss the guard page"
                    );
                    let is_whole = depth + bytes == i64::from(function.frame.depth());
                    require!(
                        is_whole || matches!(kind, InstKind::Push { .. }),
                        "after the pushes, rsp must fall in one step"
                    );
                    depth += bytes;
                }
                Some(bytes) => {
                    require!(
                        bytes <= PAGE_BYTES.into(),
                        "rsp falls so far that it may miss the guard page"
                    );
                    depth += bytes;
                }
                None => has_right_depth(kind, depth, &function.frame)?,
            }
            if let InstKind::Probe { bytes } = *kind {
                probed = bytes.into();
            }
            require!(depth >= 0, "rsp rises above the return address");
            Ok(())
        })?;
        for &next in cfg.successors(id) {
            require!(
                *at_start[next].get_or_insert(depth) == depth,
                "two paths reach `{}` with different depths of stack",
                function.blocks[next].label
            );
        }
    }
    Ok(())
}

/// How many bytes an instruction adds to the stack, if it belongs to a prologue or an epilogue.
fn growth(kind: &InstKind) -> Option<i64> {
    const RSP: Operand = Operand::Reg(Reg::Rsp);
    match *kind {
        InstKind::Push { .. } => Some(8),
        InstKind::Pop { ref dest } if *dest != RSP => Some(-8),
        InstKind::Binary {
            op: op @ (BinaryOp::Add | BinaryOp::Sub),
            size: Size::Qword,
            dest: Operand::Reg(Reg::Rsp),
            src: Operand::Imm(amount),
        } => Some(if op == BinaryOp::Sub { amount } else { amount.saturating_neg() }),
        _ => None,
    }
}

fn has_right_depth(kind: &InstKind, depth: i64, frame: &Frame) -> Verdict {
    each_operand(kind, |operand, role, _| {
        let moves_rsp = role.writes() && *operand == Operand::Reg(Reg::Rsp);
        require!(!moves_rsp, "rsp changes by an amount that cannot be followed");
        Ok(())
    })?;
    require!(
        !frame.is_needed_by(kind) || depth == i64::from(frame.depth()),
        "this needs the frame of {} bytes, but {depth} stand here",
        frame.depth()
    );
    require!(!kind.leaves() || depth == 0, "{depth} bytes are left on the stack");
    Ok(())
}

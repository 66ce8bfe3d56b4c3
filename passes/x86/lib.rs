//! The back end: from three-address code through the x86 languages to assembly.

// A pass names things by the paths that a plugin has, so its file can be copied into one.
extern crate sic_core as sic;
use sic_core::{analysis, framework, symbol};
mod lang {
    pub use sic_object as toolchain;
    pub use sic_tac as tac;
    pub use sic_tac::runtime;
    pub use sic_x86 as x86;
}

mod align_frames;
mod align_loops;
mod allocate_locally;
mod allocate_registers;
mod apply_peepholes;
mod assign_slots;
mod clear_dead_references;
mod combine_accesses;
mod duplicate_dispatch;
mod duplicate_tails;
mod emit_nasm;
mod hoist_constants;
mod insert_prologues;
mod lay_out_blocks;
mod lower_calls;
mod mark_tail_calls;
mod merge_tails;
mod patch_instructions;
mod pin_registers;
mod promote_aggregates;
mod remove_extensions;
mod remove_jumps;
mod reuse_flags;
mod scan_registers;
mod select_instructions;
mod share_slots;
mod shrink_wrap;
mod size_jumps;
mod skip_empty_blocks;

pub use align_frames::AlignFrames;
pub use align_loops::AlignLoops;
pub use allocate_locally::AllocateLocally;
pub use allocate_registers::AllocateRegisters;
pub use apply_peepholes::ApplyPeepholes;
pub use assign_slots::AssignSlots;
pub use clear_dead_references::ClearDeadReferences;
pub use combine_accesses::CombineAccesses;
pub use duplicate_dispatch::DuplicateDispatch;
pub use duplicate_tails::DuplicateTails;
pub use emit_nasm::EmitNasm;
pub use hoist_constants::HoistConstants;
pub use insert_prologues::InsertPrologues;
pub use lay_out_blocks::LayOutBlocks;
pub use lower_calls::LowerCalls;
pub use mark_tail_calls::MarkTailCalls;
pub use merge_tails::MergeTails;
pub use patch_instructions::PatchInstructions;
pub use pin_registers::PinRegisters;
pub use promote_aggregates::PromoteAggregates;
pub use remove_extensions::RemoveExtensions;
pub use remove_jumps::RemoveJumps;
pub use reuse_flags::ReuseFlags;
pub use scan_registers::ScanRegisters;
pub use select_instructions::SelectInstructions;
pub use share_slots::ShareSlots;
pub use shrink_wrap::ShrinkWrap;
pub use size_jumps::SizeJumps;
pub use skip_empty_blocks::SkipEmptyBlocks;

use crate::framework::Registry;
use crate::lang::x86::allocation;

/// Adds these passes, in the order of the tower, and the validators of those that only allocate.
pub fn register(registry: Registry) -> Registry {
    sic_x86::register(registry)
        .with::<CombineAccesses>()
        .with::<SelectInstructions>()
        .with::<HoistConstants>()
        .with::<MarkTailCalls>()
        .with::<LowerCalls>()
        .with::<PromoteAggregates>()
        .with::<AllocateRegisters>()
        .with::<ScanRegisters>()
        .with::<PinRegisters>()
        .with::<AllocateLocally>()
        .with::<ClearDeadReferences>()
        .with::<ShareSlots>()
        .with::<AssignSlots>()
        .with::<AlignFrames>()
        .with::<PatchInstructions>()
        .with::<ApplyPeepholes>()
        .with::<ReuseFlags>()
        .with::<SkipEmptyBlocks>()
        .with::<MergeTails>()
        .with::<LayOutBlocks>()
        .with::<AlignLoops>()
        .with::<DuplicateDispatch>()
        .with::<DuplicateTails>()
        .with::<ShrinkWrap>()
        .with::<InsertPrologues>()
        .with::<RemoveExtensions>()
        .with::<RemoveJumps>()
        .with::<SizeJumps>()
        .with::<EmitNasm>()
        .with_validator::<AllocateRegisters>(allocation::prove)
        .with_validator::<ScanRegisters>(allocation::prove)
        .with_validator::<PinRegisters>(allocation::prove)
        .with_validator::<AllocateLocally>(allocation::prove)
        .with_validator::<ShareSlots>(allocation::prove)
        .with_validator::<AssignSlots>(allocation::prove)
}

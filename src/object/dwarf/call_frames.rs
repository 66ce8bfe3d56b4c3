//! Call frame information (CFI): the unwind tables in `.eh_frame`.
//!
//! To find a function's caller, an unwinder needs the canonical frame address (CFA), which is what
//! `rsp` was before the call, and the place of each saved register. A common information entry
//! (CIE) gives the rules that hold as any function starts. Each function's frame description entry
//! (FDE) then says how its instructions change them:
//!
//! ```text
//!                     CFA = rsp + 8, and the return address is at CFA - 8
//! push rbx            CFA = rsp + 16, and rbx is at CFA - 16
//! sub rsp, 32         CFA = rsp + 48
//! ```
//!
//! See DWARF 4, section 6.4, and the System V ABI for AMD64, section 4.2.4.

use gimli::write::{
    CallFrameInstruction, CommonInformationEntry, EhFrame, FrameDescriptionEntry, FrameTable,
};
use gimli::{DW_EH_PE_pcrel, DW_EH_PE_sdata4, Encoding, Format, Register, X86_64};

use super::{ENCODABLE, SectionWriter, address_of};
use crate::encoding::Placed;
use crate::{Section, SectionKind};
use sic_x86::{Class, Reg, UnwindState};

/// The length of every entry is a multiple of this, the size of an address in the table.
pub const ENTRY_ALIGNMENT: usize = 4;

/// The size of the return address, and of a saved register.
const WORD: i32 = 8;

/// The section `.eh_frame`: a CIE, and then an FDE for each function, in order.
pub fn eh_frame(functions: &[Placed]) -> Section {
    let mut table = FrameTable::default();
    let cie = table.add_cie(common_entry());
    for (position, function) in functions.iter().enumerate() {
        table.add_fde(cie, function_entry(position, function));
    }
    let mut out = EhFrame(SectionWriter::new());
    table.write_eh_frame(&mut out).expect(ENCODABLE);
    Section {
        align: ENTRY_ALIGNMENT as u64,
        ..out.0.into_section(SectionKind::Unwind, |position| functions[position].fragment.symbol)
    }
}

fn common_entry() -> CommonInformationEntry {
    let encoding =
        Encoding { format: Format::Dwarf32, version: 1, address_size: ENTRY_ALIGNMENT as u8 };
    // Code is counted in bytes, and the stack downwards in words.
    let mut cie = CommonInformationEntry::new(encoding, 1, -WORD as i8, X86_64::RA);
    cie.fde_address_encoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4;
    cie.add_instruction(CallFrameInstruction::Cfa(X86_64::RSP, WORD));
    cie.add_instruction(CallFrameInstruction::Offset(X86_64::RA, -WORD));
    cie
}

fn function_entry(position: usize, function: &Placed) -> FrameDescriptionEntry {
    let mut fde = FrameDescriptionEntry::new(address_of(position), function.size as u32);
    let mut before = &UnwindState::default();
    for change in &function.fragment.unwind_changes {
        let (offset, now) = (function.offset(change.block, change.executed) as u32, &change.state);
        let (base, depth) = now.base();
        if base != before.base().0 {
            fde.add_instruction(offset, CallFrameInstruction::CfaRegister(register(base)));
        }
        if depth != before.base().1 {
            fde.add_instruction(offset, CallFrameInstruction::CfaOffset(below_cfa(depth)));
        }
        for reg in now.saved_differently(before).iter() {
            let rule = match now.save_depth(reg).map(below_cfa) {
                Some(bytes) if bytes % WORD == 0 => {
                    CallFrameInstruction::Offset(register(reg), -bytes)
                }
                // The table counts in words, so it cannot name this place.
                Some(_) => CallFrameInstruction::Undefined(register(reg)),
                None => CallFrameInstruction::Restore(register(reg)),
            };
            fde.add_instruction(offset, rule);
        }
        before = now;
    }
    fde
}

/// How far below the CFA a place is that lies `depth` bytes below the return address.
fn below_cfa(depth: u32) -> i32 {
    WORD.saturating_add_unsigned(depth)
}

/// DWARF numbers the first eight registers in another order than machine code does.
fn register(reg: Reg) -> Register {
    const FIRST_EIGHT: [Register; 8] = [
        X86_64::RAX,
        X86_64::RCX,
        X86_64::RDX,
        X86_64::RBX,
        X86_64::RSP,
        X86_64::RBP,
        X86_64::RSI,
        X86_64::RDI,
    ];
    match (reg.class(), reg.number()) {
        (Class::General, number @ ..8) => FIRST_EIGHT[usize::from(number)],
        (Class::General, number) => Register(number.into()),
        (Class::Vector, number) => Register(X86_64::XMM0.0 + u16::from(number)),
    }
}

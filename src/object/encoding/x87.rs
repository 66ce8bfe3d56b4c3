//! The opcodes of the x87. In the names, `m` is memory of so many bits, and `sti` any register.

use iced_x86::{Code, Register};

use sic_x86::X87Op;

pub fn opcode(op: X87Op) -> Code {
    match op {
        X87Op::Load => Code::Fld_m80fp,
        X87Op::LoadDouble => Code::Fld_m64fp,
        X87Op::LoadQword => Code::Fild_m64int,
        X87Op::Store => Code::Fstp_m80fp,
        X87Op::StoreSingle => Code::Fstp_m32fp,
        X87Op::StoreDouble => Code::Fstp_m64fp,
        X87Op::StoreDword => Code::Fisttp_m32int,
        X87Op::StoreQword => Code::Fisttp_m64int,
        X87Op::Add => Code::Faddp_sti_st0,
        X87Op::Sub => Code::Fsubp_sti_st0,
        X87Op::Mul => Code::Fmulp_sti_st0,
        X87Op::Div => Code::Fdivp_sti_st0,
        X87Op::Negate => Code::Fchs,
        X87Op::Abs => Code::Fabs,
        X87Op::Compare => Code::Fucomip_st0_sti,
        X87Op::Pop => Code::Fstp_sti,
    }
}

/// The registers that the instruction names.
pub fn registers(op: X87Op) -> &'static [Register] {
    match op {
        X87Op::Add | X87Op::Sub | X87Op::Mul | X87Op::Div => &[Register::ST1, Register::ST0],
        X87Op::Compare => &[Register::ST0, Register::ST1],
        X87Op::Pop => &[Register::ST0],
        _ => &[],
    }
}

//! Chooses each instruction's opcode: the shortest, and of two equally short ones, nasm's.
//!
//! In the names, `r` is a register, `rm` a register or memory, and `imm` an immediate, of so many bits.

use iced_x86::Code;

use super::arithmetic::{ADC, ADD, AND, CMP, OR, SBB, SUB, XOR};
use sic_x86::Operand::{Imm, Reg};
use sic_x86::Size::{Byte, Double, Dword, Oword, Qword, Single, Word};
use sic_x86::{
    self as x86, BinaryOp, Callee, Cond, FloatOp, InstKind, LockedOp, Operand, Reach, ShiftOp,
    Size, UnaryOp,
};

/// Another instruction that does the same, if this one has no opcode or a longer one.
pub fn canonical_form(kind: &InstKind) -> Option<InstKind> {
    use InstKind::*;
    Some(match *kind {
        // Any write of 4 bytes to a register clears the rest.
        Extend { signed: false, from: Dword, ref dest, ref src, .. } => {
            InstKind::mov(Dword, dest.clone(), src.clone())
        }
        Mov { size: Qword, dest: Reg(dest), src: Imm(value) } if u32::try_from(value).is_ok() => {
            InstKind::mov(Dword, dest, Imm(Dword.wrap(value)))
        }
        Binary { op: BinaryOp::Imul, size, dest: Reg(dest), src: Imm(factor) } => {
            MulImm { size, dest: Reg(dest), src: Reg(dest), factor: factor as i32 }
        }
        Test { size, ref left, ref right } if right.is_in_memory() => {
            Test { size, left: right.clone(), right: left.clone() }
        }
        _ => return None,
    })
}

/// The opcode of an instruction that is in its [canonical form](canonical_form).
pub fn opcode(kind: &InstKind) -> Code {
    use Code::*;
    use InstKind::*;
    match *kind {
        Mov { size, ref dest, ref src } => mov(size, dest, src),
        Extend { signed, from, size, .. } => match kind.widens_rax_to() {
            Some(Word) => Cbw,
            Some(_) => by_width(size, Cwde, Cdqe),
            None => extend(signed, from, size),
        },
        Lea { size, .. } => by_width(size, Lea_r32_m, Lea_r64_m),
        Unary { op, size, .. } => match op {
            UnaryOp::Neg => by_size(size, [Neg_rm8, Neg_rm16, Neg_rm32, Neg_rm64]),
            UnaryOp::Not => by_size(size, [Not_rm8, Not_rm16, Not_rm32, Not_rm64]),
            UnaryOp::Inc => by_size(size, [Inc_rm8, Inc_rm16, Inc_rm32, Inc_rm64]),
            UnaryOp::Dec => by_size(size, [Dec_rm8, Dec_rm16, Dec_rm32, Dec_rm64]),
        },
        Binary { op, size, ref dest, ref src } => match op {
            BinaryOp::Add => ADD.opcode(size, dest, src),
            BinaryOp::Sub => SUB.opcode(size, dest, src),
            BinaryOp::And => AND.opcode(size, dest, src),
            BinaryOp::Or => OR.opcode(size, dest, src),
            BinaryOp::Xor => XOR.opcode(size, dest, src),
            BinaryOp::Imul => by_width(size, Imul_r32_rm32, Imul_r64_rm64),
        },
        WithCarry { adds: true, size, ref dest, ref src } => ADC.opcode(size, dest, src),
        WithCarry { adds: false, size, ref dest, ref src } => SBB.opcode(size, dest, src),
        ScanBits { highest: true, size, .. } => by_width(size, Bsr_r32_rm32, Bsr_r64_rm64),
        ScanBits { highest: false, size, .. } => by_width(size, Tzcnt_r32_rm32, Tzcnt_r64_rm64),
        SwapBytes { size, .. } => by_width(size, Bswap_r32, Bswap_r64),
        TestBit { size, .. } => by_width(size, Bt_rm32_r32, Bt_rm64_r64),
        Shift { op, size, ref count, .. } => shift(op, size, count),
        MulImm { size, factor: -128..=127, .. } => {
            by_width(size, Imul_r32_rm32_imm8, Imul_r64_rm64_imm8)
        }
        MulImm { size, .. } => by_width(size, Imul_r32_rm32_imm32, Imul_r64_rm64_imm32),
        MulWide { size, .. } => by_width(size, Imul_rm32, Imul_rm64),
        UmulWide { size, .. } => by_width(size, Mul_rm32, Mul_rm64),
        SpreadSign { size } => by_width(size, Cdq, Cqo),
        Idiv { size, .. } => by_width(size, Idiv_rm32, Idiv_rm64),
        Udiv { size, .. } => by_width(size, Div_rm32, Div_rm64),
        Float { op, size, .. } => match op {
            FloatOp::Add => by_width(size, Addss_xmm_xmmm32, Addsd_xmm_xmmm64),
            FloatOp::Sub => by_width(size, Subss_xmm_xmmm32, Subsd_xmm_xmmm64),
            FloatOp::Mul => by_width(size, Mulss_xmm_xmmm32, Mulsd_xmm_xmmm64),
            FloatOp::Div => by_width(size, Divss_xmm_xmmm32, Divsd_xmm_xmmm64),
            FloatOp::Min => by_width(size, Minss_xmm_xmmm32, Minsd_xmm_xmmm64),
            FloatOp::Max => by_width(size, Maxss_xmm_xmmm32, Maxsd_xmm_xmmm64),
            FloatOp::And => Andps_xmm_xmmm128,
            FloatOp::Xor => Xorps_xmm_xmmm128,
        },
        Packed { op, .. } => super::packed::opcode(op),
        X87 { op, .. } => super::x87::opcode(op),
        Sqrt { size, .. } => by_width(size, Sqrtss_xmm_xmmm32, Sqrtsd_xmm_xmmm64),
        Convert { from, size, .. } => match (from, size) {
            (Single, Double) => Cvtss2sd_xmm_xmmm32,
            (Double, Single) => Cvtsd2ss_xmm_xmmm64,
            (Single, _) => by_width(size, Cvttss2si_r32_xmmm32, Cvttss2si_r64_xmmm32),
            (Double, _) => by_width(size, Cvttsd2si_r32_xmmm64, Cvttsd2si_r64_xmmm64),
            (_, Single) => by_width(from, Cvtsi2ss_xmm_rm32, Cvtsi2ss_xmm_rm64),
            _ => by_width(from, Cvtsi2sd_xmm_rm32, Cvtsi2sd_xmm_rm64),
        },
        Bitcast { size, .. } if size.is_float() => by_width(size, Movd_xmm_rm32, Movq_xmm_rm64),
        Bitcast { size, .. } => by_width(size, Movd_rm32_xmm, Movq_rm64_xmm),
        Locked { op, size, .. } => by_size(size, locked(op)),
        CopyBytes {} => Movsb_m8_m8,
        FillBytes {} => Stosb_m8_AL,
        Cmp { size: Single, .. } => Ucomiss_xmm_xmmm32,
        Cmp { size: Double, .. } => Ucomisd_xmm_xmmm64,
        Cmp { size, ref left, ref right } => CMP.opcode(size, left, right),
        Test { size, ref left, ref right } => test(size, left, right),
        Set { cond, .. } => Conditional::on(cond).set,
        Cmov { cond, size, .. } => {
            let [narrow, wide] = Conditional::on(cond).moves;
            by_width(size, narrow, wide)
        }
        Push { src: Reg(_) } => Push_r64,
        Push { src: Imm(-128..=127) } => Pushq_imm8,
        Push { src: Imm(_) } => Pushq_imm32,
        Push { .. } => Push_rm64,
        Pop { dest: Reg(_) } => Pop_r64,
        Pop { .. } => Pop_rm64,
        Jcc { cond, reach: Some(Reach::Short), .. } => Conditional::on(cond).short_jump,
        Jcc { cond, .. } => Conditional::on(cond).near_jump,
        Jmp { reach: Some(Reach::Short), .. } => Jmp_rel8_64,
        Jmp { .. } | TailJump { callee: Callee::Direct { .. }, .. } => Jmp_rel32_64,
        TailJump { .. } | JumpTable { .. } => Jmp_rm64,
        Call { callee: Callee::Direct { .. }, .. } | Probe { .. } => Call_rel32_64,
        Call { .. } => Call_rm64,
        ProbeLoop { .. } => Jne_rel8_64,
        Ret { .. } => Retnq,
        Trap {} => Ud2,
        Invoke(_) | TailInvoke(_) | Return { .. } | VaStart { .. } | VaArg { .. } => {
            unreachable!("`x86-final` has its calls lowered")
        }
    }
}

/// The opcodes for integers of 1, 2, 4 and 8 bytes.
pub type Row = [Code; 4];

pub fn by_size(size: Size, row: Row) -> Code {
    row[size as usize]
}

/// Chooses between the opcodes for 4 bytes and for 8.
fn by_width(size: Size, narrow: Code, wide: Code) -> Code {
    if size.bytes() == 4 { narrow } else { wide }
}

fn mov(size: Size, dest: &Operand, src: &Operand) -> Code {
    use Code::*;
    if size.is_float() {
        return match (dest, src) {
            // A move of the whole register need not wait for what it held.
            (Reg(_), Reg(_)) => Movaps_xmm_xmmm128,
            (Reg(_), _) if size == Oword => Movups_xmm_xmmm128,
            _ if size == Oword => Movups_xmmm128_xmm,
            (Reg(_), _) => by_width(size, Movss_xmm_xmmm32, Movsd_xmm_xmmm64),
            _ => by_width(size, Movss_xmmm32_xmm, Movsd_xmmm64_xmm),
        };
    }
    let row = match (dest, src) {
        _ if src.is_wide_imm() => return Mov_r64_imm64,
        (Reg(_), Imm(_)) => [Mov_r8_imm8, Mov_r16_imm16, Mov_r32_imm32, Mov_rm64_imm32],
        (_, Imm(_)) => [Mov_rm8_imm8, Mov_rm16_imm16, Mov_rm32_imm32, Mov_rm64_imm32],
        (_, Reg(_)) => [Mov_rm8_r8, Mov_rm16_r16, Mov_rm32_r32, Mov_rm64_r64],
        _ => [Mov_r8_rm8, Mov_r16_rm16, Mov_r32_rm32, Mov_r64_rm64],
    };
    by_size(size, row)
}

fn locked(op: LockedOp) -> Row {
    use Code::*;
    match op {
        LockedOp::Exchange => [Xchg_rm8_r8, Xchg_rm16_r16, Xchg_rm32_r32, Xchg_rm64_r64],
        LockedOp::ExchangeAdd => [Xadd_rm8_r8, Xadd_rm16_r16, Xadd_rm32_r32, Xadd_rm64_r64],
        LockedOp::CompareExchange => {
            [Cmpxchg_rm8_r8, Cmpxchg_rm16_r16, Cmpxchg_rm32_r32, Cmpxchg_rm64_r64]
        }
    }
}

fn extend(signed: bool, from: Size, size: Size) -> Code {
    use Code::*;
    match (signed, from, size) {
        (true, Byte, Word) => Movsx_r16_rm8,
        (true, Byte, _) => by_width(size, Movsx_r32_rm8, Movsx_r64_rm8),
        (true, Word, _) => by_width(size, Movsx_r32_rm16, Movsx_r64_rm16),
        (true, ..) => Movsxd_r64_rm32,
        (false, Byte, Word) => Movzx_r16_rm8,
        (false, Byte, _) => by_width(size, Movzx_r32_rm8, Movzx_r64_rm8),
        (false, ..) => by_width(size, Movzx_r32_rm16, Movzx_r64_rm16),
    }
}

fn test(size: Size, left: &Operand, right: &Operand) -> Code {
    use Code::*;
    let row = match (left, right) {
        (Reg(x86::Reg::Rax), Imm(_)) => {
            [Test_AL_imm8, Test_AX_imm16, Test_EAX_imm32, Test_RAX_imm32]
        }
        (_, Imm(_)) => [Test_rm8_imm8, Test_rm16_imm16, Test_rm32_imm32, Test_rm64_imm32],
        _ => [Test_rm8_r8, Test_rm16_r16, Test_rm32_r32, Test_rm64_r64],
    };
    by_size(size, row)
}

fn shift(op: ShiftOp, size: Size, count: &Operand) -> Code {
    use Code::*;
    let [by_one, by_constant, by_register] = match op {
        ShiftOp::Shl => [
            [Shl_rm8_1, Shl_rm16_1, Shl_rm32_1, Shl_rm64_1],
            [Shl_rm8_imm8, Shl_rm16_imm8, Shl_rm32_imm8, Shl_rm64_imm8],
            [Shl_rm8_CL, Shl_rm16_CL, Shl_rm32_CL, Shl_rm64_CL],
        ],
        ShiftOp::Shr => [
            [Shr_rm8_1, Shr_rm16_1, Shr_rm32_1, Shr_rm64_1],
            [Shr_rm8_imm8, Shr_rm16_imm8, Shr_rm32_imm8, Shr_rm64_imm8],
            [Shr_rm8_CL, Shr_rm16_CL, Shr_rm32_CL, Shr_rm64_CL],
        ],
        ShiftOp::Sar => [
            [Sar_rm8_1, Sar_rm16_1, Sar_rm32_1, Sar_rm64_1],
            [Sar_rm8_imm8, Sar_rm16_imm8, Sar_rm32_imm8, Sar_rm64_imm8],
            [Sar_rm8_CL, Sar_rm16_CL, Sar_rm32_CL, Sar_rm64_CL],
        ],
        ShiftOp::Rol => [
            [Rol_rm8_1, Rol_rm16_1, Rol_rm32_1, Rol_rm64_1],
            [Rol_rm8_imm8, Rol_rm16_imm8, Rol_rm32_imm8, Rol_rm64_imm8],
            [Rol_rm8_CL, Rol_rm16_CL, Rol_rm32_CL, Rol_rm64_CL],
        ],
    };
    match count {
        Imm(1) => by_size(size, by_one),
        Imm(_) => by_size(size, by_constant),
        _ => by_size(size, by_register),
    }
}

/// The opcodes that test one condition.
struct Conditional {
    short_jump: Code,
    near_jump: Code,
    set: Code,
    moves: [Code; 2],
}

impl Conditional {
    fn on(cond: Cond) -> Conditional {
        use Code::*;
        let (short_jump, near_jump, set, narrow, wide) = match cond {
            Cond::Eq => (Je_rel8_64, Je_rel32_64, Sete_rm8, Cmove_r32_rm32, Cmove_r64_rm64),
            Cond::Ne => (Jne_rel8_64, Jne_rel32_64, Setne_rm8, Cmovne_r32_rm32, Cmovne_r64_rm64),
            Cond::Lt => (Jl_rel8_64, Jl_rel32_64, Setl_rm8, Cmovl_r32_rm32, Cmovl_r64_rm64),
            Cond::Ge => (Jge_rel8_64, Jge_rel32_64, Setge_rm8, Cmovge_r32_rm32, Cmovge_r64_rm64),
            Cond::Le => (Jle_rel8_64, Jle_rel32_64, Setle_rm8, Cmovle_r32_rm32, Cmovle_r64_rm64),
            Cond::Gt => (Jg_rel8_64, Jg_rel32_64, Setg_rm8, Cmovg_r32_rm32, Cmovg_r64_rm64),
            Cond::Below => (Jb_rel8_64, Jb_rel32_64, Setb_rm8, Cmovb_r32_rm32, Cmovb_r64_rm64),
            Cond::AboveEq => {
                (Jae_rel8_64, Jae_rel32_64, Setae_rm8, Cmovae_r32_rm32, Cmovae_r64_rm64)
            }
            Cond::BelowEq => {
                (Jbe_rel8_64, Jbe_rel32_64, Setbe_rm8, Cmovbe_r32_rm32, Cmovbe_r64_rm64)
            }
            Cond::Above => (Ja_rel8_64, Ja_rel32_64, Seta_rm8, Cmova_r32_rm32, Cmova_r64_rm64),
            Cond::Parity => (Jp_rel8_64, Jp_rel32_64, Setp_rm8, Cmovp_r32_rm32, Cmovp_r64_rm64),
            Cond::Sign => (Js_rel8_64, Js_rel32_64, Sets_rm8, Cmovs_r32_rm32, Cmovs_r64_rm64),
            Cond::NoSign => {
                (Jns_rel8_64, Jns_rel32_64, Setns_rm8, Cmovns_r32_rm32, Cmovns_r64_rm64)
            }
            Cond::Overflow => (Jo_rel8_64, Jo_rel32_64, Seto_rm8, Cmovo_r32_rm32, Cmovo_r64_rm64),
            Cond::NoOverflow => {
                (Jno_rel8_64, Jno_rel32_64, Setno_rm8, Cmovno_r32_rm32, Cmovno_r64_rm64)
            }
            Cond::NoParity => {
                (Jnp_rel8_64, Jnp_rel32_64, Setnp_rm8, Cmovnp_r32_rm32, Cmovnp_r64_rm64)
            }
        };
        Conditional { short_jump, near_jump, set, moves: [narrow, wide] }
    }
}

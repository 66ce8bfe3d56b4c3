//! The opcodes of the instructions on vectors.

use iced_x86::Code;

use sic_tac::MemoryType::{F32, F64, I8, I16, I32, U8};
use sic_x86::{LaneOp, PackedOp};

pub fn opcode(PackedOp { op, lane }: PackedOp) -> Code {
    use Code::*;
    use LaneOp::*;
    match (op, lane) {
        (Add, F32) => Addps_xmm_xmmm128,
        (Add, F64) => Addpd_xmm_xmmm128,
        (Add, I8) => Paddb_xmm_xmmm128,
        (Add, I16) => Paddw_xmm_xmmm128,
        (Add, I32) => Paddd_xmm_xmmm128,
        (Add, _) => Paddq_xmm_xmmm128,
        (Sub, F32) => Subps_xmm_xmmm128,
        (Sub, F64) => Subpd_xmm_xmmm128,
        (Sub, I8) => Psubb_xmm_xmmm128,
        (Sub, I16) => Psubw_xmm_xmmm128,
        (Sub, I32) => Psubd_xmm_xmmm128,
        (Sub, _) => Psubq_xmm_xmmm128,
        (Mul, F32) => Mulps_xmm_xmmm128,
        (Mul, F64) => Mulpd_xmm_xmmm128,
        (Mul, _) => Pmullw_xmm_xmmm128,
        (Div, F32) => Divps_xmm_xmmm128,
        (Div, _) => Divpd_xmm_xmmm128,
        (Min, F32) => Minps_xmm_xmmm128,
        (Min, F64) => Minpd_xmm_xmmm128,
        (Min, U8) => Pminub_xmm_xmmm128,
        (Min, _) => Pminsw_xmm_xmmm128,
        (Max, F32) => Maxps_xmm_xmmm128,
        (Max, F64) => Maxpd_xmm_xmmm128,
        (Max, U8) => Pmaxub_xmm_xmmm128,
        (Max, _) => Pmaxsw_xmm_xmmm128,
        (Equal, I8) => Pcmpeqb_xmm_xmmm128,
        (Equal, I16) => Pcmpeqw_xmm_xmmm128,
        (Equal, I32) => Pcmpeqd_xmm_xmmm128,
        (Equal | Less | LessOrEqual, F32) => Cmpps_xmm_xmmm128_imm8,
        (Equal | Less | LessOrEqual, _) => Cmppd_xmm_xmmm128_imm8,
        (Greater, I8) => Pcmpgtb_xmm_xmmm128,
        (Greater, I16) => Pcmpgtw_xmm_xmmm128,
        (Greater, _) => Pcmpgtd_xmm_xmmm128,
        (And, _) => Pand_xmm_xmmm128,
        (AndNot, _) => Pandn_xmm_xmmm128,
        (Or, _) => Por_xmm_xmmm128,
        (Xor, _) => Pxor_xmm_xmmm128,
        (Shl, I16) => Psllw_xmm_xmmm128,
        (Shl, I32) => Pslld_xmm_xmmm128,
        (Shl, _) => Psllq_xmm_xmmm128,
        (Shr, I16) => Psrlw_xmm_xmmm128,
        (Shr, I32) => Psrld_xmm_xmmm128,
        (Shr, _) => Psrlq_xmm_xmmm128,
        (Sar, I16) => Psraw_xmm_xmmm128,
        (Sar, _) => Psrad_xmm_xmmm128,
        (MulLow, _) => Pmuludq_xmm_xmmm128,
        (MulPairs, _) => Pmaddwd_xmm_xmmm128,
        (Lows, _) => Punpcklqdq_xmm_xmmm128,
        (Highs, _) => Punpckhqdq_xmm_xmmm128,
    }
}

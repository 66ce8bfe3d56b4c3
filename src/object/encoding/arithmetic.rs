//! The opcodes of the arithmetic and logical instructions, which all come in the same five forms.

use iced_x86::Code;

use super::opcodes::{Row, by_size};
use sic_x86::Operand::{Imm, Reg};
use sic_x86::Reg::Rax;
use sic_x86::Size::Byte;
use sic_x86::{Operand, Size};

/// The opcodes of one operation on two integers, by what its second operand is.
pub struct Arithmetic {
    from_register: Row,
    from_memory: Row,
    /// An immediate that fits in a byte.
    small: Row,
    large: Row,
    /// A large immediate, where the first operand is rax or a part of it.
    to_rax: Row,
}

impl Arithmetic {
    pub fn opcode(&self, size: Size, dest: &Operand, src: &Operand) -> Code {
        let row = match (dest, src) {
            (_, Imm(-128..=127)) if size != Byte => self.small,
            (Reg(Rax), Imm(_)) => self.to_rax,
            (_, Imm(_)) => self.large,
            (_, Reg(_)) => self.from_register,
            _ => self.from_memory,
        };
        by_size(size, row)
    }
}

pub const ADD: Arithmetic = Arithmetic {
    from_register: [Code::Add_rm8_r8, Code::Add_rm16_r16, Code::Add_rm32_r32, Code::Add_rm64_r64],
    from_memory: [Code::Add_r8_rm8, Code::Add_r16_rm16, Code::Add_r32_rm32, Code::Add_r64_rm64],
    small: [Code::Add_rm8_imm8, Code::Add_rm16_imm8, Code::Add_rm32_imm8, Code::Add_rm64_imm8],
    large: [Code::Add_rm8_imm8, Code::Add_rm16_imm16, Code::Add_rm32_imm32, Code::Add_rm64_imm32],
    to_rax: [Code::Add_AL_imm8, Code::Add_AX_imm16, Code::Add_EAX_imm32, Code::Add_RAX_imm32],
};

pub const SUB: Arithmetic = Arithmetic {
    from_register: [Code::Sub_rm8_r8, Code::Sub_rm16_r16, Code::Sub_rm32_r32, Code::Sub_rm64_r64],
    from_memory: [Code::Sub_r8_rm8, Code::Sub_r16_rm16, Code::Sub_r32_rm32, Code::Sub_r64_rm64],
    small: [Code::Sub_rm8_imm8, Code::Sub_rm16_imm8, Code::Sub_rm32_imm8, Code::Sub_rm64_imm8],
    large: [Code::Sub_rm8_imm8, Code::Sub_rm16_imm16, Code::Sub_rm32_imm32, Code::Sub_rm64_imm32],
    to_rax: [Code::Sub_AL_imm8, Code::Sub_AX_imm16, Code::Sub_EAX_imm32, Code::Sub_RAX_imm32],
};

pub const ADC: Arithmetic = Arithmetic {
    from_register: [Code::Adc_rm8_r8, Code::Adc_rm16_r16, Code::Adc_rm32_r32, Code::Adc_rm64_r64],
    from_memory: [Code::Adc_r8_rm8, Code::Adc_r16_rm16, Code::Adc_r32_rm32, Code::Adc_r64_rm64],
    small: [Code::Adc_rm8_imm8, Code::Adc_rm16_imm8, Code::Adc_rm32_imm8, Code::Adc_rm64_imm8],
    large: [Code::Adc_rm8_imm8, Code::Adc_rm16_imm16, Code::Adc_rm32_imm32, Code::Adc_rm64_imm32],
    to_rax: [Code::Adc_AL_imm8, Code::Adc_AX_imm16, Code::Adc_EAX_imm32, Code::Adc_RAX_imm32],
};

pub const SBB: Arithmetic = Arithmetic {
    from_register: [Code::Sbb_rm8_r8, Code::Sbb_rm16_r16, Code::Sbb_rm32_r32, Code::Sbb_rm64_r64],
    from_memory: [Code::Sbb_r8_rm8, Code::Sbb_r16_rm16, Code::Sbb_r32_rm32, Code::Sbb_r64_rm64],
    small: [Code::Sbb_rm8_imm8, Code::Sbb_rm16_imm8, Code::Sbb_rm32_imm8, Code::Sbb_rm64_imm8],
    large: [Code::Sbb_rm8_imm8, Code::Sbb_rm16_imm16, Code::Sbb_rm32_imm32, Code::Sbb_rm64_imm32],
    to_rax: [Code::Sbb_AL_imm8, Code::Sbb_AX_imm16, Code::Sbb_EAX_imm32, Code::Sbb_RAX_imm32],
};

pub const AND: Arithmetic = Arithmetic {
    from_register: [Code::And_rm8_r8, Code::And_rm16_r16, Code::And_rm32_r32, Code::And_rm64_r64],
    from_memory: [Code::And_r8_rm8, Code::And_r16_rm16, Code::And_r32_rm32, Code::And_r64_rm64],
    small: [Code::And_rm8_imm8, Code::And_rm16_imm8, Code::And_rm32_imm8, Code::And_rm64_imm8],
    large: [Code::And_rm8_imm8, Code::And_rm16_imm16, Code::And_rm32_imm32, Code::And_rm64_imm32],
    to_rax: [Code::And_AL_imm8, Code::And_AX_imm16, Code::And_EAX_imm32, Code::And_RAX_imm32],
};

pub const OR: Arithmetic = Arithmetic {
    from_register: [Code::Or_rm8_r8, Code::Or_rm16_r16, Code::Or_rm32_r32, Code::Or_rm64_r64],
    from_memory: [Code::Or_r8_rm8, Code::Or_r16_rm16, Code::Or_r32_rm32, Code::Or_r64_rm64],
    small: [Code::Or_rm8_imm8, Code::Or_rm16_imm8, Code::Or_rm32_imm8, Code::Or_rm64_imm8],
    large: [Code::Or_rm8_imm8, Code::Or_rm16_imm16, Code::Or_rm32_imm32, Code::Or_rm64_imm32],
    to_rax: [Code::Or_AL_imm8, Code::Or_AX_imm16, Code::Or_EAX_imm32, Code::Or_RAX_imm32],
};

pub const XOR: Arithmetic = Arithmetic {
    from_register: [Code::Xor_rm8_r8, Code::Xor_rm16_r16, Code::Xor_rm32_r32, Code::Xor_rm64_r64],
    from_memory: [Code::Xor_r8_rm8, Code::Xor_r16_rm16, Code::Xor_r32_rm32, Code::Xor_r64_rm64],
    small: [Code::Xor_rm8_imm8, Code::Xor_rm16_imm8, Code::Xor_rm32_imm8, Code::Xor_rm64_imm8],
    large: [Code::Xor_rm8_imm8, Code::Xor_rm16_imm16, Code::Xor_rm32_imm32, Code::Xor_rm64_imm32],
    to_rax: [Code::Xor_AL_imm8, Code::Xor_AX_imm16, Code::Xor_EAX_imm32, Code::Xor_RAX_imm32],
};

pub const CMP: Arithmetic = Arithmetic {
    from_register: [Code::Cmp_rm8_r8, Code::Cmp_rm16_r16, Code::Cmp_rm32_r32, Code::Cmp_rm64_r64],
    from_memory: [Code::Cmp_r8_rm8, Code::Cmp_r16_rm16, Code::Cmp_r32_rm32, Code::Cmp_r64_rm64],
    small: [Code::Cmp_rm8_imm8, Code::Cmp_rm16_imm8, Code::Cmp_rm32_imm8, Code::Cmp_rm64_imm8],
    large: [Code::Cmp_rm8_imm8, Code::Cmp_rm16_imm16, Code::Cmp_rm32_imm32, Code::Cmp_rm64_imm32],
    to_rax: [Code::Cmp_AL_imm8, Code::Cmp_AX_imm16, Code::Cmp_EAX_imm32, Code::Cmp_RAX_imm32],
};

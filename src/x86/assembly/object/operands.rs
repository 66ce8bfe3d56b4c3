//! Reads the operands of an instruction: `rax`, `dword [rbp-4]`, `strict near .loop`.

use super::{File, FixupKind};
use crate::Size::{self, Byte, Dword, Oword, Qword};
use crate::assembly::expression::Sum;
use crate::assembly::nasm::operands::base_and_index;
use crate::assembly::token::Cursor;
use crate::assembly::{Problem, Reading, words};
use crate::machine::Action;
use crate::{Class, Reach, Reg};

const HIGH_BYTES: [(&str, Reg); 4] =
    [("ah", Reg::Rax), ("ch", Reg::Rcx), ("dh", Reg::Rdx), ("bh", Reg::Rbx)];

/// An operand as it is written.
#[derive(Clone)]
pub(super) struct Operand {
    pub form: Form,
    /// What a register's name or a keyword says.
    pub size: Option<Size>,
    pub reach: Option<Reach>,
    /// Whether nasm is told not to choose a shorter encoding.
    pub is_strict: bool,
    /// What `wrt` asks for.
    pub through: Option<FixupKind>,
}

#[derive(Clone)]
pub(super) enum Form {
    /// Its number in machine code, which for `ah` is that of `spl`.
    Register {
        number: u8,
        class: Class,
        is_high: bool,
    },
    Constant(Sum),
    Memory(Address),
    /// Memory after `tword`.
    TenBytes(Address),
    /// A register of the x87, by its distance from the top of that stack.
    Stacked(u8),
}

#[derive(Clone)]
pub(super) struct Address {
    pub base: Option<Reg>,
    pub index: Option<(Reg, Size)>,
    pub offset: Sum,
    pub is_relative: bool,
    /// Whether its registers have 32 bits.
    pub is_short: bool,
}

impl Operand {
    /// One with no keywords.
    pub fn of(form: Form) -> Operand {
        Operand { form, size: None, reach: None, is_strict: false, through: None }
    }

    pub fn constant(&self) -> Option<&Sum> {
        if let Form::Constant(sum) = &self.form { Some(sum) } else { None }
    }

    /// Whether it is `spl`, `bpl`, `sil` or `dil`, which only a REX prefix tells from `ah` to `bh`.
    pub fn needs_rex(&self) -> bool {
        self.size == Some(Byte)
            && matches!(self.form, Form::Register { number: 4.., is_high: false, .. })
    }

    /// Whether it is a register that holds a value of `size`.
    pub fn is_register(&self, size: Size) -> bool {
        matches!(self.form, Form::Register { class, .. } if class == size.class())
            && (size.is_float() || self.size == Some(size))
    }

    pub fn is_memory_of_no_size(&self) -> bool {
        matches!(self.form, Form::Memory(_)) && self.size.is_none()
    }
}

impl<'a> File<'a> {
    /// The rest of the line. nasm allows a comma at its end.
    pub(super) fn operands(
        &mut self,
        action: Action,
        cursor: &mut Cursor<'_, 'a>,
    ) -> Reading<Vec<Operand>> {
        let mut operands = Vec::with_capacity(3);
        while !cursor.at_end() && (operands.is_empty() || cursor.eat(",") && !cursor.at_end()) {
            // The address of `lea` needs no brackets.
            let is_bare = action == Action::Lea
                && operands.len() == 1
                && cursor
                    .rest()
                    .iter()
                    .all(|it| it.text != "[" && words::register(it.text).is_none());
            let operand = match is_bare {
                true => Operand::of(Form::Memory(self.address(cursor)?)),
                false if matches!(action, Action::X87(_)) => self.x87_operand(cursor)?,
                false => self.operand(cursor)?,
            };
            let is_target = matches!(action, Action::Jump | Action::JumpIf(_) | Action::Call(_))
                && !matches!(operand.form, Form::Register { .. });
            if operand.reach.is_some() && !is_target {
                return Err(Problem::wrong("`short` and `near` are only for the target of a jump"));
            }
            operands.push(operand);
        }
        Ok(operands)
    }

    fn x87_operand(&mut self, cursor: &mut Cursor<'_, 'a>) -> Reading<Operand> {
        if let Some(number) = ["st0", "st1"].into_iter().position(|name| cursor.eat(name)) {
            return Ok(Operand::of(Form::Stacked(number as u8)));
        } else if !cursor.eat("tword") {
            return self.operand(cursor);
        }
        cursor.expect("[")?;
        let address = self.address(cursor)?;
        cursor.expect("]").map(|()| Operand::of(Form::TenBytes(address)))
    }

    fn operand(&mut self, cursor: &mut Cursor<'_, 'a>) -> Reading<Operand> {
        let (mut size, mut reach, mut is_strict) = (None, None, false);
        loop {
            if let Some(stated) =
                words::SIZES.into_iter().chain([Oword]).find(|it| cursor.eat(it.keyword()))
            {
                size = size.or(Some(stated));
            } else if let Some(stated) =
                [Reach::Short, Reach::Near].into_iter().find(|it| cursor.eat(it.keyword()))
            {
                reach = Some(stated);
            } else if cursor.eat("strict") {
                is_strict = true;
            } else {
                break;
            }
        }
        let mut register = |reg: Reg, own: Size, is_high: bool| {
            if size.replace(own).is_some_and(|stated| stated != own) {
                return Err(Problem::wrong(format!("this register is a {own}")));
            }
            Ok(Form::Register {
                number: reg.number() + 4 * u8::from(is_high),
                class: reg.class(),
                is_high,
            })
        };
        let mut through = None;
        let form = if let Some((_, reg)) = HIGH_BYTES.into_iter().find(|it| cursor.eat(it.0)) {
            register(reg, Byte, true)?
        } else if cursor.eat("[") {
            let address = self.address(cursor)?;
            if address.is_relative && cursor.eat("wrt") {
                through = cursor.expect("..got").map(|()| Some(FixupKind::Indirect))?;
            }
            cursor.expect("]").map(|()| Form::Memory(address))?
        } else {
            let sum = self.names.expression(cursor)?;
            if cursor.eat("wrt") {
                through = cursor.expect("..plt").map(|()| Some(FixupKind::Call))?;
            }
            match sum.registers[..] {
                [] => Form::Constant(sum),
                [(reg, own, 1)] if sum.number == 0 && sum.section.is_none() => {
                    register(reg, own, false)?
                }
                _ => {
                    return Err(Problem::wrong(
                        "a register stands alone, or in the brackets of an address",
                    ));
                }
            }
        };
        Ok(Operand { form, size, reach, is_strict, through })
    }

    fn address(&mut self, cursor: &mut Cursor<'_, 'a>) -> Reading<Address> {
        let stated = [("rel", true), ("abs", false)].into_iter().find(|it| cursor.eat(it.0));
        if cursor.at("fs") {
            return Err(Problem::doubtful("this assembler does not support thread-local data"));
        }
        let mut offset = self.names.expression(cursor)?;
        let registers = std::mem::take(&mut offset.registers);
        let all_have = |size| registers.iter().all(|register| register.1 == size);
        if !all_have(Qword) && !all_have(Dword) {
            return Err(Problem::wrong("an address is made of 64-bit registers"));
        }
        let (base, index) = match base_and_index(&registers)? {
            (_, Some((Reg::Rsp, _))) => return Err(Problem::wrong("rsp cannot be an index")),
            // An address with no base has 4 bytes of offset, so `[rax*2]` is shorter as `[rax+rax]`.
            (None, Some((index, Size::Word))) => (Some(index), Some((index, Byte))),
            parts => parts,
        };
        let is_relative = registers.is_empty()
            && (offset.section.is_some() || offset.is_unknown)
            && stated.map_or(self.pass.is_relative_by_default, |it| it.1);
        Ok(Address { base, index, offset, is_relative, is_short: !all_have(Qword) })
    }
}

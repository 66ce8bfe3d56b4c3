//! NASM's operands: `rax`, `dword [rbp-4]`, `short .loop`, `puts wrt ..plt`.

use crate::assembly::assembler::{Assembler, Section};
use crate::assembly::expression::Sum;
use crate::assembly::forms::{Address, Argument, Form};
use crate::assembly::length::length;
use crate::assembly::mnemonic::Mnemonic;
use crate::assembly::token::Cursor;
use crate::assembly::{Problem, Reading, words};
use crate::machine::{Action, Op};
use crate::{Reach, Reg, Size};

impl<'a> Assembler<'a> {
    pub(super) fn nasm_instruction(
        &mut self,
        mnemonic: Mnemonic,
        cursor: &mut Cursor<'_, 'a>,
    ) -> Reading<Op> {
        let is_jump = matches!(mnemonic.action, Action::Jump | Action::JumpIf(_));
        let is_transfer = is_jump || matches!(mnemonic.action, Action::Call(_));
        let is_strict = is_transfer
            && (cursor.is_ahead(1, "near") || cursor.is_ahead(1, "short"))
            && cursor.eat("strict");
        let reaches = [(Reach::Short, is_jump), (Reach::Near, is_transfer)];
        let reach = reaches
            .iter()
            .find(|(reach, fits)| *fits && cursor.eat(reach.keyword()))
            .map(|it| it.0);

        let (start, mut arguments) = (cursor.start(), Vec::new());
        if !cursor.at_end() {
            cursor.list(|cursor| {
                let start = cursor.start();
                // Of a sum that is cut to 32 bits, only the low halves matter.
                let is_cut = mnemonic.action == Action::Lea
                    && matches!(arguments[..], [Argument { size: Some(Size::Dword), .. }]);
                let argument = self.nasm_operand(cursor, is_cut);
                arguments.push(argument.map_err(|problem| problem.at(start..cursor.end()))?);
                Ok(())
            })?;
        }
        let target = match &arguments[..] {
            [Argument { form: Form::Constant(sum), .. }] if is_transfer => Some(sum),
            _ => None,
        };
        let section = target.and_then(|target| target.section);
        if section.is_some() && cursor.eat("wrt") {
            cursor.expect("..plt")?;
            self.require_elf("`wrt ..plt`")?;
            if section == Some(Section::Text) {
                return Err(Problem::wrong("`wrt ..plt` is only for a function of another file"));
            }
        }
        if !cursor.at_end() {
            return Err(cursor.expected("a comma or the end of the line"));
        }
        match (reach, target) {
            (Some(Reach::Short), Some(target)) if section == Some(Section::Text) => {
                self.lengths.expect_short(target.number as usize / 8, start..cursor.end());
            }
            (None, _) | (Some(Reach::Near), Some(_)) => {}
            (Some(reach), _) => {
                return Err(Problem::doubtful(format!(
                    "`{}` needs a label of this file",
                    reach.keyword()
                )));
            }
        }
        let op = self.form(mnemonic, &arguments)?;
        // nasm 3.00 and 3.01 take `near` for a hint, unless it is `strict`.
        let sure_reach = reach.filter(|&reach| is_strict || reach == Reach::Short);
        self.lengths.add(length(&op, &arguments, sure_reach));
        Ok(op)
    }

    pub(super) fn nasm_operand(
        &mut self,
        cursor: &mut Cursor<'_, 'a>,
        is_cut: bool,
    ) -> Reading<Argument> {
        let size =
            words::SIZES.into_iter().chain([Size::Oword]).find(|size| cursor.eat(size.keyword()));
        if cursor.eat("[") {
            let address = self.nasm_address(cursor, is_cut)?;
            return cursor.expect("]").map(|()| Argument { form: Form::Memory(address), size });
        }
        let tokens_left = cursor.rest().len();
        let sum = self.expression(cursor)?;
        match sum.registers[..] {
            [] => Ok(Argument { form: Form::Constant(sum), size }),
            [(reg, own, _)]
                if tokens_left == cursor.rest().len() + 1 && size.is_none_or(|it| it == own) =>
            {
                Ok(Argument::register(reg, own))
            }
            _ => {
                Err(Problem::doubtful("a register stands alone, or in the brackets of an address"))
            }
        }
    }

    fn nasm_address(&mut self, cursor: &mut Cursor<'_, 'a>, is_cut: bool) -> Reading<Address> {
        let stated = [("rel", true), ("abs", false)].into_iter().find(|(word, _)| cursor.eat(word));
        let mut offset = self.expression(cursor)?;
        let registers = std::mem::take(&mut offset.registers);
        let is_relative =
            stated.map_or(self.nasm.is_relative_by_default && registers.is_empty(), |it| it.1);
        if is_relative && (offset.section.is_none() || !registers.is_empty()) {
            return Err(Problem::doubtful("only a label can be reached from rip"));
        }
        let entry = match offset.section {
            Some(Section::Imports) => Some(offset.number.wrapping_mul(2)),
            Some(Section::ImportTable) => Some(offset.number.wrapping_sub(8)),
            _ => None,
        };
        if let Some(number) = entry.filter(|_| is_relative && cursor.eat("wrt")) {
            cursor.expect("..got")?;
            self.require_elf("`wrt ..got`")?;
            offset = Sum { section: Some(Section::ImportTable), number, ..offset };
        }
        let all_have = |size| registers.iter().all(|register| register.1 == size);
        if !(all_have(Size::Qword) || (is_cut && all_have(Size::Dword))) {
            let problem = Problem::wrong("an address is made of 64-bit registers");
            return Err(Problem { is_certain: !all_have(Size::Dword), ..problem });
        }
        let (base, index) = base_and_index(&registers)?;
        Ok(Address { base, index, offset, is_relative })
    }
}

/// A base, and an index with its scale.
type Registers = (Option<Reg>, Option<(Reg, Size)>);

/// The parts that the registers of a sum play in an address.
pub(in crate::assembly) fn base_and_index(registers: &[(Reg, Size, i64)]) -> Reading<Registers> {
    let scaled = |reg, scale| Size::new(scale).map(|scale| Some((reg, scale)));
    let parts = match registers[..] {
        [] => Some((None, None)),
        [(base, _, 1)] => Some((Some(base), None)),
        [(reg, _, scale @ (3 | 5 | 9))] => Some(Some(reg)).zip(scaled(reg, scale - 1)),
        [(index, _, scale)] => Some(None).zip(scaled(index, scale)),
        [(index, _, 1), (base @ Reg::Rsp, _, 1)] => Some(Some(base)).zip(scaled(index, 1)),
        [(base, _, 1), (index, _, scale)] | [(index, _, scale), (base, _, 1)] => {
            Some(Some(base)).zip(scaled(index, scale))
        }
        _ => None,
    };
    parts.ok_or_else(|| {
        let problem = Problem::wrong(
            "an address is `base + index * scale + offset`, with a scale of 1, 2, 4 or 8",
        );
        let may_cancel =
            registers.iter().any(|it| it.2 == 0) || matches!(registers[..], [a, b] if a.0 == b.0);
        Problem { is_certain: !may_cancel, ..problem }
    })
}

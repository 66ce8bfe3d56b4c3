//! Reads an instruction, and finds the first encoding that its operands fit.

use super::operands::{Form, Operand};
use super::{File, PATIENCE};
use crate::BinaryOp;
use crate::Reach;
use crate::Size::{self, Byte, Dword, Qword};
use crate::assembly::expression::Sum;
use crate::assembly::token::{Cursor, Token};
use crate::assembly::{Problem, Reading};
use crate::machine::opcodes::{self, Encoding, Field};
use crate::machine::{Action, IntegerOp};

/// The comparisons of floats that have names of their own, such as `cmpltps`, by their numbers.
const PREDICATES: [&str; 8] = ["eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord"];

pub(super) fn is_repeat(word: &Token) -> bool {
    ["rep", "repe", "repz"].iter().any(|prefix| word.text.eq_ignore_ascii_case(prefix))
}

pub(super) fn is_lock(word: &Token) -> bool {
    word.text.eq_ignore_ascii_case("lock")
}

/// The plain name and the constant that a name such as `cmpltps` stands for.
fn comparison(name: &str) -> Option<(String, i64)> {
    let rest = name.strip_prefix("cmp")?;
    let (predicate, kind) = rest.split_at_checked(rest.len().checked_sub(2)?)?;
    Some((format!("cmp{kind}"), PREDICATES.iter().position(|&it| it == predicate)? as i64))
}

/// Whether an instruction is `add` or `cmp` or one of their family, or `test`.
fn is_arithmetic(action: Action) -> bool {
    use Action::{Binary, Cmp, Integer, Test};
    action != Binary(BinaryOp::Imul)
        && matches!(action, Binary(_) | Cmp | Test | Integer(IntegerOp::WithCarry { .. }))
}

impl<'a> File<'a> {
    pub(super) fn instruction(
        &mut self,
        mut word: Token<'a>,
        cursor: &mut Cursor<'_, 'a>,
    ) -> Reading {
        if is_lock(&word) {
            self.emit(&[crate::LOCK_PREFIX], 1)?;
            word = cursor.word("an instruction")?;
        }
        let mut name = word.text.to_ascii_lowercase();
        if is_repeat(&word) {
            name = format!("rep {}", cursor.word("an instruction")?.text.to_ascii_lowercase());
        }
        let (name, predicate) =
            comparison(&name).map_or((name, None), |(name, it)| (name, Some(it)));
        let encodings = opcodes::encodings_of(&name);
        let Some(&Encoding { action, .. }) = encodings.clone().next() else {
            let problem =
                Problem::doubtful(format!("this assembler has no instruction `{}`", word.text));
            return Err(match cursor.at_end() {
                true => problem.help("if it is a label, it needs a colon"),
                false => problem.suggest(&name, opcodes::mnemonics()),
            });
        };
        let mut operands = self.operands(action, cursor)?;
        operands.extend(predicate.map(|number| Operand::of(Form::Constant(Sum::of(number)))));
        spell_out(&name, action, &mut operands);

        let reach = operands.first().map_or(Reach::Near, |target| self.reach(action, target));
        let mut fitting = encodings.filter(|encoding| fits(encoding, &operands, reach));
        let encoding = fitting.next().ok_or_else(|| {
            Problem::doubtful(format!("`{name}` does not take these operands, in these sizes"))
        })?;
        if let Some(position) = operands.iter().position(Operand::is_memory_of_no_size) {
            let is_open = !encoding.size.is_float()
                && fitting.any(|other| other.fields[position] != encoding.fields[position]);
            // nasm does not guess what a push or a pop moves, though only one size is of use.
            if is_open || matches!(action, Action::Push | Action::Pop) {
                return Err(Problem::wrong("nothing tells the size of the operand in memory")
                    .help("write `qword`, `dword`, `word` or `byte` before it"));
            }
        }
        let may_stretch = operands.first().is_some_and(|target| target.reach.is_none());
        self.encode(encoding, &operands, may_stretch)
    }

    /// How far a jump to `target` is to reach.
    fn reach(&self, action: Action, target: &Operand) -> Reach {
        let is_close = |target: &Sum| target.is_unknown || target.section == self.here().section;
        let may_be_short = matches!(action, Action::Jump | Action::JumpIf(_))
            && target.constant().is_some_and(is_close)
            && self.passes < PATIENCE
            && !self.long_jumps.contains(&self.pass.statement);
        target.reach.unwrap_or(if may_be_short { Reach::Short } else { Reach::Near })
    }
}

/// Writes out the forms that nasm has for short, and those that it makes shorter.
fn spell_out(name: &str, action: Action, operands: &mut Vec<Operand>) {
    let [dest, source] = &mut operands[..] else { return };
    let Some(constant) = source.constant() else { return };
    if name == "imul" {
        let factor = dest.clone();
        operands.insert(1, factor);
    } else if dest.is_memory_of_no_size() && (action == Action::Mov || is_arithmetic(action)) {
        // In `mov [rax], dword 1`, the constant tells the size. No constant has 8 bytes there.
        source.size = source.size.filter(|&size| size != Qword);
        dest.size = source.size;
    } else if action == Action::Mov
        && dest.is_register(Qword)
        && !source.is_strict
        && source.size.is_none_or(|size| size == Qword)
        && constant.is_number()
        && u32::try_from(constant.number).is_ok()
    {
        // A write of 4 bytes clears the rest of a register.
        (dest.size, source.size) = (Some(Dword), None);
    }
}

fn fits(encoding: &Encoding, operands: &[Operand], reach: Reach) -> bool {
    let fits = |(operand, &field): (&Operand, &Field)| {
        let is_memory = matches!(operand.form, Form::Memory(_));
        let is_memory_of =
            |size: Size| is_memory && operand.size.is_none_or(|own| own == size.integer());
        match field {
            Field::Register(size) | Field::OnlyRegister(size) | Field::InOpcode(size) => {
                operand.is_register(size)
            }
            Field::RegisterOrMemory(size) => operand.is_register(size) || is_memory_of(size),
            Field::OnlyMemory(size) => is_memory_of(size),
            Field::Address => is_memory,
            Field::TenBytes => matches!(operand.form, Form::TenBytes(_)),
            Field::Stacked(wanted) => matches!(operand.form, Form::Stacked(own) if own == wanted),
            Field::Implied(reg, size) => {
                operand.is_register(size)
                    && matches!(operand.form, Form::Register { number, .. } if number == reg.number())
            }
            Field::One => operand.size.is_none() && operand.constant() == Some(&Sum::of(1)),
            Field::Distance(size) => {
                operand.constant().is_some()
                    && operand.size.is_none_or(|it| it >= Dword)
                    && (reach == Reach::Short) == (size == Byte)
            }
            Field::Immediate { stored, used } => {
                let has_wider_form =
                    encoding.action == Action::Mov && operands[0].is_register(Qword);
                allows_size(encoding.action, operand, stored, used)
                    && operand.constant().is_some_and(|sum| match sum.section {
                        // The last form that is left is taken, and complains if the value is too large.
                        _ if stored == used || operand.size == Some(stored) => true,
                        _ if stored == Dword && !has_wider_form => true,
                        None => stored.holds(used.wrap(sum.number)),
                        Some(_) => false,
                    })
            }
        }
    };
    operands.len() == encoding.fields.len() && operands.iter().zip(&encoding.fields).all(fits)
}

/// Whether the size that is written before a constant lets it go in an immediate. Unless that is
/// `strict`, it may be the size of the operation, and the immediate shorter.
fn allows_size(action: Action, constant: &Operand, stored: Size, used: Size) -> bool {
    let may_shrink = !constant.is_strict || stored == Dword && action != Action::Mov;
    match constant.size {
        None => true,
        Some(Dword) if used == Qword && is_arithmetic(action) => false,
        Some(Dword) if action == Action::Push && may_shrink => true,
        Some(stated) => stated == stored || may_shrink && stated == used,
    }
}

//! The formats of `printf`.

mod decimal;
mod number;

use super::{Bits, Caller, Outcome};
use crate::Ty;
use crate::runtime::Extended;
use sic_core::framework::{Ending, Os, Resource};

/// The widest field, and the most digits.
const MAX_WIDTH: i64 = u16::MAX as i64 - 8;

/// What follows the format among a function's arguments.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arguments {
    /// The values to print.
    Given,
    /// A `va_list` of them.
    Listed,
}

/// Takes a format and its arguments, and gives the text.
pub(super) fn format(caller: &mut dyn Caller, arguments: Arguments) -> Outcome<Vec<u8>> {
    let format = caller.text_argument()?;
    let list = if arguments == Arguments::Listed { Some(caller.words::<1>()?[0]) } else { None };
    let mut formatter = Formatter { caller, list, rest: &format };
    let mut text = Vec::new();
    while let Some(byte) = formatter.take(|_| true) {
        match byte {
            b'%' => text.extend(formatter.conversion()?),
            _ => text.push(byte),
        }
    }
    Ok(text)
}

/// What stands between a `%` and its letter.
struct Field {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    /// The width of an integer.
    bits: u32,
    /// Whether it has a length, which makes characters wide.
    is_wide: bool,
}

impl Field {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    /// Fills the width, with zeros after the `prefix` if they are asked for and may be used.
    fn pad(&self, prefix: &str, body: &[u8], may_use_zeros: bool) -> Vec<u8> {
        let (prefix, missing) =
            (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + body.len()));
        if self.has(b'-') {
            [prefix, body, &vec![b' '; missing]].concat()
        } else if self.has(b'0') && may_use_zeros {
            [prefix, &vec![b'0'; missing], body].concat()
        } else {
            [&vec![b' '; missing], prefix, body].concat()
        }
    }
}

struct Formatter<'a, 'h> {
    caller: &'a mut dyn Caller<'h>,
    list: Option<u64>,
    rest: &'a [u8],
}

impl Formatter<'_, '_> {
    fn take(&mut self, wanted: impl Fn(&u8) -> bool) -> Option<u8> {
        let (&first, rest) = self.rest.split_first().filter(|(first, _)| wanted(first))?;
        self.rest = rest;
        Some(first)
    }

    fn take_all(&mut self, wanted: &[u8]) -> Vec<u8> {
        std::iter::from_fn(|| self.take(|byte| wanted.contains(byte))).collect()
    }

    fn argument(&mut self, ty: Ty) -> Outcome {
        let Some(list) = self.list else { return self.caller.argument(ty) };
        if self.caller.host().target.os == Os::Windows {
            self.list = Some(list.wrapping_add(8));
            return Ok(ty.wrap(self.caller.number(list, ty.cell().bytes())? as i64));
        }
        // The list holds how much of each kind of saved register is used, where the arguments on
        // the stack go on, and where the registers were saved.
        let [integers, floats, stack, saved] =
            [0, 4, 8, 16].map(|offset| list.wrapping_add(offset));
        let (counter, end, step) =
            if ty.is_float() { (floats, 176, 16) } else { (integers, 48, 8) };
        let used = self.caller.number(counter, 4)?;
        let address = if used < end {
            self.caller.store(counter, 4, Bits::known(used + step))?;
            self.caller.number(saved, 8)?.wrapping_add(used)
        } else {
            let next = self.caller.number(stack, 8)?;
            self.caller.store(stack, 8, Bits::known(next.wrapping_add(8)))?;
            next
        };
        Ok(ty.wrap(self.caller.number(address, ty.cell().bytes())? as i64))
    }

    /// An 80-bit float, which is passed in 16 aligned bytes of the stack.
    fn extended_argument(&mut self) -> Outcome<Extended> {
        let address = match self.list {
            None => self.caller.extended_argument()?,
            Some(list) => {
                let stack = list.wrapping_add(8);
                let next = self.caller.number(stack, 8)?.wrapping_add(15) & !15;
                self.caller.store(stack, 8, Bits::known(next.wrapping_add(16)))?;
                next
            }
        };
        let significand = self.caller.number(address, 8)?;
        Ok(Extended { significand, top: self.caller.number(address.wrapping_add(8), 2)? as u16 })
    }

    /// A width or a precision.
    fn amount(&mut self) -> Outcome {
        let amount = match self.take(|&byte| byte == b'*') {
            Some(_) => self.argument(Ty::I32)?,
            None => self.take_all(b"0123456789").iter().fold(0, |sum: i64, digit| {
                sum.saturating_mul(10).saturating_add((digit - b'0').into())
            }),
        };
        if amount.abs() > MAX_WIDTH { Err(Ending::Exhausted(Resource::Memory)) } else { Ok(amount) }
    }

    fn field(&mut self) -> Outcome<Field> {
        let (mut flags, width) = (self.take_all(b"-+ #0"), self.amount()?);
        flags.extend((width < 0).then_some(b'-'));
        let precision = match self.take(|&byte| byte == b'.') {
            Some(_) => usize::try_from(self.amount()?).ok(),
            None => None,
        };
        let length = self.take_all(b"hljzt");
        let bits = match &length[..] {
            b"hh" => 8,
            b"h" => 16,
            b"" => 32,
            b"l" if self.caller.host().target.os == Os::Windows => 32,
            _ => 64,
        };
        Ok(Field {
            flags,
            width: width.unsigned_abs() as usize,
            precision,
            bits,
            is_wide: !length.is_empty(),
        })
    }

    fn conversion(&mut self) -> Outcome<Vec<u8>> {
        let field = self.field()?;
        Ok(match self.take(|_| true).unwrap_or(b' ') {
            b'%' => vec![b'%'],
            b'c' if !field.is_wide => field.pad("", &[self.argument(Ty::I32)? as u8], false),
            b's' if !field.is_wide => {
                let address = self.argument(Ty::I64)? as u64;
                let limit = field.precision.map_or(u64::MAX, |limit| limit as u64);
                field.pad("", &self.caller.text(address, limit)?, false)
            }
            b'p' => match self.argument(Ty::I64)? {
                0 => field.pad("", b"(nil)", false),
                address => field.pad("0x", format!("{address:x}").as_bytes(), true),
            },
            letter @ (b'd' | b'i' | b'u' | b'o' | b'x' | b'X') => {
                let ty = if field.bits == 64 { Ty::I64 } else { Ty::I32 };
                field.integer(letter, self.argument(ty)?)
            }
            letter @ (b'f' | b'F' | b'e' | b'E' | b'g' | b'G') => {
                field.float(letter, Ty::F64.float(self.argument(Ty::F64)?))
            }
            b'L' if self.caller.host().target.os == Os::Linux
                && matches!(self.rest, [b'f' | b'F' | b'e' | b'E' | b'g' | b'G', ..]) =>
            {
                let letter = self.take(|_| true).expect("a letter follows");
                field.extended(letter, self.extended_argument()?)
            }
            other => {
                let what = format!("this use of `%{}` in a format", other.escape_ascii());
                return Err(Ending::Unsupported(what));
            }
        })
    }
}

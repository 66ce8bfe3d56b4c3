//! Puts a recorded run into words, for `sic sim --trace` and `sic explore` alike.

use super::{
    CODE_START, Cell, Content, DATA_START, EXIT_ADDRESS, Flags, Number, Pc, Program, STACK_TOP,
    StackFrame, Store,
};
use crate::{Class, Size};
use sic_core::framework::Sources;
use sic_core::framework::view::StackRow;
use sic_tac::runtime;

/// Describes the moments of a run of one program.
pub struct Describer<'a> {
    pub program: &'a Program<'a>,
    pub sources: &'a Sources,
}

impl Describer<'_> {
    /// What stands for a value of which no byte is defined.
    pub const UNDEFINED: &'static str = "?";

    /// The number of the source line that an instruction comes from, or nothing.
    pub fn line(&self, pc: Pc) -> String {
        let location = self.sources.locate(self.program.sites[pc as usize].span.start);
        location.map(|location| location.line.to_string()).unwrap_or_default()
    }

    /// A row for each cell of `frames`, and for each gap between them. `amend` may know more than
    /// the recorder of what lies at an address.
    pub fn stack(
        &self,
        frames: &[StackFrame],
        [rsp, rbp]: [u64; 2],
        mut amend: impl FnMut(u64, &mut StackRow),
    ) -> Vec<StackRow> {
        let row = |address: u64, value: String, label: String| {
            let pointers = match (address == rsp, address == rbp) {
                (true, true) => "rsp, rbp",
                (true, false) => "rsp",
                (false, true) => "rbp",
                (false, false) => "",
            };
            let (address, pointers) = (format!("{address:#x}"), pointers.to_owned());
            StackRow { frame: None, address, value, label, pointers }
        };
        let gap = |low: u64, high: u64| {
            row(low, String::new(), format!("{} bytes not written", high - low))
        };
        let mut rows = Vec::new();
        // The lowest address that has been drawn.
        let mut bottom = None;
        for StackFrame { function, left_out, cells } in frames {
            let mut heading = Some(function.as_str());
            if !left_out.is_empty() {
                let label = format!("{} bytes not shown", left_out.end - left_out.start);
                let row = row(left_out.start, "...".to_owned(), label);
                rows.push(StackRow { frame: heading.take(), ..row });
            }
            for &Cell { address, size, value, content } in cells {
                let end = address + u64::from(size.bytes());
                rows.extend(bottom.filter(|&bottom| bottom > end).map(|bottom| gap(end, bottom)));
                let class = match content {
                    Content::Copy(reg) | Content::Saved(reg) => reg.class(),
                    _ => Class::General,
                };
                let mut row = row(address, Self::number(value, class), self.content(content));
                row.frame = heading.take();
                amend(address, &mut row);
                rows.push(row);
                bottom = Some(address);
            }
        }
        rows.extend(bottom.filter(|&bottom| bottom > rsp).map(|bottom| gap(rsp, bottom)));
        rows
    }

    fn content(&self, content: Content) -> String {
        match content {
            Content::ReturnAddress(Some(pc)) => format!("return address (line {})", self.line(pc)),
            Content::ReturnAddress(None) => "return address (the end)".to_owned(),
            Content::Saved(reg) => format!("saved {reg}"),
            Content::Argument(number, Some(reg)) => format!("argument {number}, from {reg}"),
            Content::Argument(number, None) => format!("argument {number} of the callee"),
            Content::Copy(reg) => format!("from {reg}"),
            Content::LeftOver => "left over".to_owned(),
            Content::Other => String::new(),
        }
    }

    /// A value from a register of some class: an integer, or else a float.
    pub fn number(number: Option<Number>, class: Class) -> String {
        match (number, class) {
            (None, _) => Self::UNDEFINED.to_owned(),
            (Some(Number { bits, size: Size::Qword }), Class::Vector) => {
                format!("{:?}", f64::from_bits(bits as u64))
            }
            (Some(Number { bits, size: Size::Dword }), Class::Vector) => {
                format!("{:?}", f32::from_bits(bits as u32))
            }
            (Some(Number { bits, .. }), _) => Self::integer(bits),
        }
    }

    /// It is in hexadecimal if it is likely to be an address.
    fn integer(value: i64) -> String {
        let is_near = |start: u64| (value as u64).abs_diff(start) <= 1 << 16;
        let is_address = [CODE_START, DATA_START, STACK_TOP].into_iter().any(is_near)
            || value as u64 == EXIT_ADDRESS;
        let is_object = runtime::traced(value).is_none();
        if is_address || is_object { format!("{value:#x}") } else { value.to_string() }
    }

    /// A write to memory.
    pub fn store(store: &Store) -> String {
        match store {
            Store::Value(address, value) => {
                format!("[{address:#x}] = {}", Self::number(*value, Class::General))
            }
            Store::Bytes(bytes) => {
                format!("{} bytes written at {:#x}", bytes.end - bytes.start, bytes.start)
            }
        }
    }

    /// The flags that are set, and with a `?` those that are undefined.
    pub fn flags(flags: Flags) -> String {
        let named =
            Flags::NAMES.into_iter().filter_map(|(flag, name)| match flags.undefined & flag {
                0 => (flags.set & flag != 0).then(|| name.to_owned()),
                _ => Some(format!("{name}?")),
            });
        format!("{{{}}}", named.collect::<Vec<_>>().join(" "))
    }
}

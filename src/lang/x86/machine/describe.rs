//! Puts a recorded run into words, for `sic sim --trace` and `sic explore` alike.

use super::{CODE_START, Cell, Content, DATA_START, Flags, Pc, Program, STACK_TOP, StackFrame};
use crate::framework::Sources;
use crate::framework::view::StackRow;
use crate::lang::runtime;
use crate::lang::x86::{Class, Size};

/// Describes the moments of a run of one program.
pub struct Describer<'a> {
    pub program: &'a Program<'a>,
    pub sources: &'a Sources,
}

impl Describer<'_> {
    /// The number of the source line that an instruction comes from, or nothing.
    pub fn line(&self, pc: Pc) -> String {
        let location = self.sources.locate(self.program.sites[pc as usize].span.start);
        location.map(|location| location.line.to_string()).unwrap_or_default()
    }

    /// A row for each cell of `frames`, and for each stretch between them. `amend` may know more
    /// than the recorder of what lies at an address.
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
        for frame in frames {
            for (position, &Cell { address, size, value, content }) in
                frame.cells.iter().enumerate()
            {
                let end = address + u64::from(size.bytes());
                rows.extend(bottom.filter(|&bottom| bottom > end).map(|bottom| gap(end, bottom)));
                let value = match content {
                    Content::Copy(reg) if reg.class() == Class::Vector => Self::float(value, size),
                    _ => Self::value(value),
                };
                let mut row = row(address, value, self.content(content));
                row.frame = (position == 0).then(|| frame.function.as_str());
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
            Content::Other => String::new(),
        }
    }

    /// A number, in hexadecimal if it is likely to be an address.
    pub fn value(value: i64) -> String {
        let is_near = |start: u64| (value as u64).abs_diff(start) < 1 << 16;
        let is_address = [CODE_START, DATA_START, STACK_TOP].into_iter().any(is_near);
        let is_object = runtime::traced(value).is_none();
        if is_address || is_object { format!("{value:#x}") } else { value.to_string() }
    }

    /// The float that has these bits.
    pub fn float(bits: i64, size: Size) -> String {
        match size.bytes() {
            8 => format!("{:?}", f64::from_bits(bits as u64)),
            _ => format!("{:?}", f32::from_bits(bits as u32)),
        }
    }

    /// A write to memory.
    pub fn store((address, value): (u64, i64)) -> String {
        format!("[{address:#x}] = {}", Self::value(value))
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

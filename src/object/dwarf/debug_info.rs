//! What `-g` asks for: the name of each function, and the line of each instruction.
//!
//! `.debug_info` is a tree of debugging information entries (DIEs). Its root is the compilation
//! unit, which has a child for each function. `.debug_abbrev` says which attributes those have.
//! `.debug_line` is the line table, with a row wherever the code of a source line starts.
//! See DWARF 4, chapter 3 and section 6.2.

use std::path::Path;

use gimli::write::{AttributeValue, DwarfUnit, FileId, LineProgram, LineString, Sections};
use gimli::{Encoding, Format, LineEncoding};
use rustc_hash::FxHashMap;

use super::{ENCODABLE, SectionWriter, SourceLine, address_of};
use crate::encoding::Placed;
use crate::{Section, SectionKind};
use sic_core::framework::Sources;
use sic_tac::runtime::CLOSURE_MARK;
use sic_x86::{Final, Function};

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };
const PRODUCER: &str = concat!("sic ", env!("CARGO_PKG_VERSION"));

/// The sections for debuggers, or none if there is no code. The names of the source files are
/// relative to `folder`.
pub fn debug_sections(
    functions: &[Final],
    placed: &[Placed],
    sources: &Sources,
    folder: &Path,
) -> Vec<Section> {
    let Some(last) = placed.last() else { return Vec::new() };
    let code_bytes = last.blocks[0] + last.size - placed[0].blocks[0];
    let mut unit = CompilationUnit::new(sources, folder, code_bytes);
    for (position, (function, placed)) in functions.iter().zip(placed).enumerate() {
        unit.add_function(position, function, placed);
        unit.add_lines(position, function, placed);
    }

    let mut out = Sections::new(SectionWriter::new());
    unit.dwarf.write(&mut out).expect(ENCODABLE);
    vec![
        out.debug_abbrev.0.into_section(SectionKind::DebugAbbrev, placed),
        out.debug_info.0.into_section(SectionKind::DebugInfo, placed),
        out.debug_line.0.into_section(SectionKind::DebugLine, placed),
    ]
}

struct CompilationUnit<'a> {
    dwarf: DwarfUnit,
    sources: &'a Sources,
    /// The files that the line table lists so far, by name.
    files: FxHashMap<&'a str, FileId>,
}

impl<'a> CompilationUnit<'a> {
    /// The unit states no language. If it claimed to be C, perf would expect each name to be a
    /// symbol, and would take a function whose name is not for an inlined one.
    fn new(sources: &'a Sources, folder: &Path, code_bytes: u64) -> Self {
        let name = string(sources.files().next().map_or("", |file| &file.name).as_bytes());
        let folder = string(folder.as_os_str().as_encoded_bytes());
        let mut dwarf = DwarfUnit::new(ENCODING);
        dwarf.unit.line_program = LineProgram::new(
            ENCODING,
            LineEncoding::default(),
            LineString::String(folder.clone()),
            None,
            LineString::String(name.clone()),
            None,
        );
        let root = dwarf.unit.get_mut(dwarf.unit.root());
        root.set(gimli::DW_AT_producer, AttributeValue::String(PRODUCER.into()));
        root.set(gimli::DW_AT_name, AttributeValue::String(name));
        root.set(gimli::DW_AT_comp_dir, AttributeValue::String(folder));
        root.set(gimli::DW_AT_low_pc, AttributeValue::Address(address_of(0)));
        root.set(gimli::DW_AT_high_pc, AttributeValue::Udata(code_bytes));
        CompilationUnit { dwarf, sources, files: FxHashMap::default() }
    }

    fn add_function(&mut self, position: usize, function: &Function, placed: &Placed) {
        let declared = SourceLine::at(function.pos, self.sources);
        let declared = declared.map(|line| (self.file(line), line.number as u64));
        let unit = &mut self.dwarf.unit;
        let id = unit.add(unit.root(), gimli::DW_TAG_subprogram);
        let entry = unit.get_mut(id);
        entry.set(gimli::DW_AT_name, AttributeValue::String(string(name(function).as_bytes())));
        entry.set(gimli::DW_AT_external, AttributeValue::Flag(function.exported));
        if let Some((file, line)) = declared {
            entry.set(gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
            entry.set(gimli::DW_AT_decl_line, AttributeValue::Udata(line));
        }
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(address_of(position)));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(placed.size));
    }

    /// Adds a function's sequence of rows to the line table.
    fn add_lines(&mut self, position: usize, function: &Function, placed: &Placed) {
        self.dwarf.unit.line_program.begin_sequence(Some(address_of(position)));
        let mut current = SourceLine::at(function.pos, self.sources);
        if let Some(line) = current {
            self.add_row(0, line);
        }
        for (block, code) in function.blocks.iter().enumerate() {
            for (executed, inst) in code.insts.iter().enumerate() {
                let Some(line) = SourceLine::at(inst.pos, self.sources) else { continue };
                if current != Some(line) {
                    self.add_row(placed.offset(block, executed), line);
                    current = Some(line);
                }
            }
            // A debugger does not stop where a jump leads into the middle of a row, so the next
            // block starts a new one.
            current = None;
        }
        self.dwarf.unit.line_program.end_sequence(placed.size);
    }

    fn add_row(&mut self, offset: u64, line: SourceLine<'a>) {
        let file = self.file(line);
        let table = &mut self.dwarf.unit.line_program;
        let row = table.row();
        row.address_offset = offset;
        row.file = file;
        row.line = line.number as u64;
        table.generate_row();
    }

    fn file(&mut self, line: SourceLine<'a>) -> FileId {
        let table = &mut self.dwarf.unit.line_program;
        *self.files.entry(line.file).or_insert_with(|| {
            let name = LineString::String(string(line.file.as_bytes()));
            table.add_file(name, table.default_directory(), None)
        })
    }
}

/// Overloads all go by the name that they have in the source. A closure has none there.
fn name(function: &Function) -> &'static str {
    let name = function.name;
    let is_plain = name == function.symbol || name.as_str().contains(CLOSURE_MARK);
    if is_plain { name.as_str() } else { name.stem() }
}

/// A text as DWARF can hold it. A zero would end the string, and an empty string would end a list.
fn string(text: &[u8]) -> Vec<u8> {
    let end = text.iter().position(|&byte| byte == 0).unwrap_or(text.len());
    if end == 0 { b"?".to_vec() } else { text[..end].to_vec() }
}

//! The line table, which has a row wherever the code of a source line starts.
//!
//! See DWARF 4, section 6.2.

use gimli::write::{FileId, LineString};

use super::{Code, CompilationUnit, SourceLine, string};

impl<'a> CompilationUnit<'a> {
    /// Adds a function's sequence of rows.
    pub(super) fn add_lines(&mut self, code: Code) {
        let Code { function, placed, start, .. } = code;
        self.unit.line_program.begin_sequence(Some(start));
        let mut current = SourceLine::at(function.pos, self.sources);
        if let Some(line) = current {
            self.add_row(0, line, false);
        }
        let start_of_body = start_of_body(code);
        for (block, code) in function.blocks.iter().enumerate() {
            for (executed, inst) in code.insts.iter().enumerate() {
                let Some(line) = SourceLine::at(inst.pos, self.sources) else { continue };
                let ends_prologue = block == 0 && Some(executed) == start_of_body;
                if current != Some(line) || ends_prologue {
                    self.add_row(placed.offset(block, executed), line, ends_prologue);
                    current = Some(line);
                }
            }
            // A debugger does not stop where a jump leads into the middle of a row, so the next
            // block starts a new one.
            current = None;
        }
        self.unit.line_program.end_sequence(placed.size);
    }

    fn add_row(&mut self, offset: u64, line: SourceLine<'a>, ends_prologue: bool) {
        let file = self.file(line);
        let table = &mut self.unit.line_program;
        let row = table.row();
        row.address_offset = offset;
        row.file = file;
        row.line = line.number as u64;
        row.prologue_end = ends_prologue;
        table.generate_row();
    }

    pub(super) fn file(&mut self, line: SourceLine<'a>) -> FileId {
        let table = &mut self.unit.line_program;
        *self.files.entry(line.file).or_insert_with(|| {
            let name = LineString::String(string(line.file.as_bytes()));
            table.add_file(name, table.default_directory(), None)
        })
    }
}

/// How many instructions of the first block run until the parameters are in their places. A
/// breakpoint on the function goes there.
fn start_of_body(Code { function, description, .. }: Code) -> Option<usize> {
    let description = description.filter(|it| it.is_kept)?;
    let mut insts = function.blocks.first()?.insts.iter();
    insts.position(|inst| !description.is_prologue(inst.pos))
}

//! Assembly as text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use sic_core::framework::{
    FileFormat, Interpreter, Language, Pos, Printer, Symbol, Verdict, Violation,
};
use sic_x86::assembly::{self, HEADING};

/// A file of assembly for nasm.
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Nasm {
    /// The text of the file.
    pub text: String,
}

impl Language for Nasm {
    const NAME: &'static str = "nasm";
    const ABOUT: &'static str = "\
A file of x86-64 assembly for nasm.

A function opens with the line `; function NAME` and ends at an empty line.

- There are no control characters but tabs and newlines: nasm takes some for the end of a line.
- No comment ends in a backslash, which would make nasm skip the next line.";

    const FILE: Option<FileFormat<Self>> = Some(FileFormat {
        extension: "asm",
        read: |name, bytes, sources| Ok(Nasm { text: sources.add(name, &bytes)?.text }),
        bytes: |nasm| nasm.text.as_bytes(),
    });

    const INTERPRETER: Option<Interpreter<Self>> =
        Some(|nasm, host| assembly::interpret(&nasm.text, host));

    fn print(&self, out: &mut Printer) {
        let mut lines = self.text.lines().peekable();
        while let Some(line) = lines.next() {
            let Some(name) = line.strip_prefix(HEADING) else {
                out.line(line);
                continue;
            };
            out.function(Symbol::new(name.trim_end()), |out| {
                out.line(line);
                while let Some(line) = lines.next_if(|line| !line.trim().is_empty()) {
                    out.line(line);
                }
            });
        }
    }

    fn verify(&self) -> Verdict {
        for (number, line) in (1..).zip(self.text.split('\n')) {
            let fault = if line.contains(|c: char| c.is_ascii_control() && c != '\t') {
                "holds a control character"
            } else if line.contains(';') && line.ends_with('\\') {
                "has a comment that ends in a backslash"
            } else {
                continue;
            };
            let violation = Violation::new(format!("line {number} {fault}"));
            return Err(violation.at(line.trim().escape_debug(), Pos::NONE));
        }
        Ok(())
    }

    fn function_names(&self) -> Vec<String> {
        let names = self.text.lines().filter_map(|line| line.strip_prefix(HEADING));
        names.map(|name| name.trim_end().to_owned()).collect()
    }

    fn keep_function(&mut self, name: &str) {
        let is_meant = Symbol::meant_by(name, &self.function_names());
        let mut inside = false;
        let wanted = |line: &&str| {
            if let Some(opened) = line.strip_prefix(HEADING) {
                inside = is_meant(Symbol::new(opened.trim_end()));
            } else if line.trim().is_empty() {
                inside = false;
            }
            inside
        };
        self.text = self.text.split_inclusive('\n').filter(wanted).collect();
    }
}

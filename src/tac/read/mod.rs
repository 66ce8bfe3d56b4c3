//! Reads the text form of three-address code: what the printer writes, or the same by hand.
//!
//! ```text
//! export fn si_main(): i32 {
//!     n = 6 * 7               // The types, the first label and the numbers of names may be left out,
//!     call sic_out_int(n)     // and so may the `extern` line for a service of the runtime.
//!     return 0
//! }
//! ```
//!
//! It is recursive descent, with one declaration or instruction on each line. After a mistake it
//! goes on with the next line. The rules of the languages are left to their verifiers.

mod body;
mod constant;
mod declaration;
mod instruction;
mod scope;
mod token;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::{Extern, Function, Globals, runtime};
use declaration::{at_function, attribute, datum, extern_function, function_header};
use scope::{Signatures, signatures};
use sic_core::framework::{Combinators, Diagnostic, Error, Parsed, SourceText, Span, Symbol};
use token::{Cursor, NEWLINE, at_line_start, symbol, tokens};

pub(crate) fn program(source: &SourceText) -> Result<(Globals, Vec<Function>), Error> {
    let tokens = tokens(source);
    let mut program = Program { signatures: signatures(&tokens), ..Program::default() };
    let mut cursor = Cursor::new(&tokens);
    let read = cursor.until_end(|cursor| program.declaration(cursor), at_declaration);
    if !cursor.has_failed() {
        program.resolve_symbols(&cursor);
        program.check_entry(&cursor);
    }
    cursor.finish(read)?;
    Ok((program.globals, program.functions))
}

/// After a mistake outside a function, the lines of what may be meant as a body are skipped.
fn at_declaration(cursor: &Cursor) -> bool {
    let words = ["attribute", "const", "data", "export", "extern", "fn"];
    at_line_start(cursor)
        && words.into_iter().any(|word| cursor.at(word))
        && !instruction::at_assignment(cursor)
}

#[derive(Default)]
struct Program {
    globals: Globals,
    functions: Vec<Function>,
    signatures: Signatures,
    /// The line that declares each symbol.
    lines: FxHashMap<Symbol, Span>,
}

impl Program {
    fn declaration(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let start = cursor.span();
        if at_function(cursor) {
            let mut function = function_header(cursor)?;
            let header = cursor.since(start);
            self.declare(function.symbol, header, cursor);
            cursor.expect(NEWLINE)?;
            body::body(cursor, &mut function, header, &self.signatures)?;
            self.functions.push(function);
            return Ok(());
        }
        if cursor.eat("extern") {
            if !cursor.is_ahead(1, "(") && cursor.eat("data") {
                let symbol = symbol(cursor)?;
                self.declare(symbol, cursor.since(start), cursor);
                self.globals.outside_data.push(symbol);
            } else {
                let function = extern_function(cursor)?;
                self.declare(function.symbol, cursor.since(start), cursor);
                self.globals.externs.push(function);
            }
        } else if cursor.at("export") || cursor.at("data") || cursor.at("const") {
            let datum = datum(cursor)?;
            self.declare(datum.symbol, cursor.since(start), cursor);
            self.globals.data.push(datum);
        } else if cursor.eat("attribute") {
            self.globals.attributes.push(attribute(cursor)?);
        } else if cursor.eat("on") {
            ["the", "C", "library"].into_iter().try_for_each(|word| cursor.expect(word))?;
            self.globals.on_c_library = true;
        } else {
            let rule = "one starts with `fn`, `data`, `const`, `export`, `extern` or `attribute`";
            return Err(cursor.fail(cursor.expected("a declaration").note(rule)));
        }
        cursor.expect(NEWLINE)
    }

    fn declare(&mut self, symbol: Symbol, line: Span, cursor: &Cursor) {
        if let Some(first) = self.lines.insert(symbol, line) {
            let mistake = Diagnostic::error(format!("the symbol `{symbol}` is declared twice"));
            cursor.report(mistake.label(line, "").related(first, "first here"));
        }
    }

    /// Catches a forgotten `export`, of which the linker could say only that there is no `main`.
    fn check_entry(&self, cursor: &Cursor) {
        let is_entry = |it: &&Function| ["main", runtime::ENTRY].contains(&it.symbol.as_str());
        if let Some(Function { symbol, .. }) = self.functions.iter().find(is_entry)
            && !self.globals.on_c_library
            && !self.functions.iter().any(|function| function.exported)
        {
            let mistake = Diagnostic::error(format!("`{symbol}` is not exported"));
            let rule = format!("a program starts at `export fn {}(): i32`", runtime::ENTRY);
            cursor.report(mistake.label(self.lines[symbol], "").note(rule));
        }
    }

    /// Declares the services that the program uses without an `extern` line. Then checks the
    /// globals, since they keep no places by which the verifier could point at a line.
    fn resolve_symbols(&mut self, cursor: &Cursor) {
        let insts = self.functions.iter().flat_map(Function::insts);
        let in_code = insts.filter_map(|inst| inst.callee().or(inst.symbol()));
        let used: IndexSet<Symbol> = in_code.chain(self.globals.held_symbols()).collect();
        for symbol in used {
            if let Some(service) = runtime::service(symbol.as_str())
                && !self.lines.contains_key(&symbol)
            {
                self.lines.insert(symbol, Span::NONE);
                self.globals.declare(Extern::new(symbol, service.params.to_vec(), service.result));
            }
        }
        let verdict = self.globals.verify_each(self.functions.iter().map(|it| it.symbol));
        if let Err((symbol, violation)) = verdict {
            let line = self.lines.get(&symbol).copied().unwrap_or(Span::NONE);
            cursor.report(Diagnostic::error(violation.to_string()).label(line, ""));
        }
    }
}

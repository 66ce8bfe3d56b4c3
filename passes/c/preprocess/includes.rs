//! `#include`: finds a header, and reads it before the rest of the file that names it.
//!
//! Most headers are included many times and matter once. One whose whole text is inside
//! `#ifndef X` is not even scanned again while `X` is defined, which is known as the
//! multiple-include optimisation.

use std::path::{Path, PathBuf};

use super::conditions::Conditional;
use super::output::Move;
use super::scanner::{Dialect, Kind, Scanner, Token, spell};
use super::search::{Folder, own_header};
use super::{File, Outcome, Preprocessor};

/// A file that is being read.
pub struct Input<'a> {
    pub file: &'a File,
    pub scanner: Scanner<'a>,
    /// Whether the scanner has given no token of its line yet.
    pub is_at_line_start: bool,
    /// Where the latest directive starts.
    pub directive: u32,
    /// The conditionals that are open, from the outermost.
    pub conditionals: Vec<Conditional<'a>>,
    pub has_had_conditional: bool,
    pub is_system: bool,
    /// The index of the folder at which `#include_next` starts, if this file was searched for.
    next_folder: Option<usize>,
    /// The name of the file, and what is added to the numbers of its lines. `#line` changes them.
    pub name: &'a str,
    pub line_shift: i64,
    /// An offset of the written text and the number of its line, from which counting goes on.
    counted: (usize, i64),
}

impl<'a> Input<'a> {
    pub fn new(file: &'a File, dialect: Dialect) -> Input<'a> {
        Input {
            file,
            scanner: Scanner::new(file.text(), dialect),
            is_at_line_start: true,
            directive: 0,
            conditionals: Vec::new(),
            has_had_conditional: false,
            is_system: false,
            next_folder: None,
            name: &file.name,
            line_shift: 0,
            counted: (0, 1),
        }
    }

    /// Whether a `#line` has given the current lines another name or other numbers.
    pub fn is_renumbered(&self) -> bool {
        self.line_shift != 0 || self.name != self.file.name
    }

    /// The number of the line that holds an offset. Lines are counted only when this is asked.
    pub fn line_number(&mut self, offset: u32) -> i64 {
        let (to, (from, line)) = (self.file.written_offset(offset), self.counted);
        let between = &self.file.written.as_bytes()[from.min(to)..from.max(to)];
        let count = memchr::memchr_iter(b'\n', between).count() as i64;
        self.counted = (to, if to < from { line - count } else { line + count });
        self.counted.1 + self.line_shift
    }
}

/// What an `#include` asks for.
pub struct Header<'a> {
    pub name: &'a str,
    pub is_angled: bool,
    /// Whether the search goes on from where the current file was found, as for `#include_next`.
    pub is_next: bool,
}

impl<'a> Preprocessor<'a> {
    /// Obeys `#include`, or gcc's `#include_next` or `#import`.
    pub(super) fn include(&mut self, directive: &str) -> Outcome {
        let spelling = match self.input.scanner.header_name() {
            Some(spelling) => spelling,
            None => {
                let line = self.line_tokens();
                self.within(&line, Self::header_from_tokens)?
            }
        };
        self.expect_end_of_line(directive);
        if self.expansions.is_in_arguments {
            return Err(self.bad_directive("a file cannot be included in a macro's arguments"));
        } else if self.includers.len() + 1 >= self.options.most_includes {
            let limit = self.options.most_includes;
            let message = format!("`#include` is nested deeper than the limit of {limit}");
            return Err(self.bad_directive(message));
        }
        if self.options.lists_includes {
            self.write_directive(&format!("#{directive} {spelling}"), self.input.directive);
        }
        let header = Header::new(spelling, directive == "include_next");
        let Some(input) = self.find(&header, self.own_folder())? else {
            return self.miss(&header);
        };
        let file = input.file;
        if directive != "import" || !file.was_included.get() {
            self.enter_header(input)?;
        }
        self.files.once_only.extend((directive == "import").then_some(file));
        Ok(())
    }

    /// Reads the name of a header, with its quotes or brackets, where macros may make it.
    pub(super) fn header_from_tokens(&mut self) -> Outcome<&'a str> {
        let is_written_out = self.is_before("<");
        let mut tokens = vec![self.next_expanded()?];
        loop {
            match tokens[..] {
                [Token { kind: Kind::Str, text, .. }] if text.starts_with('"') => return Ok(text),
                [Token { text: "<", .. }, .., Token { text: ">", .. }] => {
                    return Ok(self.texts.alloc_str(&spell(tokens)));
                }
                [Token { text: "<", .. }, ..] if tokens[tokens.len() - 1].kind != Kind::End => {}
                _ => {
                    let message = "expected the name of a header, as `\"file.h\"` or `<file.h>`";
                    return Err(self.mistake(tokens[0], message));
                }
            }
            let token = if is_written_out { self.next_raw()? } else { self.next_expanded()? };
            tokens.push(Token { has_space: token.has_space && token.text != ">", ..token });
            self.check_length(tokens.len(), token)?;
        }
    }

    /// Reads the files that come before the main one: those of `-imacros`, the C library's
    /// predefined macros, and those of `-include`.
    pub(super) fn include_first(&mut self) -> Outcome {
        let options = self.options;
        self.output.is_muted = true;
        options.macro_files.iter().try_for_each(|name| self.include_from_options(name))?;
        self.output.is_muted = false;
        if !options.is_freestanding && !options.omits_standard_folders {
            let header = Header::new("<stdc-predef.h>", false);
            if let Some(input) = self.search(&header, self.search_path.first_angled)? {
                self.read_header(input)?;
            }
        }
        options.first_files.iter().try_for_each(|name| self.include_from_options(name))
    }

    fn include_from_options(&mut self, name: &'a str) -> Outcome {
        let header = Header { name, is_angled: false, is_next: false };
        match self.find(&header, Some(Path::new(".")))? {
            Some(input) => self.read_header(input),
            None => self.miss(&header),
        }
    }

    fn read_header(&mut self, input: Input<'a>) -> Outcome {
        if self.enter_header(input)? { self.read_to_end() } else { Ok(()) }
    }

    /// The folder of the current file, in which `#include "..."` looks first.
    pub(super) fn own_folder(&self) -> Option<&'a Path> {
        self.input.file.path.as_deref()?.parent()
    }

    pub(super) fn find(
        &mut self,
        header: &Header,
        own_folder: Option<&Path>,
    ) -> Outcome<Option<Input<'a>>> {
        let next_folder = self.input.next_folder.filter(|_| header.is_next);
        if Path::new(header.name).is_absolute() {
            return self.open(header.name.into(), self.input.is_system, None);
        } else if let (false, None, Some(folder)) = (header.is_angled, next_folder, own_folder)
            && let Some(input) = self.open(folder.join(header.name), false, Some(0))?
        {
            return Ok(Some(Input { is_system: self.input.is_system, ..input }));
        }
        let usual = if header.is_angled { self.search_path.first_angled } else { 0 };
        let first = next_folder.unwrap_or(usual);
        match self.search(header, first)? {
            None if self.search_path.ask_compiler() => self.search(header, first),
            found => Ok(found),
        }
    }

    /// Looks in each folder of the search path, from the one whose index is `first`.
    fn search(&mut self, header: &Header, first: usize) -> Outcome<Option<Input<'a>>> {
        for index in first..self.search_path.folders.len() {
            let (name, next) = (header.name, Some(index + 1));
            let found = match &self.search_path.folders[index] {
                Folder::User(path) => self.open(path.join(name), self.input.is_system, next)?,
                Folder::System(path) => self.open(path.join(name), true, next)?,
                Folder::Own => own_header(name)
                    .and_then(|text| self.files.own(name, text))
                    .map(|file| self.input_for(file, true, next)),
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn open(
        &mut self,
        path: PathBuf,
        is_system: bool,
        next_folder: Option<usize>,
    ) -> Outcome<Option<Input<'a>>> {
        match self.files.open(path.clone()) {
            Ok(file) => Ok(file.map(|file| self.input_for(file, is_system, next_folder))),
            Err(why) => Err(self.bad_directive(format!("cannot read `{}`: {why}", path.display()))),
        }
    }

    fn input_for(&self, file: &'a File, is_system: bool, next_folder: Option<usize>) -> Input<'a> {
        Input { is_system, next_folder, ..Input::new(file, self.options.dialect) }
    }

    /// A header that is not found is a mistake, unless only a rule for make is wanted of the file.
    fn miss(&mut self, header: &Header<'a>) -> Outcome {
        let rule = &self.options.rule;
        let is_listed = rule.lists_system_headers || !(header.is_angled || self.input.is_system);
        if rule.is_the_output && (rule.lists_missing_headers || !is_listed) {
            if is_listed && !self.dependencies.contains(&header.name) {
                self.dependencies.push(header.name);
            }
            return Ok(());
        }
        let mistake = self.bad_directive(format!("{}: No such file or directory", header.name));
        Err(self.search_path.explain(*mistake, self.options).into())
    }

    /// Starts to read a header, and tells whether it has. One that would add nothing is skipped.
    fn enter_header(&mut self, input: Input<'a>) -> Outcome<bool> {
        let file = input.file;
        if file.guard.get().is_some_and(|guard| self.macros.contains_key(guard.as_str()))
            || self.files.once_only.iter().any(|once| once.is_same_as(file))
        {
            return Ok(false);
        }
        // Headers that each include the next twice take exponential time, as macros can.
        self.spend(64 + file.written.len() / 16, self.input.directive)?;
        if !input.is_system {
            // It is an input of the build, which no output may overwrite.
            file.register(self.sources);
        }
        let is_listed = !input.is_system || self.options.rule.lists_system_headers;
        if !file.was_included.replace(true) && file.path.is_some() && is_listed {
            self.dependencies.push(&file.name);
        }
        if self.options.shows_includes && self.input.scanner.at > 0 {
            *self.chatter += &format!("{} {}\n", ".".repeat(self.includers.len() + 1), file.name);
        }
        self.enter_file(input);
        Ok(true)
    }

    pub(super) fn enter_file(&mut self, input: Input<'a>) {
        self.catch_up();
        self.includers.push(std::mem::replace(&mut self.input, input));
        self.mark_file(Some(Move::Enter));
    }

    /// Goes back to the file that has included the current one, if there is one.
    pub(super) fn leave_file(&mut self) -> Outcome {
        if let Some(offset) = self.input.scanner.unclosed_comment {
            return Err(self.mistake(Token::new(Kind::Mark, "/*", offset), "unterminated comment"));
        } else if let Some(conditional) = self.input.conditionals.last() {
            self.input.directive = conditional.offset;
            return Err(self.bad_directive("this conditional has no `#endif`"));
        }
        if let Some(includer) = self.includers.pop() {
            self.input = includer;
            self.mark_file(Some(Move::Return));
        }
        Ok(())
    }
}

impl<'a> Header<'a> {
    /// `spelling` has its quotes or brackets.
    pub fn new(spelling: &'a str, is_next: bool) -> Header<'a> {
        let name = &spelling[1..spelling.len() - 1];
        Header { name, is_angled: spelling.starts_with('<'), is_next }
    }
}

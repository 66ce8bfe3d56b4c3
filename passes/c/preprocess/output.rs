//! Writes tokens as text, each on the line where it or the macro that made it was written.
//!
//! For the compiler, each line gets an [`Origin`]. For `-E` the same is said in the text, by empty
//! lines and by line markers such as `# 12 "list.h"`.

use super::options::Definitions;
use super::origins::Renumbered;
use super::scanner::{Kind, Token, mark_length, quote};
use super::{Options, Outcome, Preprocessor};
use crate::framework::{MAX_SOURCE_BYTES, Span};
use crate::lang::c::{Expanded, Origin};

const MOST_BYTES: usize = MAX_SOURCE_BYTES / 4;
/// A longer gap between two lines takes a line marker.
const MOST_EMPTY_LINES: i64 = 7;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    ForCompiler,
    WithMarkers,
    /// As `-P` asks.
    Plain,
}

/// How the current file has changed. Each has the number of its flag in a line marker.
#[derive(Clone, Copy)]
pub enum Move {
    Enter = 1,
    Return = 2,
}

pub struct Output<'a> {
    style: Style,
    expanded: Expanded,
    renumbered: Vec<Renumbered<'a>>,
    /// Whether tokens are thrown away, as those of `-imacros` are.
    pub is_muted: bool,
    /// The offset of the latest token that was read outside the arguments of a macro.
    pub place: u32,
    /// Whether a line of the input has ended since a token was written.
    pub wants_new_line: bool,
    /// The offset at which the written line ends that the open line comes from.
    line_end: u32,
    /// The last token of the open line, if a line is open.
    previous: Option<Token<'a>>,
    /// The number that a reader of the line markers would give the line that is being written.
    number: i64,
}

impl<'a> Output<'a> {
    pub fn new(options: &Options) -> Output<'a> {
        let style = match (options.c.only_preprocesses, options.omits_markers) {
            (false, _) => Style::ForCompiler,
            (true, false) => Style::WithMarkers,
            (true, true) => Style::Plain,
        };
        Output {
            style,
            // Most files need this much, and a text that grows is copied again and again.
            expanded: Expanded { text: String::with_capacity(1 << 17), origins: Vec::new() },
            renumbered: Vec::new(),
            is_muted: false,
            place: 0,
            wants_new_line: true,
            line_end: 0,
            previous: None,
            number: 1,
        }
    }

    fn end_line(&mut self) {
        if self.previous.take().is_some() {
            self.expanded.text.push('\n');
            self.number += 1;
        }
        self.wants_new_line = true;
    }
}

impl<'a> Preprocessor<'a> {
    #[inline]
    pub(super) fn write(&mut self, token: Token<'a>) -> Outcome {
        let output = &mut self.output;
        if output.is_muted {
            return Ok(());
        }
        // A line goes on past its end after a backslash, or in a comment or a macro's arguments. It
        // is cut there if that gives its tokens better places, and cannot change its meaning.
        let may_cut = output.style != Style::Plain && !self.options.dialect.is_assembly;
        if output.wants_new_line || (output.place >= output.line_end && may_cut) {
            self.start_line(self.output.place, true);
        } else if token.has_space || output.previous.is_some_and(|it| might_merge(it, token)) {
            output.expanded.text.push(' ');
        }
        self.output.expanded.text += token.text;
        self.output.previous = Some(token);
        self.check_output(token.offset)
    }

    /// Refuses an output that has grown too long by the time that `offset` is reached.
    #[inline]
    pub(super) fn check_output(&mut self, offset: u32) -> Outcome {
        if self.output.expanded.text.len() <= MOST_BYTES {
            return Ok(());
        }
        let message = format!("the file expands to over {} MiB", MOST_BYTES >> 20);
        Err(self.mistake(Token::new(Kind::End, "", offset), message))
    }

    /// Writes a directive that is to stay, on a line of its own.
    pub(super) fn write_directive(&mut self, text: &str, offset: u32) {
        if !self.output.is_muted {
            self.start_line(offset, false);
            self.output.expanded.text += text;
            self.output.previous = Some(Token::new(Kind::End, "", offset));
            self.output.end_line();
        }
    }

    /// For `-C`, writes the comments that lie between the offset `start` and the token `next`.
    pub(super) fn write_comments(&mut self, start: usize, next: Token) -> Outcome {
        let gap = &self.input.file.text()[start..next.offset as usize];
        let Some(blanks) = gap.find('/').filter(|_| self.input.file.path.is_some()) else {
            return Ok(());
        };
        self.output.place = (start + blanks) as u32;
        let comments = Token::new(Kind::Unclosed, gap[blanks..].trim_end(), self.output.place);
        self.write(Token { has_space: blanks > 0, ..comments })?;
        self.output.number += gap.matches('\n').count() as i64;
        Ok(())
    }

    /// Starts a line that comes from the one at `offset`.
    fn start_line(&mut self, offset: u32, is_indented: bool) {
        self.output.end_line();
        self.output.wants_new_line = false;
        let file = self.input.file;
        let written = file.written_offset(offset);
        let line = file.line_around(written);
        let backslash = usize::from(file.written[..line.end].ends_with('\\'));
        self.output.line_end = offset + (line.end - written).saturating_sub(backslash) as u32;
        match self.output.style {
            Style::ForCompiler => {
                let span = if !self.input.is_renumbered() {
                    file.span(line, self.sources)
                } else {
                    let (name, number) = (self.input.name, self.input.line_number(offset));
                    let index = self.output.expanded.origins.len();
                    self.output.renumbered.push(Renumbered { name, number, index });
                    Span::NONE
                };
                let origin = Origin { span, is_system: self.input.is_system };
                return self.output.expanded.origins.push(origin);
            }
            Style::WithMarkers => self.go_to_line(offset),
            Style::Plain => {}
        }
        if is_indented {
            self.output.expanded.text.extend(std::iter::repeat_n(' ', written - line.start));
        }
    }

    fn go_to_line(&mut self, offset: u32) {
        let number = self.input.line_number(offset);
        match number - self.output.number {
            gap @ 0..=MOST_EMPTY_LINES => self.output.expanded.text += &"\n".repeat(gap as usize),
            _ => self.write_marker(number, None),
        }
        self.output.number = number;
    }

    /// Goes to the line of the latest directive, so that a reader can tell where a file is included.
    pub(super) fn catch_up(&mut self) {
        self.output.end_line();
        if self.output.style == Style::WithMarkers && !self.output.is_muted {
            self.go_to_line(self.input.directive);
        }
    }

    /// Notes that the lines that follow are in another file, or have other numbers.
    pub(super) fn mark_file(&mut self, how: Option<Move>) {
        self.output.end_line();
        if self.output.style == Style::WithMarkers && !self.output.is_muted {
            let at = self.input.scanner.at as u32;
            // The scanner is at the start of a file, or else at the end of a directive.
            let number = self.input.line_number(at) + i64::from(at > 0);
            self.write_marker(number, how);
        }
    }

    fn write_marker(&mut self, number: i64, how: Option<Move>) {
        let how = how.map_or(String::new(), |how| format!(" {}", how as u8));
        let system = if self.input.is_system { " 3 4" } else { "" };
        // Scripts that find dependencies in the markers take every name for a file, but for gcc's two.
        let is_own_header = self.input.name.starts_with('<') && self.input.name.ends_with(".h>");
        let name = quote(if is_own_header { "<built-in>" } else { self.input.name });
        self.output.expanded.text += &format!("# {number} {name}{how}{system}\n");
        self.output.number = number;
    }

    /// The result of the pass. A `rule` for make takes the place of the text.
    pub(super) fn finish(mut self, rule: Option<String>) -> Expanded {
        self.output.end_line();
        let mut expanded = std::mem::take(&mut self.output.expanded);
        if self.output.style == Style::ForCompiler {
            let renumbered = std::mem::take(&mut self.output.renumbered);
            self.place_renumbered(&renumbered, &mut expanded);
            return expanded;
        }
        if let Some(rule) = rule {
            expanded.text = rule;
        } else if matches!(self.options.definitions, Definitions::Alone) {
            let defined = self.macros.values().filter(|it| it.computed.is_none());
            let mut lines: Vec<String> = defined.map(|it| format!("{it}\n")).collect();
            lines.sort();
            expanded.text = lines.concat();
        }
        Expanded { origins: vec![Origin::default(); expanded.text.lines().count()], ..expanded }
    }
}

/// Whether two tokens could be read as something else, if no space came between them.
#[inline]
fn might_merge(left: Token, right: Token) -> bool {
    let (first, second) = (left.text.as_bytes(), right.text.as_bytes());
    // Those that touch in the text were read apart once already.
    if first.as_ptr_range().end == second.as_ptr() {
        return false;
    }
    match (left.kind, right.kind) {
        (Kind::Name, Kind::Number) => second[0] != b'.',
        (Kind::Name | Kind::Number, Kind::Name | Kind::Number | Kind::Char | Kind::Str) => true,
        (Kind::Number, Kind::Mark) => matches!(second[0], b'.' | b'+' | b'-'),
        (Kind::Mark, Kind::Number) => left.text == ".",
        (Kind::Mark, Kind::Name) => left.text == "\\" && matches!(second[0], b'u' | b'U'),
        (Kind::Mark, Kind::Mark | Kind::Unclosed) => match (first, second[0]) {
            (b"/", b'/' | b'*') | (b".", b'.') | (b"%:", b'%') => true,
            (&[only], next) => mark_length(&[only, next]) > 1,
            (&[one, two], next) => mark_length(&[one, two, next]) > 2,
            _ => false,
        },
        _ => false,
    }
}

//! Loads a text dump: what [`Language::print`](crate::framework::Language::print) wrote, or the
//! same written by hand.
//!
//! The text does not say which language it is in, so its first line or the name of its file must.

use std::path::Path;

use super::load::verify;
use crate::framework::text::TextForm;
use crate::framework::{Context, Error, Input, LanguageInfo, Printer, Registry, SourceText};

/// What may start the comment that names a language.
const COMMENT_STARTS: [&str; 3] = [";", "//", "#"];

/// Ends that comment if what follows is not the language's own text form.
const S_EXPRESSIONS: &str = ", as s-expressions";

/// See [`Program::s_expressions`](crate::framework::Program::s_expressions).
pub(in crate::framework) fn s_expressions(
    language: &str,
    form: &TextForm,
    program: &dyn erased_serde::Serialize,
) -> String {
    let mut out = Printer::default();
    out.line(format_args!("; language: {language}{S_EXPRESSIONS}"));
    form.print(program, &mut out);
    out.finish()
}

impl Input {
    /// Reads and verifies the text form of a program in `language`. Messages call it `name`.
    pub fn from_text(
        registry: &Registry,
        language: &str,
        name: &str,
        text: &[u8],
    ) -> Result<Input, Error> {
        let language = registry.language(language).map_err(Error::input)?;
        let mut cx = Context::default();
        let mut source = cx.sources.add(name, text)?;
        let is_s_expressions =
            source.text.lines().next().is_some_and(|it| it.trim_end().ends_with(S_EXPRESSIONS));
        blank_heading(&mut source, language);
        let program = (language.read_text)(&source, is_s_expressions)
            .map_err(|error| error.within(&cx.sources))?;
        verify(&*program, name, &cx.sources)?;
        Ok(Input { program, cx, resumed: None })
    }
}

impl Registry {
    /// The language of a text dump, if the name of its file tells: `loop.ssa` is in `ssa`, and
    /// `007-PASS.txt` is in the language that the pass writes.
    pub fn language_of_text_file(&self, path: &Path) -> Option<&LanguageInfo> {
        if self.language_of_file(path).is_ok() {
            return None;
        }
        let name = match path.extension()?.to_str()? {
            "txt" => {
                let (number, pass) = path.file_stem()?.to_str()?.split_once('-')?;
                number.parse::<u32>().ok()?;
                match self.retired_pass(pass) {
                    Some(retired) => retired.output,
                    None => self.pass(pass).ok()?.output,
                }
            }
            extension => extension,
        };
        self.language(name).ok()
    }
}

/// The name of the language whose text form a file holds, unless it is no text dump.
pub(in crate::framework) fn language_of<'a>(
    registry: &'a Registry,
    path: &Path,
    bytes: &'a [u8],
) -> Option<&'a str> {
    let first_line = bytes.split(|byte| b"\r\n".contains(byte)).next()?;
    let stated = std::str::from_utf8(first_line).ok().and_then(stated_language);
    // A source file may well open with a comment such as `// language: English`.
    let is_meant =
        |name: &&str| registry.language(name).is_ok() || registry.language_of_file(path).is_err();
    stated.filter(is_meant).or_else(|| Some(registry.language_of_text_file(path)?.name))
}

/// The language in `; language: ssa`, or in the heading `== after PASS (ssa) ==`.
fn stated_language(line: &str) -> Option<&str> {
    let line = line.trim_start_matches('\u{feff}').trim();
    if let Some(heading) = line.strip_prefix("== after ") {
        return Some(heading.strip_suffix(") ==")?.rsplit_once('(')?.1);
    }
    let start = COMMENT_STARTS.into_iter().find(|start| line.starts_with(start))?;
    let stated = line.trim_start_matches(start).trim().strip_prefix("language:")?;
    Some(stated.trim_end_matches(S_EXPRESSIONS).trim())
}

/// Puts spaces in the place of a first line that names the language, so that no reader has to know
/// of it, and all that follows stays where it is.
fn blank_heading(source: &mut SourceText, language: &LanguageInfo) {
    let line = source.text.lines().next().unwrap_or_default();
    if stated_language(line) == Some(language.name) {
        let length = line.len();
        source.text.replace_range(..length, &" ".repeat(length));
    }
}

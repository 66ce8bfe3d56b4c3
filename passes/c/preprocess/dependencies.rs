//! Writes the rule for make that `-M` and its kin ask for:
//!
//!     main.o: main.c list.h
//!
//! sic's own headers are not files, so no rule names them.

use std::path::Path;

use super::files::without_leading_dot;
use crate::framework::{Error, cannot};

/// A line is continued on the next before it passes this column.
const WIDTH: usize = 72;
const STANDARD_INPUT: &str = "<stdin>";

/// What the options say about the rule.
#[derive(Default)]
pub struct Rule {
    /// `-M` or `-MM`: it takes the place of the text.
    pub is_the_output: bool,
    /// `-MD` or `-MMD`: it is written as well.
    pub is_by_product: bool,
    pub lists_system_headers: bool,
    /// `-MG`: a header that is not found is one that make will generate.
    pub lists_missing_headers: bool,
    /// `-MP`: each header gets an empty rule, so that make does not fail when one is deleted.
    pub has_phony_targets: bool,
    /// `-MF`
    pub file: Option<String>,
    /// `-MT` and `-MQ`
    pub targets: Vec<String>,
}

impl Rule {
    /// Writes the rule to its file, if one is wanted. Gives what is to replace the text, if anything.
    pub fn deliver(&self, main: &str, headers: &[&str]) -> Result<Option<String>, Error> {
        if !self.is_the_output && !self.is_by_product {
            return Ok(None);
        }
        let stem = Path::new(main).file_stem().unwrap_or_default().to_string_lossy();
        let stem = if main == STANDARD_INPUT { "-" } else { &stem };
        let text = self.text(stem, main, headers);
        let file = match self.file.as_deref() {
            None | Some("-") if self.is_the_output => return Ok(Some(text)),
            None => format!("{stem}.d"),
            Some("-") => "/dev/stdout".to_owned(),
            Some(file) => file.to_owned(),
        };
        std::fs::write(&file, text).map_err(cannot(format!("write `{file}`")))?;
        Ok(self.is_the_output.then(String::new))
    }

    fn text(&self, stem: &str, main: &str, headers: &[&str]) -> String {
        let name = |path: &str| escape(without_leading_dot(path));
        let headers: Vec<String> = headers.iter().copied().map(name).collect();
        let source = (main != STANDARD_INPUT).then(|| name(main));
        let mut targets = self.targets.clone();
        if targets.is_empty() {
            targets.push(if source.is_some() { escape(&format!("{stem}.o")) } else { "-".into() });
        }

        let mut text = String::new();
        for target in &targets {
            add_word(&mut text, target);
        }
        text.push(':');
        for prerequisite in source.iter().chain(&headers) {
            add_word(&mut text, prerequisite);
        }
        text.push('\n');
        if self.has_phony_targets {
            text.extend(headers.iter().flat_map(|header| [header, ":\n"]));
        }
        text
    }
}

fn add_word(text: &mut String, word: &str) {
    if !text.is_empty() {
        let column = text.rsplit('\n').next().map_or(0, str::len);
        *text += if column + word.len() > WIDTH { " \\\n " } else { " " };
    }
    *text += word;
}

/// The name of a file as make reads it.
pub fn escape(name: &str) -> String {
    let mut escaped = String::new();
    for character in name.chars() {
        match character {
            '$' => escaped.push('$'),
            '#' => escaped.push('\\'),
            ' ' | '\t' => {
                // Backslashes are special only before a blank, so only there are they doubled.
                let backslashes = escaped.len() - escaped.trim_end_matches('\\').len();
                escaped += &"\\".repeat(backslashes + 1);
            }
            _ => {}
        }
        escaped.push(character);
    }
    escaped
}

//! Writes the rule for make that `-M` and its kin ask for:
//!
//!     main.o: main.c list.h
//!
//! sic's own headers are not files, so no rule names them.

use std::path::Path;

use crate::framework::{Error, cannot};

/// A line is continued on the next before it passes this column.
const WIDTH: usize = 72;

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
        let stem = if main == "<stdin>" { "-" } else { &stem };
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
        let name = |path: &&str| escape(path.trim_start_matches("./"));
        let headers: Vec<String> = headers.iter().map(name).collect();
        let mut words = self.targets.clone();
        words.extend(words.is_empty().then(|| escape(&format!("{stem}.o"))));
        let last_target = words.len() - 1;
        words.extend((main != "<stdin>").then(|| name(&main)));

        let (mut text, mut column) = (String::new(), 0);
        for (index, word) in words.iter().chain(&headers).enumerate() {
            if index > 0 && column + word.len() > WIDTH {
                text += " \\\n";
                column = 0;
            }
            let start = text.len();
            text.extend([if index > 0 { " " } else { "" }, word]);
            text.extend((index == last_target).then_some(':'));
            column += text.len() - start;
        }
        text.push('\n');
        if self.has_phony_targets {
            text.extend(headers.iter().flat_map(|header| [header, ":\n"]));
        }
        text
    }
}

/// The name of a file as make reads it.
pub fn escape(name: &str) -> String {
    name.replace('$', "$$").replace('#', "\\#").replace(' ', "\\ ").replace('\t', "\\\t")
}

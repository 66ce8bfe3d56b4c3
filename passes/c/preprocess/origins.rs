//! Finds the origins of the lines that follow a `#line`.
//!
//! A generated parser says `#line 70 "grammar.y"`, so that messages point into the grammar. If that
//! file is not there, one is made up from the lines that are said to be in it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{File, Preprocessor};
use crate::framework::Span;
use crate::lang::c::Expanded;

/// Past these, a `#line` that names no real location leaves lines at the last location that was known.
const MOST_INVENTED_LINES: usize = 100_000;
const MOST_INVENTED_FILES: usize = 64;

/// A line of the output, and where it is said to come from.
pub struct Renumbered<'a> {
    pub name: &'a str,
    pub number: i64,
    /// Its position in the output.
    pub index: usize,
}

impl Preprocessor<'_> {
    pub(super) fn place_renumbered(&mut self, lines: &[Renumbered], expanded: &mut Expanded) {
        if lines.is_empty() {
            return;
        }
        let texts: Vec<&str> = expanded.text.lines().collect();
        let mut by_file: BTreeMap<&str, Vec<(usize, usize)>> = BTreeMap::new();
        for line in lines {
            if let Ok(row) = usize::try_from(line.number - 1) {
                by_file.entry(line.name).or_default().push((row, line.index));
            }
        }
        let mut invented_files = 0;
        for (name, mut lines) in by_file {
            let main = Some(self.input.file).filter(|main| main.name == name);
            let mut place_in = |file: &File, lines: &mut Vec<(usize, usize)>| {
                let rows = line_ranges(&file.written);
                for (row, index) in lines.extract_if(.., |line| line.0 < rows.len()) {
                    expanded.origins[index].span = file.span(rows[row].clone(), self.sources);
                }
            };
            if let Some(file) = main.or_else(|| self.files.open(name.into()).ok().flatten()) {
                place_in(file, &mut lines);
            }
            lines.retain(|line| line.0 < MOST_INVENTED_LINES);
            if let Some(last) = lines.iter().map(|line| line.0).max()
                && invented_files < MOST_INVENTED_FILES
            {
                invented_files += 1;
                let mut rows = vec![""; last + 1];
                lines.iter().for_each(|&(row, index)| rows[row] = texts[index]);
                place_in(&File::built_in(name.to_owned(), rows.join("\n")), &mut lines);
            }
        }
        for line in lines.iter().filter(|line| line.index > 0) {
            if expanded.origins[line.index].span == Span::NONE {
                expanded.origins[line.index].span = expanded.origins[line.index - 1].span;
            }
        }
    }
}

fn line_ranges(text: &str) -> Vec<Range<usize>> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end)).collect()
}

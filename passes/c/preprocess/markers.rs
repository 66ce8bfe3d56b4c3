//! Reads the locations in what `cpp` writes: its line markers, and its errors.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::framework::{Diagnostic, MAX_SOURCE_BYTES, SourceText, Sources, Span};
use crate::lang::c::{Expanded, Origin, decode_leniently};

/// Past these, a `#line` that names no real location leaves lines at the last location that was known.
const MOST_INVENTED_LINES: usize = 100_000;
const MOST_INVENTED_FILES: usize = 64;

/// A line of the output that no file has, and its position there.
struct Homeless<'a> {
    number: usize,
    text: &'a str,
    index: usize,
}

/// The files that `cpp` has named. Each is added to the build's sources when it is first needed.
pub struct Files<'a> {
    sources: &'a mut Sources,
    /// The span of each line, without its indentation. A file that cannot be read has none.
    lines: FxHashMap<String, Vec<Span>>,
}

impl<'a> Files<'a> {
    pub fn new(name: &str, main: &SourceText, sources: &'a mut Sources) -> Self {
        Files { sources, lines: [(name.to_owned(), lines(main))].into_iter().collect() }
    }

    /// The output without its markers and empty lines.
    pub fn expanded(&mut self, output: &str) -> Expanded {
        let mut expanded =
            Expanded { text: String::with_capacity(output.len()), origins: Vec::new() };
        let (mut file, mut number, mut origin) = (String::new(), 0, Origin::default());
        let mut homeless: BTreeMap<String, Vec<Homeless>> = BTreeMap::new();
        for line in line_ranges(output).map(|range| &output[range]) {
            if let Some(found) = marker(line) {
                (file, number, origin.is_system) = found;
                continue;
            }
            let text = line.trim();
            if !text.is_empty() {
                if let Some(span) = self.span(&file, number) {
                    origin.span = span;
                } else if (1..=MOST_INVENTED_LINES).contains(&number) {
                    let index = expanded.origins.len();
                    homeless.entry(file.clone()).or_default().push(Homeless {
                        number,
                        text,
                        index,
                    });
                }
                expanded.text.extend([text, "\n"]);
                expanded.origins.push(origin);
            }
            number += 1;
        }
        for (file, lines) in homeless.into_iter().take(MOST_INVENTED_FILES) {
            self.invent(&file, &lines, &mut expanded.origins);
        }
        expanded
    }

    /// Makes up the file that a `#line` names, from the lines that are said to be in it.
    fn invent(&mut self, file: &str, homeless: &[Homeless], origins: &mut [Origin]) {
        let mut text = vec![""; homeless.iter().map(|line| line.number).max().unwrap_or(0)];
        homeless.iter().for_each(|line| text[line.number - 1] = line.text);
        if let Ok(source) = self.sources.add(file, text.join("\n").as_bytes()) {
            let spans = lines(&source);
            for line in homeless {
                origins[line.index].span = spans.get(line.number - 1).copied().unwrap_or_default();
            }
        }
    }

    /// The error that a line such as `FILE:3:10: error: ...` reports, if it reports one.
    pub fn mistake(&mut self, line: &str) -> Option<Diagnostic> {
        let (location, message) = line.split_once(" error: ")?;
        let mut file = location.strip_suffix(" fatal").unwrap_or(location).strip_suffix(':')?;
        let mut number = 0;
        for _ in ["column", "line"] {
            if let Some((before, digits)) = file.rsplit_once(':')
                && let Ok(parsed) = digits.parse()
            {
                (file, number) = (before, parsed);
            }
        }
        Some(match self.span(file, number) {
            Some(span) => Diagnostic::error(message).label(span, ""),
            None if file.starts_with("<command") || number > 0 => {
                Diagnostic::error(format!("{location} {message}"))
            }
            // This is about `cpp` itself.
            None => return None,
        })
    }

    /// Adds the program's own headers that no line came from, such as those with only macros. They
    /// are inputs too, which no output may overwrite.
    pub fn add_headers(&mut self, output: &str) {
        for (file, _, is_system) in markers(output) {
            if !is_system {
                self.load(&file);
            }
        }
    }

    fn span(&mut self, file: &str, number: usize) -> Option<Span> {
        self.load(file);
        self.lines[file].get(number.checked_sub(1)?).copied()
    }

    fn load(&mut self, file: &str) {
        if !self.lines.contains_key(file) {
            let text = self.read(file);
            self.lines.insert(file.to_owned(), text.as_ref().map(lines).unwrap_or_default());
        }
    }

    fn read(&mut self, file: &str) -> Option<SourceText> {
        let path = Path::new(file.strip_prefix("./").unwrap_or(file));
        path.metadata().ok().filter(|it| it.is_file() && it.len() < MAX_SOURCE_BYTES as u64)?;
        let text = decode_leniently(&std::fs::read(path).ok()?);
        self.sources.add(&path.to_string_lossy(), text.as_bytes()).ok()
    }
}

fn lines(file: &SourceText) -> Vec<Span> {
    let span = |range: Range<usize>| {
        let line = file.text[range.clone()].trim_start();
        let start = range.end - line.len();
        file.span(start..start + line.trim_end().len())
    };
    line_ranges(&file.text).map(span).collect()
}

/// Where each line lies. On the long text of headers this is much faster than [`str::lines`].
fn line_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end))
}

/// The line markers in what `cpp` wrote.
fn markers(output: &str) -> impl Iterator<Item = (String, usize, bool)> {
    line_ranges(output).filter_map(|range| marker(&output[range]))
}

/// Reads `# 12 "FILE" 1 3`: the file, the number of the next line, and whether the system owns it.
fn marker(line: &str) -> Option<(String, usize, bool)> {
    let (number, rest) = line.strip_prefix("# ")?.split_once(' ')?;
    let (name, flags) = rest.strip_prefix('"')?.rsplit_once('"')?;
    Some((unescaped(name), number.parse().ok()?, flags.contains('3')))
}

/// Whether the program has included the system's header of this name.
pub fn has_system_header(output: &str, name: &str) -> bool {
    let is_it =
        |(file, _, is_system): (String, _, _)| is_system && Path::new(&file).ends_with(name);
    output.contains(name) && markers(output).any(is_it)
}

/// A file's name as it goes between quotes.
pub fn escaped(name: &str) -> String {
    name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r")
}

fn unescaped(name: &str) -> String {
    if !name.contains('\\') {
        return name.to_owned();
    }
    let pieces = name.split("\\\\").map(|piece| piece.replace("\\\"", "\"").replace("\\n", "\n"));
    pieces.collect::<Vec<_>>().join("\\")
}

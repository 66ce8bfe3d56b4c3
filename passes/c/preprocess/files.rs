//! Reads each file once, replaces its trigraphs, and joins the lines that end in a backslash.
//!
//!     #define MAX \        =>    #define MAX     10
//!         10
//!
//! These are the first two phases of translation. They come before all else, so the scanner never
//! meets a name that is cut in two. A list of the cuts leads back to the text as it was written.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::ffi::OsString;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::Options;
use crate::framework::{MAX_SOURCE_BYTES, Pos, SourceText, Sources, Span};
use crate::lang::c::{decode_leniently, encode_leniently};

pub struct File {
    /// Its path, as `__FILE__` gives it. A text that is not on disk has a name in angle brackets.
    pub name: String,
    /// Its path on disk, if it has one.
    pub path: Option<PathBuf>,
    pub written: Cow<'static, str>,
    /// The text after the first two phases, if they have changed it.
    joined: Option<String>,
    /// For each change, the offsets that follow it in the joined text and in the written one.
    cuts: Vec<(usize, usize)>,
    /// Its place among the sources of the build. It is added when a span first needs it.
    start: OnceCell<Pos>,
    /// The macro `X`, if the whole file is inside `#ifndef X`.
    pub guard: OnceCell<String>,
    pub was_included: Cell<bool>,
}

impl File {
    /// A text that is part of sic, or that sic has made.
    pub fn built_in(name: String, text: impl Into<Cow<'static, str>>) -> File {
        File::new(name, None, text.into(), false)
    }

    pub fn main(name: &str, source: SourceText, options: &Options) -> File {
        let text = match options.is_latin_1 {
            true => from_latin_1(&encode_leniently(&source.text)),
            false => source.text,
        };
        let file = File::new(name.into(), Some(name.into()), text.into(), options.has_trigraphs);
        // A text that was converted has other offsets, so it becomes a source of its own.
        if options.is_latin_1 { file } else { File { start: source.start.into(), ..file } }
    }

    fn new(
        name: String,
        path: Option<PathBuf>,
        written: Cow<'static, str>,
        has_trigraphs: bool,
    ) -> File {
        let (mut joined, mut cuts, mut copied) = (String::new(), Vec::new(), 0);
        let starter = if has_trigraphs { b'?' } else { b'\\' };
        for at in memchr::memchr2_iter(b'\\', starter, written.as_bytes()) {
            let (character, length) = trigraph(&written[at..]).map_or(('\\', 1), |it| (it, 3));
            let is_backslash = character == '\\' && (length == 3 || written.as_bytes()[at] != b'?');
            let rest = &written[at + length..];
            // As in gcc, spaces may come between the backslash and the end of the line.
            let next_line = rest.trim_start_matches([' ', '\t']).strip_prefix('\n');
            let next_line = next_line.filter(|_| is_backslash);
            if next_line.is_some() || length == 3 {
                joined.reserve(written.len() - copied);
                joined += &written[copied..at];
                joined.extend(next_line.is_none().then_some(character));
                copied = written.len() - next_line.unwrap_or(rest).len();
                cuts.push((joined.len(), copied));
            }
        }
        let joined = (copied > 0).then(|| joined + &written[copied..]);
        let (start, guard, was_included) = Default::default();
        File { name, path, written, joined, cuts, start, guard, was_included }
    }

    /// The text that the scanner reads.
    pub fn text(&self) -> &str {
        self.joined.as_deref().unwrap_or(&self.written)
    }

    /// Where an offset of that text is in the written one.
    pub fn written_offset(&self, offset: u32) -> usize {
        let earlier = self.cuts.partition_point(|&(joined, _)| joined <= offset as usize);
        let (joined, written) = self.cuts[..earlier].last().copied().unwrap_or_default();
        written + offset as usize - joined
    }

    /// The written line that holds an offset of the written text.
    pub fn line_around(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.written.as_bytes().split_at(offset);
        let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        start..offset + memchr::memchr(b'\n', after).unwrap_or(after.len())
    }

    /// The span of a range of the written text, without the white space at its ends.
    pub fn span(&self, range: Range<usize>, sources: &mut Sources) -> Span {
        let start = self.register(sources);
        if start == Pos::NONE {
            return Span::NONE;
        }
        let text = self.written[range.clone()].trim_ascii_start();
        let first = range.end - text.len();
        let pos = |offset: usize| Pos(start.0.saturating_add(offset as u32));
        Span { start: pos(first), end: pos(first + text.trim_ascii_end().len()) }
    }

    /// Makes it one of the sources of the build, and gives the place of its first byte.
    pub fn register(&self, sources: &mut Sources) -> Pos {
        *self.start.get_or_init(|| {
            let name = without_leading_dot(&self.name);
            sources.add(name, self.written.as_bytes()).map_or(Pos::NONE, |source| source.start)
        })
    }

    /// Whether two paths have led to one file.
    pub fn is_same_as(&self, other: &File) -> bool {
        let real_path = |file: &File| file.path.as_ref().and_then(|path| path.canonicalize().ok());
        std::ptr::eq(self, other)
            || (self.written == other.written && real_path(self) == real_path(other))
    }
}

/// `a.h` for `./a.h`, and for `.//a.h`, which a makefile gets by adding `/a.h` to `./`.
pub fn without_leading_dot(mut path: &str) -> &str {
    while let Some(rest) = path.strip_prefix("./") {
        path = rest.trim_start_matches('/');
    }
    path
}

/// The character that the trigraph at the start of `text` stands for.
pub fn trigraph(text: &str) -> Option<char> {
    let index = "=()/'<>!-".find(text.strip_prefix("??")?.chars().next()?)?;
    "#[]\\^{}|~".chars().nth(index)
}

fn from_latin_1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// Every file that has been looked for.
pub struct Files<'a> {
    arena: &'a Arena<File>,
    options: &'a Options,
    by_path: FxHashMap<OsString, Option<&'a File>>,
    /// Those that have said `#pragma once`.
    pub once_only: Vec<&'a File>,
}

impl<'a> Files<'a> {
    pub fn new(arena: &'a Arena<File>, options: &'a Options) -> Files<'a> {
        Files { arena, options, by_path: FxHashMap::default(), once_only: Vec::new() }
    }

    pub fn keep(&self, file: File) -> &'a File {
        self.arena.alloc(file)
    }

    /// One of sic's own headers.
    pub fn own(&mut self, name: &str, text: &'static str) -> Option<&'a File> {
        let name = format!("<{name}>");
        let file = || Some(&*self.arena.alloc(File::built_in(name.clone(), text)));
        *self.by_path.entry(name.clone().into()).or_insert_with(file)
    }

    /// The file at `path`, if there is one.
    pub fn open(&mut self, path: PathBuf) -> io::Result<Option<&'a File>> {
        if let Some(&known) = self.by_path.get(path.as_os_str()) {
            return Ok(known);
        }
        let file = read(&path)?.map(|bytes| {
            let (name, text) = (path.to_string_lossy().into_owned(), self.decode(bytes).into());
            self.keep(File::new(name, Some(path.clone()), text, self.options.has_trigraphs))
        });
        self.by_path.insert(path.into(), file);
        Ok(file)
    }

    /// The text of a file, with `\n` for every line ending and no byte-order mark.
    fn decode(&self, bytes: Vec<u8>) -> String {
        let mut text = match self.options.is_latin_1 {
            true => from_latin_1(&bytes),
            false => String::from_utf8(bytes).unwrap_or_else(|it| decode_leniently(it.as_bytes())),
        };
        text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
        match memchr::memchr(b'\r', text.as_bytes()) {
            Some(_) => text.replace("\r\n", "\n").replace('\r', "\n"),
            None => text,
        }
    }
}

/// A device or a pipe is never opened, since that might wait for ever.
fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let Some(metadata) = path.metadata().ok().filter(|it| !it.is_dir()) else { return Ok(None) };
    if !metadata.is_file() && path != Path::new("/dev/null") {
        return Err(io::Error::other("it is not a regular file"));
    } else if metadata.len() >= MAX_SOURCE_BYTES as u64 {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_SOURCE_BYTES >> 20)));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    std::fs::File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

//! Keeps each line, function and picture once, however many stages have it.

use std::collections::BTreeSet;
use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Serialize, Serializer};

use sic_core::framework::view::{Chunk, Line, Picture};
use sic_core::framework::{Pos, SourceFile, Sources};

/// Distinct values, each known by its position. It serialises as a list.
pub struct Pool<T>(IndexSet<T, FxBuildHasher>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Pool(IndexSet::default())
    }
}

impl<T: Hash + Eq> Pool<T> {
    pub fn add(&mut self, value: T) -> usize {
        self.0.insert_full(value).0
    }
}

impl<T: Serialize> Serialize for Pool<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&self.0)
    }
}

/// Positions in a pool. What is added together lies together, so they are kept as runs: the first
/// of each, then its length.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Runs(Vec<usize>);

impl Runs {
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.chunks(2).flat_map(|run| run[0]..run[0] + run[1])
    }
}

impl FromIterator<usize> for Runs {
    fn from_iter<I: IntoIterator<Item = usize>>(positions: I) -> Runs {
        let mut runs = Vec::new();
        for position in positions {
            match &mut runs[..] {
                [.., first, length] if *first + *length == position => *length += 1,
                _ => runs.extend([position, 1]),
            }
        }
        Runs(runs)
    }
}

/// A line of the source: the [`Pos`] at which its file starts, plus the lines above it. 0 is none.
pub type Place = usize;

pub fn place(pos: Pos, sources: &Sources) -> Place {
    let place =
        |(file, offset): (&SourceFile, usize)| pos.0 as usize - offset + file.line_at(offset).0 - 1;
    sources.find(pos).map_or(0, place)
}

/// Whether `name` is that of a function, with or without the number that makes it unique.
pub fn is_called(function: &str, name: &str) -> bool {
    let is_number = |rest: &str| rest.strip_prefix('.').is_some_and(|it| it.parse::<u32>().is_ok());
    function.strip_prefix(name).is_some_and(|rest| rest.is_empty() || is_number(rest))
}

/// The text and pictures of all stages.
#[derive(Default, Serialize)]
pub struct Store {
    lines: Pool<(String, Place)>,
    pictures: Pool<Picture>,
    chunks: Pool<Stored>,
    /// About how long the JSON of its lines and chunks is.
    #[serde(skip)]
    pub bytes: usize,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Stored {
    function: Option<&'static str>,
    lines: Runs,
    pictures: Vec<usize>,
}

impl Store {
    /// Adds chunks, and returns their positions. Those that are blank are left out.
    pub fn add(&mut self, chunks: Vec<Chunk>, sources: &Sources) -> Runs {
        chunks.into_iter().filter_map(|chunk| self.add_chunk(chunk, sources)).collect()
    }

    /// The names of the functions in any stage.
    pub fn functions(&self) -> impl Iterator<Item = &'static str> {
        self.chunks.0.iter().filter_map(|chunk| chunk.function)
    }

    /// The places in each function that is called `name`, as it was before any inlining.
    pub fn places_in(&self, name: &str) -> BTreeSet<Place> {
        let mut seen = BTreeSet::new();
        let is_first =
            |it: &&Stored| it.function.is_some_and(|own| is_called(own, name) && seen.insert(own));
        let lines = self.chunks.0.iter().filter(is_first).flat_map(|chunk| chunk.lines.iter());
        lines.map(|line| self.lines.0[line].1).filter(|&place| place != 0).collect()
    }

    fn add_chunk(&mut self, chunk: Chunk, sources: &Sources) -> Option<usize> {
        let Chunk { function, mut lines, pictures } = chunk;
        let has_text = |line: &Line| !line.text.is_empty();
        lines.truncate(lines.iter().rposition(has_text)? + 1);
        // Pictures count lines from the top.
        if function.is_none() && pictures.is_empty() {
            lines.drain(..lines.iter().position(has_text)?);
        }
        let lines: Runs = lines.into_iter().map(|line| self.add_line(line, sources)).collect();
        let pictures = pictures.into_iter().map(|picture| self.pictures.add(picture)).collect();
        let (known, numbers) = (self.chunks.0.len(), lines.0.len());
        let function = function.map(|name| name.as_str());
        let position = self.chunks.add(Stored { function, lines, pictures });
        self.bytes += if position == known { 4 * numbers } else { 0 };
        Some(position)
    }

    fn add_line(&mut self, Line { text, pos }: Line, sources: &Sources) -> usize {
        let (known, length) = (self.lines.0.len(), text.len());
        let position = self.lines.add((text, place(pos, sources)));
        self.bytes += if position == known { length + 10 } else { 0 };
        position
    }
}

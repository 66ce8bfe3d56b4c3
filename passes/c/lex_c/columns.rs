//! Finds the columns that `preprocess` does not record, by matching a line with the one it comes from.

use std::ops::Range;

use super::scan::{Class, scan};
use crate::framework::{Pos, Sources, Span};
use crate::lang::c::Origin;

/// How many tokens of a macro's call are searched for one of its arguments.
const REACH: usize = 32;

/// Sets `spans` to the span of each of the `tokens` of `line`.
pub fn place(
    line: &str,
    tokens: &[(Class, Range<usize>)],
    origin: Origin,
    sources: &Sources,
    spans: &mut Vec<Span>,
) {
    spans.clear();
    spans.resize(tokens.len(), origin.span);
    let Some(original) = text_of(origin, sources) else { return };
    let span = |range: &Range<usize>| {
        let pos = |offset: usize| Pos(origin.span.start.0 + offset as u32);
        Span { start: pos(range.start), end: pos(range.end) }
    };
    if original == line {
        return spans.iter_mut().zip(tokens).for_each(|(place, token)| *place = span(&token.1));
    }

    let written: Vec<Range<usize>> = scan(original).map(|token| token.1).collect();
    let agree = |ours: usize, theirs: usize| {
        line[tokens[ours].1.clone()] == original[written[theirs].clone()]
    };
    let (mut ours, mut theirs) = (0..tokens.len(), 0..written.len());
    while !ours.is_empty() && !theirs.is_empty() && agree(ours.end - 1, theirs.end - 1) {
        (ours.end, theirs.end) = (ours.end - 1, theirs.end - 1);
        spans[ours.end] = span(&written[theirs.end]);
    }
    let mut expanding = origin.span;
    let mut is_in_step = true;
    for index in ours {
        // A macro may well make punctuation of its own, but seldom the same word as one nearby.
        let reach = if tokens[index].0 == Class::Mark { 1 } else { REACH };
        let found = theirs.clone().take(reach).find(|&candidate| agree(index, candidate));
        if is_in_step && found.is_none() && !theirs.is_empty() {
            expanding = span(&written[theirs.start]);
        }
        is_in_step = found.is_some();
        spans[index] = found.map_or(expanding, |found| span(&written[found]));
        theirs.start = found.map_or(theirs.start, |found| found + 1);
    }
}

fn text_of(origin: Origin, sources: &Sources) -> Option<&str> {
    let Origin { span, is_system: false } = origin else { return None };
    let (file, offset) = sources.find(span.start)?;
    file.text.get(offset..offset + span.end.0.checked_sub(span.start.0)? as usize)
}

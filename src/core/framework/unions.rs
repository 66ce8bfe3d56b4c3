//! What the conversions between a union and its members have in common. `languages!` calls these.
//!
//! A union's node is *narrowed* to a member's, which fails if the member lacks its form. A member's
//! node is *widened* to the union's. None of these is inlined, so that each form of each language
//! costs only a few calls.

// Grammars hold boxes, so these take them.
#![allow(clippy::boxed_local)]

use super::dump::within;

type Narrowed<T> = Result<T, String>;

#[inline(never)]
pub fn widen_box<A, B>(node: Box<A>, widen: impl Fn(A) -> B) -> Box<B> {
    Box::new(widen(*node))
}

#[inline(never)]
pub fn widen_list<A, B>(nodes: Vec<A>, widen: impl Fn(A) -> B) -> Vec<B> {
    let mut widened = Vec::with_capacity(nodes.len());
    for node in nodes {
        widened.push(widen(node));
    }
    widened
}

pub fn widen_option<A, B>(node: Option<A>, widen: impl Fn(A) -> B) -> Option<B> {
    node.map(widen)
}

pub fn narrow<A, B: TryFrom<A, Error: ToString>>(node: A) -> Narrowed<B> {
    B::try_from(node).map_err(message)
}

#[cold]
fn message(error: impl ToString) -> String {
    error.to_string()
}

#[inline(never)]
pub fn narrow_box<A, B>(node: Box<A>, narrow: impl Fn(A) -> Narrowed<B>) -> Narrowed<Box<B>> {
    narrow(*node).map(Box::new)
}

#[inline(never)]
pub fn narrow_list<A, B>(nodes: Vec<A>, narrow: impl Fn(A) -> Narrowed<B>) -> Narrowed<Vec<B>> {
    let mut narrowed = Vec::with_capacity(nodes.len());
    for node in nodes {
        narrowed.push(narrow(node).map_err(|error| in_item(narrowed.len(), error))?);
    }
    Ok(narrowed)
}

pub fn narrow_option<A, B>(
    node: Option<A>,
    narrow: impl Fn(A) -> Narrowed<B>,
) -> Narrowed<Option<B>> {
    node.map(narrow).transpose()
}

/// Says which field an error arose in. `step` is its part of a path, such as `.body`.
pub fn field<T>(step: &str, narrowed: Narrowed<T>) -> Narrowed<T> {
    narrowed.map_err(|error| in_field(step, error))
}

#[cold]
fn in_field(step: &str, error: String) -> String {
    within(step, error)
}

#[cold]
fn in_item(index: usize, error: String) -> String {
    within(format!("[{index}]"), error)
}

//! Makes a Si program smaller, for as long as it keeps some property.
//!
//! It tries one edit of the tree after another, starting with those that remove the most, and keeps each that leaves a
//! smaller program with the property. An edit need not keep the meaning, nor even the types: what
//! does not compile is thrown away. The plan is that of Regehr and others, "Test-Case Reduction for
//! C Compiler Bugs", 2012.

mod declarations;
mod expressions;
mod functions;
mod names;
mod statements;
mod walk;

use rustc_hash::FxHashSet;

use crate::tree::{boolean, null, number, text};
use sic_core::framework::{Error, Input, Language, Limits, Program as _, Registry, Replay};
use sic_si::surface::{Expr, ExprKind, Program};
use sic_si::{Source, Type, returning};
use sic_tools::check::{Options, Runner};

/// The smallest program that can be found from `source` and still `has_property`.
///
/// `source` should have the property itself, and comes back unchanged if nothing smaller does. The
/// test sees only programs that compile, and if `source` ends, only programs that end too. It is an
/// error if `source` does not compile.
///
/// ```
/// let source = "
///     fn half(n: int): int { let two: int = 2; return n / two; }
///     fn main(): int { out(1); out(half(10) + 3); return 0; }";
/// let small = sic::fuzz::shrink(source, |program| program.contains('/'))?;
/// assert_eq!(small, "fn main(): int {\n    return 0 / 0;\n}\n");
/// # Ok::<(), sic::framework::Error>(())
/// ```
pub fn shrink(source: &str, has_property: impl FnMut(&str) -> bool) -> Result<String, Error> {
    shrink_file(NAME, source, has_property)
}

/// The name of a program that has no file.
const NAME: &str = "program.si";

/// [`shrink`] for the text of the file `name`. What that imports becomes part of the one result.
pub(super) fn shrink_file(
    name: &str,
    source: &str,
    mut has_property: impl FnMut(&str) -> bool,
) -> Result<String, Error> {
    let registry = sic_passes_si::register(Registry::default());
    let steps = steps_taken(&registry, name, source, Options::STEPS)?;
    let parsed = lowered(&registry, name, source, Program::NAME)?.program;
    let mut shrinker = Shrinker {
        best: parsed.downcast_ref::<Program>().expect("the plan ends in this language").clone(),
        text: source.to_owned(),
        steps,
        tried: FxHashSet::default(),
        registry,
        has_property: &mut has_property,
    };
    loop {
        let before = shrinker.text.clone();
        shrinker.try_every_edit();
        if shrinker.text == before {
            return Ok(before);
        }
    }
}

/// Picks one of the places at which an edit could be made.
struct Choice {
    /// How many places to pass over, or `None` once one was picked.
    skips: Option<usize>,
}

impl Choice {
    /// Offers a place. The edit must be made there if this returns true.
    fn take(&mut self) -> bool {
        let is_picked = self.skips == Some(0);
        self.skips = self.skips.and_then(|skips| skips.checked_sub(1));
        is_picked
    }

    /// Offers one place for each of `options`.
    fn among<T>(&mut self, options: impl IntoIterator<Item = T>) -> Option<T> {
        options.into_iter().find(|_| self.take())
    }
}

/// The edits that follow the removal of whole sequences of statements, each finer than the last.
const EDITS: &[fn(&mut Program, &mut Choice)] = &[
    declarations::remove_unused,
    functions::remove,
    declarations::remove_field,
    declarations::inline_global,
    expressions::make_plain,
    statements::unwrap,
    expressions::simplify,
    expressions::try_new_objects,
    functions::remove_parameter,
    functions::inline_result,
    functions::inline_body,
    functions::replace_main,
    statements::inline_variable,
    functions::remove_result,
    functions::retype_parameter,
    statements::return_early,
    expressions::try_edge_values,
    expressions::lessen_integer,
    declarations::remove_export,
    names::shorten,
];

struct Shrinker<'a> {
    registry: Registry,
    has_property: &'a mut dyn FnMut(&str) -> bool,
    best: Program,
    text: String,
    /// The steps that `best` takes, if it ends.
    steps: Option<u64>,
    /// The fingerprints of the programs that were tried.
    tried: FxHashSet<u64>,
}

impl Shrinker<'_> {
    fn try_every_edit(&mut self) {
        let mut length = statements::longest_block(&mut self.best).next_power_of_two();
        while length > 0 {
            self.try_everywhere(&declarations::remove_unreachable);
            self.try_everywhere(&|program, choice| statements::remove(program, length, choice));
            length /= 2;
        }
        for edit in EDITS {
            self.try_everywhere(&declarations::remove_unreachable);
            self.try_everywhere(edit);
        }
    }

    /// Tries an edit at each of its places.
    fn try_everywhere(&mut self, edit: &dyn Fn(&mut Program, &mut Choice)) {
        let mut place = 0;
        loop {
            let (mut candidate, mut choice) = (self.best.clone(), Choice { skips: Some(place) });
            edit(&mut candidate, &mut choice);
            if choice.skips.is_some() {
                return;
            }
            // After a success, what was the next place has this one's number.
            if !self.adopt(candidate) {
                place += 1;
            }
        }
    }

    fn adopt(&mut self, candidate: Program) -> bool {
        let text = candidate.text();
        // Each edit that is kept makes the program smaller in this order, so shrinking terminates.
        let size = |program, text: &str| (walk::weight(program), text.len(), text.to_owned());
        if size(&candidate, &text) >= size(&self.best, &self.text)
            || !self.tried.insert(candidate.fingerprint())
        {
            return false;
        }
        let limit = self.steps.map_or(Options::STEPS, |steps| 2 * steps + 1000);
        let Ok(steps) = steps_taken(&self.registry, NAME, &text, limit) else { return false };
        let has_lost_its_end = self.steps.is_some() && steps.is_none();
        if has_lost_its_end || !(self.has_property)(&text) {
            return false;
        }
        (self.best, self.text, self.steps) = (candidate, text, steps);
        true
    }
}

/// The steps that a program takes, if it ends within `limit`. It must compile.
fn steps_taken(
    registry: &Registry,
    name: &str,
    source: &str,
    limit: u64,
) -> Result<Option<u64>, Error> {
    let Input { program, cx, .. } = lowered(registry, name, source, returning::Program::NAME)?;
    let mut runner = Runner { registry, input: Replay::new(std::io::empty()), native: false };
    let limits = Limits { steps: limit, ..Limits::default() };
    let behaviour = runner.stream(&*program, &cx, limits, &mut std::io::sink())?;
    Ok(behaviour.is_conclusive().then_some(behaviour.steps))
}

fn lowered(registry: &Registry, name: &str, source: &str, language: &str) -> Result<Input, Error> {
    let mut input = Input::from_bytes(registry, name, source.into())?;
    let plan = registry.reference_plan(Source::NAME, language).expect("the front end is built in");
    input.program = plan.run(input.program, &mut input.cx, &mut [])?;
    Ok(input)
}

/// What stands in for a value that an edit removes. One is a safer divisor than zero.
fn placeholder(ty: Type) -> Expr {
    match ty {
        Type::Bool => boolean(true),
        Type::Str => text(b""),
        _ if ty.is_nullable() => null(),
        _ => number(ty, 1),
    }
}

fn is_literal(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(expr.kind, Int { .. } | Bool { .. } | Char { .. } | Str { .. } | Null)
}

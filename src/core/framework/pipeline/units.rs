//! Plans the build of a program of [several files](crate::framework::units).
//!
//! Each file has a plan of its own, and those plans end alike. The files take their own steps
//! first, and are joined as soon as the rest is the same for all, in a language that can be joined.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Node, Plan, Step};
use crate::framework::units::{Selection, Unit, Units};
use crate::framework::{Error, Program, Registry};

impl Units {
    /// One plan for all the units, given how to plan for one. There is none if they never meet.
    pub(in crate::framework) fn plan<E>(
        &self,
        registry: &Registry,
        plan_for: impl Fn(&Unit) -> Result<Plan, E>,
    ) -> Result<Option<Plan>, E> {
        // Units that are at the same place go through each step together.
        let mut groups = IndexMap::<_, Vec<usize>>::new();
        for (position, unit) in self.all.iter().enumerate() {
            let place = (unit.origin, unit.program.language(), &unit.after);
            groups.entry(place).or_default().push(position);
        }
        let plan_group = |group: Vec<usize>| Ok((plan_for(&self.all[group[0]])?, group.into()));
        let plans = groups.into_values().map(plan_group).collect::<Result<_, E>>()?;
        Ok(merge(registry, plans))
    }
}

impl Registry {
    /// The [reference plan](Registry::reference_plan) that takes a program to the language `goal`.
    /// A program of several files is joined on the way.
    pub fn reference_plan_for(&self, program: &dyn Program, goal: &str) -> Option<Plan> {
        let plan_for = |program: &dyn Program| self.reference_plan(program.language(), goal);
        match Units::of(program) {
            Some(units) => units.plan(self, |unit| plan_for(&*unit.program).ok_or(())).ok()?,
            None => plan_for(program),
        }
    }
}

impl Plan {
    /// Whether a file with this plan can be joined with files that have the `others`.
    pub(in crate::framework) fn can_join_with(&self, registry: &Registry, others: &[Plan]) -> bool {
        let plans: Vec<&Plan> = others.iter().chain([self]).collect();
        join_point(registry, &plans).is_some()
    }

    /// The language of the program when `left` nodes are still to run.
    fn language_before_last(&self, left: usize) -> &'static str {
        self.nodes.get(self.nodes.len() - left).map_or(self.output(), |node| node.first().input)
    }

    /// The error for files whose plans never meet.
    pub(in crate::framework) fn never_joins() -> Error {
        let message = "the dump holds several files, and this pipeline has no place to join them";
        let note = "all must come to the same last steps, in a language that can be joined";
        Error::usage(crate::framework::Diagnostic::error(message).note(note))
    }
}

fn merge(registry: &Registry, plans: Vec<(Plan, Selection)>) -> Option<Plan> {
    let (shared, join) =
        join_point(registry, &plans.iter().map(|(plan, _)| plan).collect::<Vec<_>>())?;
    let mut merged = plans[0].0.clone();
    let rest = merged.nodes.split_off(merged.nodes.len() - shared);
    merged.nodes.clear();
    for (mut plan, selection) in plans {
        plan.nodes.truncate(plan.nodes.len() - shared);
        plan.nodes.iter_mut().for_each(|node| select(node, &selection));
        merged.nodes.append(&mut plan.nodes);
    }
    merged.nodes.push(Node::Step(join));
    merged.nodes.extend(rest);
    Some(merged)
}

/// How many of the plans' last nodes come after the join, and the step that joins.
fn join_point(registry: &Registry, plans: &[&Plan]) -> Option<(usize, Step)> {
    let first = plans[0];
    let in_common = |plan: &&Plan| {
        let pairs = plan.nodes.iter().rev().zip(first.nodes.iter().rev());
        pairs.take_while(|(ours, theirs)| is_same(ours, theirs)).count()
    };
    let most = plans.iter().map(in_common).min()?;
    (0..=most).rev().find_map(|shared| {
        let language = first.language_before_last(shared);
        let join = registry.language(language).ok()?.join?;
        let all_reach_it = plans.iter().all(|plan| plan.language_before_last(shared) == language);
        all_reach_it.then(|| (shared, Step::join(language, Arc::new(join))))
    })
}

fn is_same(ours: &Node, theirs: &Node) -> bool {
    match (ours, theirs) {
        (Node::Step(ours), Node::Step(theirs)) => {
            let command = |step: &Step| step.command.as_ref().map(|command| command.text());
            (ours.name, &ours.options) == (theirs.name, &theirs.options)
                && command(ours) == command(theirs)
        }
        (
            Node::Repeat { iterations, body },
            Node::Repeat { iterations: their_iterations, body: theirs },
        ) => {
            (iterations, body.len()) == (their_iterations, theirs.len())
                && body.iter().zip(theirs).all(|(ours, theirs)| is_same(ours, theirs))
        }
        _ => false,
    }
}

fn select(node: &mut Node, selection: &Selection) {
    match node {
        Node::Step(step) => step.units = Some(selection.clone()),
        Node::Repeat { body, .. } => body.iter_mut().for_each(|node| select(node, selection)),
    }
}

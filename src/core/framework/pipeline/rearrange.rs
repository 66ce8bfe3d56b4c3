//! Rearranges a pipeline in the ways that keep it well typed.

use super::{Item, Pipeline, Step};

impl Pipeline {
    /// Lets `arrange` reorder, drop or repeat the steps of each sequence that stays in one language.
    ///
    /// The steps of a `Repeat` join the sequence around it, once each.
    pub fn rearrange(&mut self, mut arrange: impl FnMut(&mut Vec<Step>)) {
        self.items = rearranged(std::mem::take(&mut self.items), &mut arrange);
        self.reference = None;
    }
}

fn rearranged(items: Vec<Item>, arrange: &mut dyn FnMut(&mut Vec<Step>)) -> Vec<Item> {
    let stays = |item: &Item| match item {
        Item::Step(step) if step.input == step.output => Some(step.clone()),
        _ => None,
    };
    let mut rest = without_repeats(items).into_iter().peekable();
    let mut items = Vec::new();
    while rest.peek().is_some() {
        let mut sequence = Vec::new();
        while let Some(step) = rest.peek().and_then(stays) {
            sequence.push(step);
            rest.next();
        }
        arrange(&mut sequence);
        items.extend(sequence.into_iter().map(Item::Step));
        items.extend(rest.next().map(|item| match item {
            Item::When { language, items } => {
                Item::When { language, items: rearranged(items, arrange) }
            }
            other => other,
        }));
    }
    items
}

fn without_repeats(items: Vec<Item>) -> Vec<Item> {
    let opened = items.into_iter().flat_map(|item| match item {
        Item::Repeat { items, .. } => without_repeats(items),
        other => vec![other],
    });
    opened.collect()
}

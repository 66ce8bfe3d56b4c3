//! Passes that have been deleted or merged into others, but that stored pipelines and dumps name.
//!
//! A step that names a retired pass keeps that name, and runs the pass's successor or nothing. So
//! the steps of a stored pipeline are numbered as they were, and a dump finds its place among them.

use super::erased::{FunctionStage, Stage};
use super::{Context, Error, Language, Pass, PassInfo, Program, Registry};

/// A pass that is no longer there.
#[derive(Clone)]
pub struct RetiredPass {
    /// The name that it had.
    pub name: &'static str,
    /// The name of the pass that now does its work, if one does.
    pub successor: Option<&'static str>,
    /// The name of the language that it wrote.
    pub(super) output: &'static str,
}

impl RetiredPass {
    /// Says what became of it.
    pub fn fate(&self) -> String {
        match self.successor {
            Some(successor) => format!("the pass `{}` is now part of `{successor}`", self.name),
            None => format!("the pass `{}` has been removed, and nothing replaces it", self.name),
        }
    }
}

impl Registry {
    /// Retires the pass `name`, whose work `Successor` now does. A step that names it runs
    /// `Successor` with its default options.
    pub fn with_merged<Successor: Pass>(self, name: &'static str) -> Registry {
        let output = Successor::Output::NAME;
        self.with_retired(RetiredPass { name, successor: Some(Successor::NAME), output })
    }

    /// Retires the pass `name`, which went from the language `L` to itself. A step that names it
    /// does nothing.
    pub fn with_removed<L: Language>(self, name: &'static str) -> Registry {
        self.with_retired(RetiredPass { name, successor: None, output: L::NAME })
    }

    fn with_retired(mut self, retired: RetiredPass) -> Registry {
        self.passes.retain(|pass| pass.name != retired.name);
        self.retired.push(retired);
        self
    }

    /// The retired pass of this name, unless a pass that was added later has taken the name.
    pub fn retired_pass(&self, name: &str) -> Option<&RetiredPass> {
        let retired = self.retired.iter().rfind(|retired| retired.name == name)?;
        self.passes.iter().all(|pass| pass.name != name).then_some(retired)
    }

    /// The pass that runs in the place of a retired one.
    pub(super) fn successor(&self, retired: &RetiredPass) -> Option<&PassInfo> {
        self.pass(retired.successor?).ok()
    }
}

/// What runs in the place of a pass that has no successor.
pub(super) struct Unchanged;

impl Stage for Unchanged {
    fn run(&self, program: Box<dyn Program>, _: &mut Context) -> Result<Box<dyn Program>, Error> {
        Ok(program)
    }

    fn by_function(&self) -> Option<&dyn FunctionStage> {
        None
    }
}

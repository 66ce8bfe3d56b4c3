//! A front end: the passes that take a source file to the language that the back end reads.
//!
//! It is registered once, and the step `FrontEnds` of a pipeline then runs it on the files of its
//! language. So a new language needs no pipeline of its own.

use std::any::TypeId;
use std::marker::PhantomData;

use super::shortcut::ShortcutInfo;
use super::{Language, LanguageInfo, Pass, Registry, Shortcut, Symbol};

/// The passes of a front end, in order. `L` is the language that the last of them writes, so Rust
/// refuses a pass that does not read it.
///
/// ```ignore
/// use sic::framework::FrontEnd;
/// use sic::passes::si::{Lex, LoadImports, Parse};
///
/// let parser = FrontEnd::new("parser", "From the text of Si to its tree.")
///     .then::<LoadImports>()
///     .then::<Lex>()
///     .stop("lex")
///     .then::<Parse>();
/// let registry = sic::back_end().with_front_end(parser);
/// assert_eq!(registry.front_ends()[0].pipeline, "parser.ron");
/// ```
pub struct FrontEnd<L> {
    name: &'static str,
    about: &'static str,
    steps: Vec<FrontEndStep>,
    shortcuts: Vec<ShortcutInfo>,
    output: PhantomData<L>,
}

#[derive(Clone, Copy)]
enum FrontEndStep {
    Pass { name: &'static str, id: TypeId, input: &'static str, register: fn(Registry) -> Registry },
    Stop(&'static str),
}

/// What is known of a front end that has been registered.
#[derive(Clone)]
pub struct FrontEndInfo {
    /// The name of the language that it starts from.
    pub source: &'static str,
    /// The name of the built-in pipeline that holds its steps.
    pub pipeline: &'static str,
    steps: Vec<FrontEndStep>,
}

impl<L: Language> FrontEnd<L> {
    /// A front end with no passes yet. Its steps become the built-in pipeline `NAME.ron`, which
    /// `about` describes.
    pub fn new(name: &'static str, about: &'static str) -> FrontEnd<L> {
        FrontEnd { name, about, steps: Vec::new(), shortcuts: Vec::new(), output: PhantomData }
    }

    /// Adds the next pass.
    pub fn then<P: Pass<Input = L>>(self) -> FrontEnd<P::Output> {
        let FrontEnd { name, about, mut steps, shortcuts, .. } = self;
        let register = Registry::with::<P>;
        steps.push(FrontEndStep::Pass {
            name: P::NAME,
            id: TypeId::of::<P>(),
            input: L::NAME,
            register,
        });
        FrontEnd { name, about, steps, shortcuts, output: PhantomData }
    }

    /// Adds a pass that keeps its language, but that the later passes cannot do without. Every
    /// [route](Registry::route) out of that language takes it, as does a pipeline that leaves it
    /// out. So a second run must change nothing.
    pub fn always<P: Pass<Input = L, Output = L>>(mut self) -> FrontEnd<L> {
        let register = Registry::with_required::<P>;
        self.steps.push(FrontEndStep::Pass {
            name: P::NAME,
            id: TypeId::of::<P>(),
            input: L::NAME,
            register,
        });
        self
    }

    /// Adds a shortcut for the passes so far, from the first that reads the shortcut's input. They
    /// must all work [by pieces](Pass::BY_PIECES), or it is never taken.
    pub fn shortcut<S: Shortcut<Output = L>>(mut self) -> FrontEnd<L> {
        let steps = self.steps.iter().skip_while(|step| step.input() != Some(S::Input::NAME));
        let passes: Vec<TypeId> = steps.filter_map(FrontEndStep::pass_type).collect();
        assert!(!passes.is_empty(), "no pass reads the input of the shortcut `{}`", S::NAME);
        self.shortcuts.push(ShortcutInfo::of::<S>(passes));
        self
    }

    /// Names the place after the last pass, for `--stop-at`.
    pub fn stop(mut self, name: &'static str) -> FrontEnd<L> {
        self.steps.push(FrontEndStep::Stop(name));
        self
    }
}

impl FrontEndStep {
    fn input(&self) -> Option<&'static str> {
        match self {
            FrontEndStep::Pass { input, .. } => Some(input),
            FrontEndStep::Stop(_) => None,
        }
    }

    fn pass_type(&self) -> Option<TypeId> {
        match *self {
            FrontEndStep::Pass { id, .. } => Some(id),
            FrontEndStep::Stop(_) => None,
        }
    }

    fn to_ron(self) -> String {
        match self {
            FrontEndStep::Pass { name, .. } => format!("        Pass({name:?}),\n"),
            FrontEndStep::Stop(name) => format!("        Stop({name:?}),\n"),
        }
    }
}

impl FrontEndInfo {
    /// Its steps from the first that reads `language`, if any does.
    fn steps_from(&self, language: &str) -> Option<&[FrontEndStep]> {
        let first = self.steps.iter().position(|step| step.input() == Some(language))?;
        Some(&self.steps[first..])
    }
}

impl Registry {
    /// Adds a front end and its passes. It takes the place of an earlier one for the same source.
    ///
    /// If it ends in a language that an earlier front end goes through, it goes on as that one does.
    pub fn with_front_end<L: Language>(mut self, front_end: FrontEnd<L>) -> Registry {
        self.shortcuts.extend(front_end.shortcuts);
        self.with_steps(front_end.name, front_end.about, front_end.steps, L::NAME)
    }

    fn with_steps(
        mut self,
        name: &str,
        about: &str,
        mut steps: Vec<FrontEndStep>,
        output: &str,
    ) -> Registry {
        let source = steps.iter().find_map(FrontEndStep::input).expect("a front end has a pass");
        for step in &steps {
            if let FrontEndStep::Pass { register, .. } = step {
                self = register(self);
            }
        }
        let rest = self.front_ends.iter().find_map(|earlier| earlier.steps_from(output));
        steps.extend(rest.unwrap_or_default());

        let pipeline = Symbol::new(&format!("{name}.ron")).as_str();
        self.front_ends.retain(|earlier| earlier.source != source);
        let is_taken = self.front_ends.iter().any(|earlier| earlier.pipeline == pipeline);
        assert!(!is_taken, "two front ends are named `{name}`");
        let lines: String = steps.iter().map(|step| step.to_ron()).collect();
        let text = format!("Pipeline(\n    about: {about:?},\n    steps: [\n{lines}    ],\n)\n");
        self.front_ends.push(FrontEndInfo { source, pipeline, steps });
        self.with_pipeline(pipeline, Symbol::new(&text).as_str())
    }

    /// Every front end, in the order they were added.
    pub fn front_ends(&self) -> &[FrontEndInfo] {
        &self.front_ends
    }

    /// The language that this compiler is mainly for, which examples and tests are written in: that
    /// of a plugin's front end, or else of the first. With no front end, it is a plugin's first
    /// language that has files.
    pub fn main_source(&self) -> Option<&LanguageInfo> {
        let sources = || self.front_ends.iter().map(|front_end| front_end.source);
        let of_plugin = sources().filter(|source| !self.is_built_in_language(source));
        let others = self.languages().iter().map(|language| language.name);
        let others = others.filter(|name| !self.is_built_in_language(name));
        let names = of_plugin.chain(sources()).chain(others);
        names.flat_map(|name| self.language(name)).find(|language| language.extension.is_some())
    }
}

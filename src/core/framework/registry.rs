//! The passes, languages and pipelines that one compiler knows by name.

use std::any::TypeId;
use std::sync::OnceLock;

use petgraph::algo::astar;
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use rustc_hash::FxHashMap;

use super::dump::reader::{self, Reader};
use super::erased::{Stage, unbox};
use super::fuzzing::Simplifier;
use super::language::read_as;
use super::settings::GroupInfo;
use super::text::TextForm;
use super::units::JoinFiles;
use super::{
    AnyType, Diagnostic, Error, FrontEndInfo, Generator, Language, OptionDoc, Pass, Program,
    SourceText, Sources,
};

/// Everything that a pipeline or a command line can name.
#[derive(Clone, Default)]
pub struct Registry {
    pub(super) passes: Vec<PassInfo>,
    pub(super) retired: Vec<super::RetiredPass>,
    /// The first pass that had each name. A later one may have taken its place in `passes`.
    references: Vec<PassInfo>,
    /// The names of the passes that a route must take before it leaves their language, in order.
    required: Vec<&'static str>,
    languages: Vec<LanguageInfo>,
    /// A node for each language, and an edge with its position for each of the `references`. A check
    /// asks for hundreds of routes, so it is made once, when the first is wanted.
    graph: OnceLock<DiGraph<(), usize>>,
    absent_languages: Vec<&'static str>,
    pipelines: Vec<(&'static str, &'static str)>,
    default_pipeline: Option<&'static str>,
    name_and_version: Option<(&'static str, &'static str)>,
    language_files: Vec<(&'static str, &'static str)>,
    pub(super) settings: Vec<GroupInfo>,
    pub(super) front_ends: Vec<FrontEndInfo>,
    pub(super) shortcuts: Vec<super::shortcut::ShortcutInfo>,
    pub(super) generators: Vec<Generator>,
    pub(super) validators: FxHashMap<&'static str, super::Validator>,
    pub(super) extensions: super::Extensions,
    pub(super) simplifiers: Vec<Simplifier>,
}

/// What is known of a pass before it has options.
#[derive(Clone)]
pub struct PassInfo {
    /// See [`Pass::NAME`].
    pub name: &'static str,
    /// What it does and why.
    pub about: &'static str,
    /// See [`Described::KNOWN_AS`](super::Described::KNOWN_AS).
    pub known_as: &'static [&'static str],
    /// Its options.
    pub options: &'static [OptionDoc],
    /// The name of the language it reads.
    pub input: &'static str,
    /// The name of the language it writes.
    pub output: &'static str,
    /// See [`Pass::WRITES_DEBUG_INFO`].
    pub writes_debug_info: bool,
    /// See [`Pass::PARSES`].
    pub parses: bool,
    /// Whether it is one of sic's own passes, and not a plugin's.
    pub is_built_in: bool,
    pub(super) tolerates_errors: bool,
    pub(super) configure: Configure,
}

/// Makes a pass from the RON text of its options, if the pipeline gives any.
type Configure = fn(Option<&str>) -> Result<Box<dyn Stage>, BadOptions>;

/// Why a pass's options were refused.
#[derive(Debug, thiserror::Error)]
pub(super) enum BadOptions {
    #[error("{}", .0.code)]
    Unreadable(#[from] Box<ron::error::SpannedError>),
    #[error("{0}")]
    OutOfRange(String),
}

/// What is known of a language.
#[derive(Clone)]
pub struct LanguageInfo {
    /// See [`Language::NAME`].
    pub name: &'static str,
    /// See [`Language::ABOUT`].
    pub about: &'static str,
    /// The extension of its files, if it has [any](Language::FILE).
    pub extension: Option<&'static str>,
    /// Whether it has an [interpreter](Language::INTERPRETER) of its own.
    pub has_interpreter: bool,
    pub(super) join: Option<JoinFiles>,
    pub(super) read: Read,
    pub(super) read_text: ReadText,
    pub(super) load: Load,
    pub(super) schema: AnyType,
    type_id: TypeId,
}

type Read = fn(&str, Vec<u8>, &mut Sources) -> Result<Box<dyn Program>, Error>;
/// Reads the language's own text form or, if told so, its s-expressions.
type ReadText = fn(&SourceText, bool) -> Result<Box<dyn Program>, Error>;
type Load = fn(Reader) -> Result<Box<dyn Program>, reader::Error>;

impl PassInfo {
    /// The first paragraph of its description, on one line.
    pub fn summary(&self) -> String {
        let lines = self.about.lines().map(str::trim).take_while(|line| !line.is_empty());
        lines.collect::<Vec<_>>().join(" ")
    }

    /// Whether `name` is its own name or one that it is known as. Case, spaces and hyphens do not
    /// matter.
    pub fn is_called(&self, name: &str) -> bool {
        let name = letters_and_digits(name);
        let mut names = std::iter::once(&self.name).chain(self.known_as);
        names.any(|own| letters_and_digits(own) == name)
    }
}

/// The part of a name that a search compares: "Dead-code elimination" gives "deadcodeelimination".
fn letters_and_digits(name: &str) -> String {
    name.to_lowercase().chars().filter(|character| character.is_alphanumeric()).collect()
}

impl Registry {
    /// Adds a pass and its two languages. It takes the place of an earlier pass of that name in
    /// pipelines, though that one stays the [reference](Registry::reference_plan).
    pub fn with<P: Pass>(self) -> Registry {
        self.with_language::<P::Input>().with_language::<P::Output>().with_pass(PassInfo {
            name: P::NAME,
            about: P::ABOUT,
            known_as: P::KNOWN_AS,
            options: P::OPTIONS,
            input: P::Input::NAME,
            output: P::Output::NAME,
            writes_debug_info: P::WRITES_DEBUG_INFO,
            parses: P::PARSES,
            is_built_in: false,
            tolerates_errors: P::TOLERATES_ERRORS,
            configure: configure::<P>,
        })
    }

    fn with_pass(mut self, info: PassInfo) -> Registry {
        match self.passes.iter_mut().find(|pass| pass.name == info.name) {
            Some(earlier) => *earlier = info,
            None => {
                self.graph.take();
                self.references.push(info.clone());
                self.passes.push(info);
            }
        }
        self
    }

    /// Marks the passes so far as [built in](PassInfo::is_built_in).
    pub fn built_in(mut self) -> Registry {
        self.passes.iter_mut().chain(&mut self.references).for_each(|pass| pass.is_built_in = true);
        self.generators.iter_mut().for_each(|generator| generator.is_built_in = true);
        self
    }

    /// Whether one of sic's own passes reads or writes the language `name`.
    pub fn is_built_in_language(&self, name: &str) -> bool {
        let has_it = |pass: &PassInfo| pass.input == name || pass.output == name;
        self.references.iter().any(|pass| pass.is_built_in && has_it(pass))
    }

    /// Gives the compiler the name and version that its help and its messages bear. Without them,
    /// it goes by the name of its executable.
    pub fn with_name(self, name: &'static str, version: &'static str) -> Registry {
        Registry { name_and_version: Some((name, version)), ..self }
    }

    /// The name and version that it was [given](Registry::with_name).
    pub fn name_and_version(&self) -> Option<(&'static str, &'static str)> {
        self.name_and_version
    }

    /// Adds the Rust files that define a plugin's languages, each with its path below `src` and its
    /// text. A student's crate gets a copy of them, so they must hold no pass, and use no other module.
    pub fn with_language_files(mut self, files: &[(&'static str, &'static str)]) -> Registry {
        self.language_files.extend(files);
        self
    }

    /// The files that [define a plugin's languages](Registry::with_language_files).
    pub fn language_files(&self) -> &[(&'static str, &'static str)] {
        &self.language_files
    }

    /// The same registry, with each name standing for its reference pass again.
    pub fn of_references(&self) -> Registry {
        Registry { passes: self.references.clone(), ..self.clone() }
    }

    /// Adds a built-in pipeline. It takes the place of an earlier one of that name.
    pub fn with_pipeline(mut self, name: &'static str, text: &'static str) -> Registry {
        self.pipelines.retain(|&(earlier, _)| earlier != name);
        self.pipelines.push((name, text));
        self
    }

    /// Adds a built-in pipeline, which builds use unless they name another.
    pub fn with_default_pipeline(self, name: &'static str, text: &'static str) -> Registry {
        Registry { default_pipeline: Some(name), ..self.with_pipeline(name, text) }
    }

    /// Makes a built-in pipeline the default, unless one was [added](Self::with_default_pipeline) as that.
    pub fn or_default_pipeline(self, name: &'static str) -> Registry {
        Registry { default_pipeline: self.default_pipeline.or(Some(name)), ..self }
    }

    /// The name of the pipeline for a build that names none.
    pub fn default_pipeline(&self) -> &'static str {
        self.default_pipeline.unwrap_or("default.ron")
    }

    /// Says that this compiler was built without the language `name`, so that a pipeline's `When`
    /// for it is passed over, and not taken for a misspelling.
    pub fn without_language(mut self, name: &'static str) -> Registry {
        self.absent_languages.push(name);
        self
    }

    pub(super) fn lacks_language(&self, name: &str) -> bool {
        self.absent_languages.contains(&name) && self.node(name).is_none()
    }

    /// Adds a language, as adding a pass that reads or writes it would.
    // Rust compiles a generic function again in each crate that calls it, unless it is never
    // inlined and an earlier crate has it. This one holds the language's loader and schema.
    #[inline(never)]
    pub fn with_language<L: Language>(mut self) -> Registry {
        if let Some(known) = self.languages.iter().find(|known| known.name == L::NAME) {
            assert!(known.type_id == TypeId::of::<L>(), "two languages are named `{}`", L::NAME);
            return self;
        }
        self.graph.take();
        self.languages.push(LanguageInfo {
            name: L::NAME,
            about: L::ABOUT,
            extension: L::FILE.map(|format| format.extension),
            has_interpreter: L::INTERPRETER.is_some(),
            join: L::JOIN.map(|_| {
                JoinFiles(|units, cx| {
                    let join = L::JOIN.expect("it was matched above");
                    let programs = units.into_iter().map(|unit| (unit.file, unbox(unit.program)));
                    Ok(Box::new(join(programs.collect(), cx)?))
                })
            }),
            read: |name, bytes, sources| {
                let format =
                    L::FILE.expect("only a language with an extension is read from a file");
                Ok(Box::new((format.read)(name, bytes, sources)?))
            },
            read_text: |source, is_s_expressions| {
                let mut program = match is_s_expressions {
                    true => read_as(&TextForm::s_expressions::<L>(), source)?,
                    false => L::read_text(source)?,
                };
                program.after_loading();
                Ok(Box::new(program))
            },
            load: |reader| {
                let mut program = L::deserialize(reader)?;
                program.after_loading();
                Ok(Box::new(program))
            },
            schema: AnyType::of::<L>(),
            type_id: TypeId::of::<L>(),
        });
        self
    }

    /// Every pass, in the order they were added.
    pub fn passes(&self) -> &[PassInfo] {
        &self.passes
    }

    /// Every language, in the order they were added.
    pub fn languages(&self) -> &[LanguageInfo] {
        &self.languages
    }

    /// The name and text of every built-in pipeline.
    pub fn pipelines(&self) -> &[(&'static str, &'static str)] {
        &self.pipelines
    }

    /// The pass of exactly this name, or an error that says which pass is probably meant.
    pub fn pass(&self, name: &str) -> Result<&PassInfo, Diagnostic> {
        if let Some(pass) = self.passes.iter().find(|pass| pass.name == name) {
            return Ok(pass);
        }
        if let Some(retired) = self.retired_pass(name) {
            return Err(Diagnostic::error(retired.fate()));
        }
        let error = Diagnostic::error(format!("there is no pass named `{name}`"));
        let meant = self.passes_called(name);
        if meant.is_empty() {
            return Err(error.suggest(name, self.passes.iter().map(|pass| pass.name)));
        }
        let meant: Vec<_> = meant.iter().map(|pass| format!("`{}`", pass.name)).collect();
        Err(error.help(format!("`{name}` is done by {}", meant.join(" and "))))
    }

    /// Every pass that [is called](PassInfo::is_called) `name`, such as "LICM".
    pub fn passes_called(&self, name: &str) -> Vec<&PassInfo> {
        self.passes.iter().filter(|pass| pass.is_called(name)).collect()
    }

    /// Those that are called `words`, or else all with a name that holds them: "dead code".
    pub fn find_passes(&self, words: &str) -> Vec<&PassInfo> {
        let called = self.passes_called(words);
        if !called.is_empty() {
            return called;
        }
        // With a space at each end, only whole words match.
        let spaced = |name: &str| format!(" {} ", name.to_lowercase().replace('-', " "));
        let holds_them = |name: &&str| spaced(name).contains(&spaced(words));
        let matches =
            |pass: &&PassInfo| holds_them(&pass.name) || pass.known_as.iter().any(holds_them);
        self.passes.iter().filter(matches).collect()
    }

    /// The language of this name, or an error that offers the nearest.
    pub fn language(&self, name: &str) -> Result<&LanguageInfo, Diagnostic> {
        self.languages.iter().find(|language| language.name == name).ok_or_else(|| {
            Diagnostic::error(format!("there is no language named `{name}`"))
                .suggest(name, self.languages.iter().map(|language| language.name))
        })
    }

    /// The fewest reference passes that lead from one language to another. Of routes that are
    /// equally long, it is the one whose passes were added first. Before it leaves a language, it
    /// also takes the passes that a front end [always](super::FrontEnd::always) runs there.
    pub fn route(&self, from: &str, to: &str) -> Option<Vec<&PassInfo>> {
        let graph = self.graph.get_or_init(|| self.make_graph());
        let (start, goal) = (self.node(from)?, self.node(to)?);
        // One more pass outweighs any sum of ranks.
        let cost = |edge: EdgeReference<usize>| self.references.len().pow(2) + edge.weight();
        let (_, path) = astar(graph, start, |node| node == goal, cost, |_| 0)?;
        let rank = |pair: &[NodeIndex]| Some(graph[graph.find_edge(pair[0], pair[1])?]);
        let mut route = Vec::new();
        for pair in path.windows(2) {
            let next = &self.references[rank(pair)?];
            route.extend(self.required_passes().filter(|pass| pass.input == next.input));
            route.push(next);
        }
        Some(route)
    }

    /// The passes that a front end [always](super::FrontEnd::always) runs, in order.
    pub(super) fn required_passes(&self) -> impl Iterator<Item = &PassInfo> {
        self.required.iter().filter_map(|name| self.references.iter().find(|it| it.name == *name))
    }

    /// Adds a pass that no [route](Registry::route) out of its language may skip.
    pub(super) fn with_required<P: Pass>(mut self) -> Registry {
        if !self.required.contains(&P::NAME) {
            self.required.push(P::NAME);
        }
        self.with::<P>()
    }

    fn node(&self, language: &str) -> Option<NodeIndex> {
        self.languages.iter().position(|known| known.name == language).map(NodeIndex::new)
    }

    fn make_graph(&self) -> DiGraph<(), usize> {
        let mut graph = DiGraph::new();
        for _ in &self.languages {
            graph.add_node(());
        }
        // Of two passes between the same languages, the first added is the reference.
        for (rank, pass) in self.references.iter().enumerate().rev() {
            let [input, output] = [pass.input, pass.output]
                .map(|language| self.node(language).expect("a pass brings its languages"));
            graph.update_edge(input, output, rank);
        }
        graph
    }
}

fn configure<P: Pass>(options: Option<&str>) -> Result<Box<dyn Stage>, BadOptions> {
    let mut pass = P::default();
    if let Some(text) = options {
        read_options(text, &mut |options| P::deserialize(options).map(|read| pass = read))?;
    }
    pass.check_options().map_err(BadOptions::OutOfRange)?;
    Ok(Box::new(pass))
}

/// The part of reading options that is the same for every pass.
fn read_options(
    text: &str,
    read: &mut dyn FnMut(&mut ron::Deserializer) -> ron::Result<()>,
) -> Result<(), Box<ron::error::SpannedError>> {
    let mut options = ron::Deserializer::from_str(text)?;
    let result = read(&mut options).and_then(|()| options.end());
    Ok(result.map_err(|error| options.span_error(error))?)
}

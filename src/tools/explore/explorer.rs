//! The watcher that keeps every stage of a build.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;

use super::excerpt::{Excerpt, Start, with_first_places};
use super::run::Run;
use super::store::{Place, Pool, Runs, Store};
use sic_core::framework::view::{Chunk, Listing, Notes};
use sic_core::framework::{
    Blame, Build, Counters, Diagnostic, Error, Event, Flow, Part, Program, Registry, Replay,
    Sources, Step, Watcher,
};

/// The most lines that one stage may have.
const MOST_LINES: usize = 200_000;
/// The most text that all stages may have, with what they share counted once.
const MOST_BYTES: usize = 64 << 20;

/// All that a page shows. `page/model.js` reads it.
#[derive(Default, Serialize)]
pub struct Exploration {
    /// The path of the file that was compiled.
    pub title: String,
    /// Whether `--check` was given.
    pub checked: bool,
    files: Vec<File>,
    #[serde(flatten)]
    store: Store,
    /// The descriptions of the passes, which stages refer to, and of the languages.
    abouts: Pool<String>,
    languages: BTreeMap<&'static str, &'static str>,
    /// The parts of the pipeline, which stages refer to.
    parts: Pool<Part>,
    /// The first is the input.
    stages: Vec<Stage>,
    failure: Option<Failure>,
    run: Option<Run>,
}

impl Exploration {
    /// Why the recording does not start where it was asked to, if it does not.
    pub fn missed_start(&self) -> Option<&str> {
        self.run.as_ref()?.missed.as_deref()
    }
}

#[derive(Serialize)]
struct File {
    name: String,
    text: String,
    /// The place of its first line.
    first: Place,
}

/// One run of a pass, and the program after it.
#[derive(Default, Serialize)]
struct Stage {
    pass: &'static str,
    about: usize,
    known_as: &'static [&'static str],
    language: &'static str,
    /// The parts of the pipeline that it lies in, and the iteration of each that is a `Repeat`.
    parts: Vec<usize>,
    iterations: Vec<u32>,
    nanoseconds: u64,
    /// What the pass counted for `--stats`.
    counts: BTreeMap<String, u64>,
    /// There are none if the pass failed.
    chunks: Option<Runs>,
    sketches: Runs,
}

#[derive(Serialize)]
struct Failure {
    /// The stage at fault, if one is.
    stage: Option<usize>,
    function: Option<&'static str>,
    message: String,
}

/// Keeps every stage of a build. Let it see each pass before any watcher that may refuse the pass.
pub struct Explorer<'a> {
    registry: &'a Registry,
    exploration: Exploration,
    sources: Sources,
    /// The files that have code with pictures, by name.
    compiled_files: BTreeSet<String>,
    /// The language and fingerprint of the latest program.
    latest: (&'static str, u64),
    /// The build's sums of times and counters, as they were before the running pass.
    sums: [BTreeMap<String, u64>; 2],
    /// The last two programs that can be recorded, with their stages. The last may be broken.
    recordable: Vec<(usize, Box<dyn Program>)>,
    /// The limit that the build has passed.
    excess: Option<String>,
}

impl<'a> Explorer<'a> {
    /// Starts with the input of `build`, and turns on all that its passes can report.
    pub fn new(registry: &'a Registry, build: &mut Build) -> Result<Explorer<'a>, Error> {
        let Build { program, cx, .. } = build;
        (cx.counters, cx.nanoseconds, cx.notes) = (Counters::on(), Counters::on(), Notes::on());
        let mut explorer = Explorer {
            registry,
            exploration: Exploration::default(),
            sources: cx.sources.clone(),
            compiled_files: BTreeSet::new(),
            latest: ("", 0),
            sums: Default::default(),
            recordable: Vec::new(),
            excess: None,
        };
        explorer.open("input", "The program as it was given.".to_owned(), program.language());
        explorer.keep(&**program, &cx.notes);
        explorer.refuse_excess().map(|()| explorer)
    }

    /// Adds the stage of a pass that ran apart from the build, with its `output` if it made one.
    pub fn add_stage(
        &mut self,
        pass: &'static str,
        about: &str,
        language: &'static str,
        output: Option<&dyn Program>,
    ) {
        self.open(pass, about.to_owned(), language);
        output.into_iter().for_each(|program| self.keep(program, &Notes::default()));
    }

    /// Adds a stage that has no program yet.
    fn open(&mut self, pass: &'static str, about: String, language: &'static str) -> &mut Stage {
        let Exploration { abouts, languages, stages, .. } = &mut self.exploration;
        languages.insert(language, self.registry.language(language).map_or("", |it| it.about));
        stages.push(Stage { pass, about: abouts.add(about), language, ..Stage::default() });
        stages.last_mut().expect("it was just added")
    }

    /// Gives the last stage its program.
    fn keep(&mut self, program: &dyn Program, notes: &Notes) {
        let stage = self.exploration.stages.len() - 1;
        let identity = (program.language(), program.fingerprint());
        let is_new = std::mem::replace(&mut self.latest, identity) != identity;
        let chunks = match is_new {
            true => Some(self.store(notes.listing(program))),
            false => self.exploration.stages[stage - 1].chunks.clone(),
        };
        if is_new && program.can_be_recorded() {
            self.recordable.drain(..self.recordable.len().saturating_sub(1));
            self.recordable.push((stage, program.copy()));
        }
        let sketches = self.exploration.store.add(notes.sketches(), &self.sources);
        let stage = &mut self.exploration.stages[stage];
        (stage.chunks, stage.sketches) = (chunks, sketches);
    }

    fn store(&mut self, listing: Listing) -> Runs {
        if listing.line_count() > MOST_LINES {
            self.excess = Some(format!("one of its stages has over {MOST_LINES} lines"));
            return Runs::default();
        }
        for Chunk { lines, .. } in listing.chunks.iter().filter(|it| !it.pictures.is_empty()) {
            let file = lines.first().and_then(|line| self.sources.find(line.pos));
            self.compiled_files.extend(file.map(|(file, _)| file.name.clone()));
        }
        let chunks = self.exploration.store.add(listing.chunks, &self.sources);
        if self.exploration.store.bytes > MOST_BYTES {
            self.excess = Some(format!("its stages have over {} MiB of text", MOST_BYTES >> 20));
        }
        chunks
    }

    fn refuse_excess(&self) -> Result<(), Error> {
        let Some(excess) = &self.excess else { return Ok(()) };
        let diagnostic =
            Diagnostic::error(format!("the program is too large for a page: {excess}"));
        Err(Error::input(diagnostic.help("`--dump-after` shows a stage of any size")))
    }

    /// Refuses a start that is no function or line of the program.
    pub fn require(&self, start: &Start) -> Result<(), Error> {
        start.places(&self.exploration.store, &self.sources).map(drop).map_err(Error::usage)
    }

    /// What it has seen of a build that ended with `error`, or else succeeded, and an `excerpt` of a
    /// run on `input`.
    pub fn finish(
        mut self,
        error: Option<&Error>,
        excerpt: impl Into<Excerpt>,
        input: &mut Replay,
    ) -> Result<Exploration, Error> {
        self.refuse_excess()?;
        self.exploration.failure = error.map(|error| self.failure(error));
        self.exploration.files = self.files();
        let Explorer { mut exploration, sources, recordable, .. } = self;
        let excerpt = excerpt.into();
        let mut programs = recordable.iter().rev().filter(|_| excerpt.steps > 0);
        exploration.run = programs.find_map(|(stage, program)| {
            Run::of((*stage, &**program), &excerpt, input, &sources, &mut exploration.store)
        });
        Ok(exploration)
    }

    fn failure(&self, error: &Error) -> Failure {
        let stages = &self.exploration.stages;
        let last = stages.len() - 1;
        let stage = match error.culprit {
            Some(culprit) => stages.iter().rposition(|stage| stage.pass == culprit.pass),
            None => (error.blame == Blame::Pass || stages[last].chunks.is_none()).then_some(last),
        };
        let function = error.culprit.and_then(|culprit| culprit.function);
        Failure { stage, function: function.map(|name| name.as_str()), message: error.brief() }
    }

    /// The source files, without the system's headers: those have absolute paths, and no code.
    fn files(&self) -> Vec<File> {
        let mut files = Vec::new();
        for (first, file) in with_first_places(&self.sources) {
            let is_own = first == 1 || Path::new(&file.name).is_relative();
            if is_own || self.compiled_files.contains(&file.name) {
                files.push(File { name: file.name.clone(), text: file.text.clone(), first });
            }
        }
        files
    }
}

impl Watcher for Explorer<'_> {
    fn watches(&self, _: &str) -> bool {
        true
    }

    fn before(&mut self, step: &Step) {
        let (about, known_as) = (step.about(self.registry), step.known_as(self.registry));
        let parts =
            step.parts.iter().map(|part| self.exploration.parts.add(part.clone())).collect();
        let stage = self.open(step.name, about, step.output);
        (stage.known_as, stage.parts) = (known_as, parts);
    }

    fn after(&mut self, event: &Event) -> Result<Flow, Error> {
        let cx = event.cx;
        self.sources = cx.sources.clone();
        self.keep(event.after, &cx.notes);

        let earlier =
            std::mem::replace(&mut self.sums, [cx.nanoseconds.sums(), cx.counters.sums()]);
        let [times, counts] = [0, 1].map(|which| growth(&earlier[which], &self.sums[which]));
        let stage = self.exploration.stages.last_mut().expect("it was opened before the pass");
        (stage.nanoseconds, stage.counts) = (times.values().sum(), counts);
        stage.iterations = event.place.iterations.clone();
        // An error from here would be taken for the fault of the pass.
        Ok(if self.excess.is_some() { Flow::Stop } else { Flow::Continue })
    }
}

/// What has been added to each sum, and the sums that are new.
fn growth(before: &BTreeMap<String, u64>, after: &BTreeMap<String, u64>) -> BTreeMap<String, u64> {
    let changed = after.iter().filter(|&(name, sum)| before.get(name) != Some(sum));
    changed.map(|(name, sum)| (name.clone(), sum - before.get(name).unwrap_or(&0))).collect()
}

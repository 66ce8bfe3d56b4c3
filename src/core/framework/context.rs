//! What a pass may know of the build around it.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::view::Notes;
use super::{Diagnostic, Sources, Target};

/// Enough to keep the threads busy, and few enough that each may do some work that is not its own.
const MOST_BATCHES: usize = 16;
/// Fewer items are done sooner than another thread wakes.
const LEAST_BATCH: usize = 8;

/// The choices of the command line that affect the output. A dump carries them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The system to build for.
    pub target: Target,
    /// Further object files to link, and archives of them.
    pub objects: Vec<PathBuf>,
    /// The objects that were made of the files that could not be joined with the program.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub compiled: Vec<Compiled>,
    /// In a program that was joined from several files, the file that defines each public symbol,
    /// or else the first that uses it. A linker's errors name that file.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files_of_symbols: BTreeMap<String, String>,
    /// The names of libraries to link.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub libraries: Vec<String>,
    /// Where to look for those, before the system's own folders.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub library_folders: Vec<PathBuf>,
    /// Where a preprocessor looks for headers, before the system's own folders.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub include_folders: Vec<PathBuf>,
    /// What a preprocessor defines and forgets first, in order: `-DNAME=TEXT` or `-UNAME`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub macros: Vec<String>,
    /// Whether headers are to declare only what the language's standard has.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub strict: bool,
    /// The year of that standard, such as `99`, if one is asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standard: Option<String>,
    /// Whether a front end is to let pass those mistakes that have an obvious meaning.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub permissive: bool,
    /// Whether a front end is to promise nothing of arithmetic that overflows.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wraps: bool,
    /// Whether it is to promise nothing of the types by which an object is used.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub aliases_freely: bool,
    /// Whether it is to add code that lets an interpreter find undefined behaviour. That is only
    /// for a side build whose result goes straight to the interpreter.
    #[serde(skip)]
    pub adds_probes: bool,
    /// With `-g`, the folder that the names of source files are relative to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub debug_folder: Option<PathBuf>,
    /// Whether assembly is to quote the lines of the source.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub source_comments: bool,
    /// Whether the program is to be run, with nowhere else for its `main` to come from.
    pub needs_main: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            target: Target::default(),
            objects: Vec::new(),
            compiled: Vec::new(),
            files_of_symbols: BTreeMap::new(),
            libraries: Vec::new(),
            library_folders: Vec::new(),
            include_folders: Vec::new(),
            macros: Vec::new(),
            strict: false,
            standard: None,
            permissive: false,
            wraps: false,
            aliases_freely: false,
            adds_probes: false,
            debug_folder: None,
            source_comments: false,
            needs_main: true,
        }
    }
}

/// What a source file was compiled to, which is not on disk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compiled {
    /// The name of the source file.
    pub name: String,
    /// The result. A dump has it in hexadecimal.
    #[serde(with = "hex")]
    pub bytes: Vec<u8>,
}

/// The state of one build, apart from the program.
#[derive(Debug, Default)]
pub struct Context {
    /// The files read so far.
    pub sources: Sources,
    /// The choices that affect the output.
    pub settings: Settings,
    /// What passes have [counted](Context::count).
    pub counters: Tally,
    /// The time that each pass took, summed over threads.
    pub nanoseconds: Tally,
    /// What the running pass can tell a viewer about its work.
    pub notes: Notes,
    /// What outside passes that succeeded wrote on standard error.
    pub chatter: String,
    pub(super) reported: Vec<Diagnostic>,
    pub(super) survey: Survey,
}

/// What a pass has learnt from the outline of a program that is in pieces.
#[derive(Clone, Debug, Default)]
pub(super) enum Survey {
    /// The program is whole, so nothing need be kept.
    #[default]
    Needless,
    Wanted,
    Made(Arc<dyn Any + Send + Sync>),
}

impl Context {
    /// A context for a side build: the same files and settings, and no reports or counts.
    pub fn fork(&self) -> Context {
        Context {
            sources: self.sources.clone(),
            settings: self.settings.clone(),
            ..Context::default()
        }
    }

    /// A context for one thread's share of the program, which adds to the same counts.
    pub(super) fn for_thread(&self) -> Context {
        let (counters, nanoseconds) = (self.counters.clone(), self.nanoseconds.clone());
        Context { counters, nanoseconds, notes: self.notes.clone(), ..self.fork() }
    }

    /// What `survey` finds in the program's declarations. A pass asks at most once.
    ///
    /// If the pass works [by pieces](super::Pass::BY_PIECES), `survey` runs on the outline alone,
    /// and every piece is given that result.
    pub fn survey<T: Any + Send + Sync>(&mut self, survey: impl FnOnce() -> T) -> Arc<T> {
        match &self.survey {
            Survey::Needless => Arc::new(survey()),
            Survey::Wanted => {
                let made = Arc::new(survey());
                self.survey = Survey::Made(made.clone());
                made
            }
            Survey::Made(made) => made.clone().downcast().expect("a pass makes one survey"),
        }
    }

    /// Translates `items` in a few batches, which are the same on any number of threads.
    /// What the batches report comes in the order of the items.
    ///
    /// It serves a pass that cannot work by pieces, because it looks for mistakes in declarations.
    pub fn in_batches<T: Send, U: Send>(
        &mut self,
        items: Vec<T>,
        translate: impl Fn(Vec<T>, &mut Context) -> Vec<U> + Sync,
    ) -> Vec<U> {
        let size = items.len().div_ceil(MOST_BATCHES).max(LEAST_BATCH);
        let batches = items.into_par_iter().chunks(size).map(|batch| {
            let mut cx = self.for_thread();
            (translate(batch, &mut cx), cx.reported)
        });
        let (results, reports): (Vec<_>, Vec<_>) = batches.unzip();
        self.reported.extend(reports.into_iter().flatten());
        results.into_iter().flatten().collect()
    }

    /// Translates `parts` in parallel, in the hope that none depends on another.
    ///
    /// If any gives nothing or reports a mistake, all is forgotten. The caller then takes the
    /// input whole, so its messages are the same wherever it was cut.
    pub fn speculate<T: Send, U: Send>(
        &self,
        parts: Vec<T>,
        translate: impl Fn(T, &mut Context) -> Option<U> + Sync,
    ) -> Option<Vec<U>> {
        let attempt = |part| {
            let mut cx = self.for_thread();
            translate(part, &mut cx).filter(|_| cx.reported.is_empty())
        };
        parts.into_par_iter().map(attempt).collect()
    }

    /// Reports a mistake in the user's program, and lets the pass go on to find more.
    ///
    /// The build fails before the next pass that does not tolerate errors.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.reported.push(diagnostic);
    }

    /// How many mistakes have been reported.
    pub fn error_count(&self) -> usize {
        self.reported.len()
    }

    /// Adds to a counter of `--stats`. It costs nothing unless they were asked for.
    pub fn count(&self, counter: impl Display, amount: usize) {
        self.counters.add(counter, amount as u64);
    }

    /// The time now, if passes are being timed.
    pub(super) fn stopwatch(&self) -> Option<Instant> {
        self.nanoseconds.0.as_ref().map(|_| Instant::now())
    }

    /// Adds the time since `stopwatch` to that of `pass`.
    pub(super) fn charge(&self, pass: &str, stopwatch: Option<Instant>) {
        if let Some(start) = stopwatch {
            self.nanoseconds.add(pass, start.elapsed().as_nanos() as u64);
        }
    }
}

/// Named sums that threads add to. By default it is off, and keeps nothing. A clone shares them.
#[derive(Clone, Debug, Default)]
pub struct Tally(Option<Arc<Mutex<BTreeMap<String, u64>>>>);

const UNPOISONED: &str = "nothing panics while it holds a tally";

impl Tally {
    /// A tally that keeps its sums.
    pub fn on() -> Tally {
        Tally(Some(Arc::default()))
    }

    /// The sums so far, by name.
    pub fn sums(&self) -> BTreeMap<String, u64> {
        self.0.as_ref().map(|sums| sums.lock().expect(UNPOISONED).clone()).unwrap_or_default()
    }

    fn add(&self, name: impl Display, amount: u64) {
        if let Some(sums) = &self.0 {
            let name = name.to_string();
            *sums.lock().expect(UNPOISONED).entry(name).or_default() += amount;
        }
    }
}

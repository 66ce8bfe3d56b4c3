//! What a pass may know of the build around it.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::view::Notes;
use super::{Declarations, Diagnostic, Settings, Severity, Sources, Warnings};

/// Enough to keep the threads busy, and few enough that each may do some work that is not its own.
const MOST_BATCHES: usize = 16;
/// Fewer items are done sooner than another thread wakes.
const LEAST_BATCH: usize = 8;

/// The state of one build, apart from the program.
#[derive(Debug, Default)]
pub struct Context {
    /// The files read so far.
    pub sources: Sources,
    /// The choices that affect the output.
    pub settings: Settings,
    /// What passes have [counted](Context::count).
    pub counters: Counters,
    /// The time that each pass took, summed over threads.
    pub nanoseconds: Counters,
    /// What the running pass can tell a viewer about its work.
    pub notes: Notes,
    /// What passes have [warned](Context::warn) of.
    pub warnings: Warnings,
    /// What outside passes that succeeded wrote on standard error.
    pub chatter: String,
    /// What plugins have added to the compiler that runs this build.
    pub extensions: super::Extensions,
    pub(super) reported: Vec<Diagnostic>,
    pub(super) survey: Survey,
    pub(super) declarations: Option<Declarations>,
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
    /// A context for a side build: the same files and settings, and no reports, warnings or counts.
    pub fn fork(&self) -> Context {
        Context {
            sources: self.sources.clone(),
            settings: self.settings.clone(),
            extensions: self.extensions.clone(),
            ..Context::default()
        }
    }

    /// A context for one thread's share of the program, which adds to the same counts and warnings.
    pub(super) fn for_thread(&self) -> Context {
        let (counters, nanoseconds) = (self.counters.clone(), self.nanoseconds.clone());
        let (notes, warnings) = (self.notes.clone(), self.warnings.clone());
        Context { counters, nanoseconds, notes, warnings, ..self.fork() }
    }

    /// In a function pass, the [summary](super::Routine::declarations) of the module's globals,
    /// if there is one and it is a `T`.
    pub fn declarations<T: Any>(&self) -> Option<&T> {
        self.declarations.as_ref()?.downcast_ref()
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
        let warnings = Warnings::default();
        let attempt = |part| {
            let mut cx = Context { warnings: warnings.clone(), ..self.for_thread() };
            translate(part, &mut cx).filter(|_| cx.reported.is_empty())
        };
        let results = parts.into_par_iter().map(attempt).collect::<Option<_>>()?;
        self.warnings.absorb(&warnings);
        Some(results)
    }

    /// Reports a mistake in the user's program, and lets the pass go on to find more.
    ///
    /// The build fails before the next pass that does not tolerate errors.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        match diagnostic.severity {
            Severity::Error => self.reported.push(diagnostic),
            Severity::Warning => self.warn(diagnostic),
        }
    }

    /// Warns of something in the user's program that does not stop the build.
    ///
    /// Warnings are shown when the build ends, even if it fails: each once, in source order.
    pub fn warn(&self, diagnostic: Diagnostic) {
        self.warnings.add(Diagnostic { severity: Severity::Warning, ..diagnostic });
    }

    /// Reports the warnings that are to be treated as errors.
    pub(super) fn report_fatal_warnings(&mut self) {
        self.reported.extend(self.warnings.take_errors());
    }

    /// How many mistakes have been reported.
    pub fn error_count(&self) -> usize {
        self.reported.len()
    }

    /// Adds to a counter of `--stats`. It costs nothing unless they were asked for.
    pub fn count(&self, counter: impl Display, amount: usize) {
        self.counters.add(counter, amount as u64);
    }

    /// The time now, if passes are being timed. WebAssembly has no clock.
    pub(super) fn stopwatch(&self) -> Option<Instant> {
        (self.nanoseconds.is_on() && !cfg!(target_family = "wasm")).then(Instant::now)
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
pub struct Counters(Option<Arc<Mutex<BTreeMap<String, u64>>>>);

const UNPOISONED: &str = "nothing panics while it holds the counters";

impl Counters {
    /// Counters that keep their sums.
    pub fn on() -> Counters {
        Counters(Some(Arc::default()))
    }

    /// Whether it keeps its sums. If not, a pass need not do any work to count.
    pub fn is_on(&self) -> bool {
        self.0.is_some()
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

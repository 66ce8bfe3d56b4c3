//! Programs and passes with their types erased, so that a pipeline can be data.
//!
//! The pipeline's type check is what makes each downcast here succeed.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash};
use std::ops::Deref;

use rustc_hash::FxBuildHasher;

use super::dump::text::s_expressions;
use super::text::TextForm;
use super::view::{Listing, Notes, Recording};
use super::{
    Context, Declarations, Ending, Error, FunctionPass, GlobalsOf, Host, Language, Module, Pass,
    Pieces, Printer, Routine, Symbol, Verdict,
};

/// A program in any language.
pub trait Program: Any + Send + Sync {
    /// The name of its language.
    fn language(&self) -> &'static str;
    /// Its readable form.
    fn text(&self) -> String;
    /// The readable form of the functions with this name.
    fn text_of_function(&self, name: &str) -> String;
    /// Its data as s-expressions, whatever its own text form is. They load again.
    fn s_expressions(&self) -> String;
    /// Its readable form, with what its language says about each line.
    fn listing(&self) -> Listing;
    /// See [`Language::sketch_change`]. It does nothing if `before` is in another language.
    fn sketch_since(&self, before: &dyn Program, notes: &Notes);
    /// Whether its language has a [recorder](Language::RECORDER).
    fn can_be_recorded(&self) -> bool;
    /// Records a run of it, if it can be.
    fn record(&self, host: &mut Host) -> Option<Recording>;
    /// See [`Language::verify`].
    fn check_rules(&self) -> Verdict;
    /// Runs it, if its language has an [interpreter](Language::INTERPRETER).
    fn interpret(&self, host: &mut Host) -> Option<Ending>;
    /// See [`Language::function_names`].
    fn functions(&self) -> Vec<String>;
    /// A copy with only the functions of this name.
    fn only_function(&self, name: &str) -> Box<dyn Program>;
    /// A copy.
    fn copy(&self) -> Box<dyn Program>;
    /// A number that changes when the program does.
    fn fingerprint(&self) -> u64;
    /// The bytes of its file, if its language has [files](Language::FILE).
    fn file_bytes(&self) -> Option<&[u8]>;
    /// Its data, for serde.
    fn data(&self) -> &dyn erased_serde::Serialize;
    /// See [`Pieces::take`]. A language with no pieces gives none.
    fn take_pieces(&mut self) -> Vec<Box<dyn Program>>;
    /// See [`Pieces::put`]. The pieces are in its own language.
    fn put_pieces(&mut self, pieces: Vec<Box<dyn Program>>);
}

// As with `Registry::with_language`, what is never inlined is compiled once for all crates.
impl<L: Language> Program for L {
    fn language(&self) -> &'static str {
        L::NAME
    }

    #[inline(never)]
    fn text(&self) -> String {
        let mut printer = Printer::default();
        self.print(&mut printer);
        printer.finish()
    }

    #[inline(never)]
    fn text_of_function(&self, name: &str) -> String {
        let (mut copy, mut printer) = (self.clone(), Printer::for_function(name));
        copy.keep_function(name);
        copy.print(&mut printer);
        printer.finish()
    }

    #[inline(never)]
    fn s_expressions(&self) -> String {
        s_expressions(L::NAME, &TextForm::s_expressions::<L>(), self)
    }

    #[inline(never)]
    fn listing(&self) -> Listing {
        Printer::list(|out| self.print(out))
    }

    #[inline(never)]
    fn sketch_since(&self, before: &dyn Program, notes: &Notes) {
        if let Some(before) = (before as &dyn Any).downcast_ref() {
            self.sketch_change(before, notes);
        }
    }

    fn can_be_recorded(&self) -> bool {
        L::RECORDER.is_some()
    }

    #[inline(never)]
    fn record(&self, host: &mut Host) -> Option<Recording> {
        L::RECORDER.map(|record| record(self, host))
    }

    #[inline(never)]
    fn check_rules(&self) -> Verdict {
        self.verify()
    }

    #[inline(never)]
    fn interpret(&self, host: &mut Host) -> Option<Ending> {
        L::INTERPRETER.map(|interpret| interpret(self, host))
    }

    #[inline(never)]
    fn functions(&self) -> Vec<String> {
        self.function_names()
    }

    #[inline(never)]
    fn only_function(&self, name: &str) -> Box<dyn Program> {
        let mut copy = self.clone();
        copy.keep_function(name);
        Box::new(copy)
    }

    #[inline(never)]
    fn copy(&self) -> Box<dyn Program> {
        Box::new(self.clone())
    }

    #[inline(never)]
    fn fingerprint(&self) -> u64 {
        fingerprint(self)
    }

    fn file_bytes(&self) -> Option<&[u8]> {
        L::FILE.map(|format| (format.bytes)(self))
    }

    #[inline(never)]
    fn data(&self) -> &dyn erased_serde::Serialize {
        self
    }

    fn take_pieces(&mut self) -> Vec<Box<dyn Program>> {
        let Some(Pieces { take, .. }) = L::PIECES else { return Vec::new() };
        take(self).into_iter().map(|piece| Box::new(piece) as _).collect()
    }

    fn put_pieces(&mut self, pieces: Vec<Box<dyn Program>>) {
        if let Some(Pieces { put, .. }) = L::PIECES {
            put(self, pieces.into_iter().map(|piece| unbox(piece)).collect());
        }
    }
}

impl dyn Program {
    /// The program with its type again, if it is in the language `L`.
    pub fn downcast_ref<L: Language>(&self) -> Option<&L> {
        (self as &dyn Any).downcast_ref()
    }
}

/// A pass with its options set.
pub(super) trait Stage: Send + Sync {
    fn run(&self, program: Box<dyn Program>, cx: &mut Context) -> Result<Box<dyn Program>, Error>;
    fn by_function(&self) -> Option<&dyn FunctionStage>;

    fn by_pieces(&self) -> bool {
        false
    }

    /// The type of the pass, if it is written in Rust. A replacement has the same name, but not this.
    fn pass_type(&self) -> Option<TypeId> {
        None
    }
}

impl<P: Pass> Stage for P {
    fn run(&self, program: Box<dyn Program>, cx: &mut Context) -> Result<Box<dyn Program>, Error> {
        Ok(Box::new(Pass::run(self, unbox(program), cx)?))
    }

    fn by_function(&self) -> Option<&dyn FunctionStage> {
        self.function_stage()
    }

    fn by_pieces(&self) -> bool {
        P::BY_PIECES && P::Input::PIECES.is_some() && P::Output::PIECES.is_some()
    }

    fn pass_type(&self) -> Option<TypeId> {
        Some(TypeId::of::<P>())
    }
}

/// One function, or the globals, of a module in any language.
pub type Part = Box<dyn Any + Send>;

/// A [`FunctionPass`] with its options set.
pub trait FunctionStage: Sync {
    /// Takes a module in the input language apart, into its globals and its named functions.
    fn split(&self, program: Box<dyn Program>) -> (Part, Vec<(Symbol, Part)>);
    /// See [`Routine::declarations`].
    fn declarations(&self, globals: &Part, cx: &Context) -> Option<Declarations>;
    /// Translates one function.
    fn run(&self, function: Part, cx: &Context) -> Part;
    /// A number that changes when a function in the input language does.
    fn fingerprint(&self, function: &Part) -> u64;
    /// A number that changes when the globals do.
    fn fingerprint_of_globals(&self, globals: &Part) -> u64;
    /// Puts a module in the output language together.
    fn join(&self, globals: Part, functions: Vec<Part>) -> Box<dyn Program>;
}

impl<P: FunctionPass> FunctionStage for P {
    fn split(&self, program: Box<dyn Program>) -> (Part, Vec<(Symbol, Part)>) {
        let module: Module<P::Input> = unbox(program);
        let named = |function: P::Input| (function.source_name(), Box::new(function) as Part);
        (Box::new(module.globals), module.functions.into_iter().map(named).collect())
    }

    fn declarations(&self, globals: &Part, cx: &Context) -> Option<Declarations> {
        <P::Input as Deref>::Target::declarations(globals.downcast_ref().expect(TYPE_CHECKED), cx)
    }

    fn run(&self, function: Part, cx: &Context) -> Part {
        Box::new(FunctionPass::run(self, unbox(function), cx))
    }

    fn fingerprint(&self, function: &Part) -> u64 {
        fingerprint(function.downcast_ref::<P::Input>().expect(TYPE_CHECKED))
    }

    fn fingerprint_of_globals(&self, globals: &Part) -> u64 {
        fingerprint(globals.downcast_ref::<GlobalsOf<P::Input>>().expect(TYPE_CHECKED))
    }

    fn join(&self, globals: Part, functions: Vec<Part>) -> Box<dyn Program> {
        Box::new(Module::<P::Output> {
            globals: unbox::<GlobalsOf<P::Input>>(globals),
            functions: functions.into_iter().map(|function| unbox(function)).collect(),
        })
    }
}

const TYPE_CHECKED: &str = "the pipeline was type-checked";

pub(super) fn unbox<T: 'static>(erased: Box<dyn Any>) -> T {
    *erased.downcast().expect(TYPE_CHECKED)
}

fn fingerprint(value: &impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

//! A pass is a small function from one language to another.

use std::ops::Deref;

use serde::de::{DeserializeOwned, Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::erased::FunctionStage;
use super::{Context, Error, FunctionLanguage, GlobalsOf, Language, Module, Routine};

/// A pass's description and options. [`#[pass]`](macro@crate::pass) implements it.
pub trait Described: Default + DeserializeOwned + Send + Sync + 'static {
    /// What it does and why. The first paragraph is its summary.
    const ABOUT: &'static str;
    /// The names that the literature has for it, such as "LICM".
    const KNOWN_AS: &'static [&'static str] = &[];
    /// Its options, which are its struct's fields.
    const OPTIONS: &'static [OptionDoc];
}

/// What `sic explain` says of an option.
#[derive(Clone, Copy, Debug)]
pub struct OptionDoc {
    /// The field's name.
    pub name: &'static str,
    /// The field's doc comment.
    pub about: &'static str,
    /// Its value where the pipeline gives none.
    pub default: &'static str,
}

/// Reads the options of the pass `name`, which has none, so that a stray one is refused by name.
#[doc(hidden)]
#[inline(never)]
pub fn no_options<'de, D: Deserializer<'de>>(
    options: D,
    name: &'static str,
) -> Result<(), D::Error> {
    #[derive(Deserialize)]
    #[serde(field_identifier)]
    enum Key {
        Any(String),
    }
    struct Nothing;

    impl<'de> Visitor<'de> for Nothing {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("no options")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut options: A) -> Result<(), A::Error> {
            match options.next_key()? {
                Some(Key::Any(option)) => Err(A::Error::unknown_field(&option, &[])),
                None => Ok(()),
            }
        }
    }
    options.deserialize_struct(name, &[], Nothing)
}

/// A pass over a whole program.
pub trait Pass: Described {
    /// Its name in pipelines and on the command line.
    const NAME: &'static str;
    /// Whether it still runs after an earlier pass has [reported](Context::report) a mistake, to
    /// find more. Its input may then break its language's rules.
    const TOLERATES_ERRORS: bool = false;
    /// Whether it translates each function without a look at the body of another, and keeps their
    /// order. If both its languages have [pieces](Language::PIECES), it is then run on the outline
    /// and on each piece, in parallel, and must read declarations through [`Context::survey`].
    const BY_PIECES: bool = false;
    /// Whether it tells a debugger of the source, if the [settings](super::Settings::debug_folder)
    /// ask for that. `-g` is refused for a pipeline that has no such pass.
    const WRITES_DEBUG_INFO: bool = false;
    /// Whether it is a lexer or a parser. What a text means is what they make of it, so `--check`
    /// asks for no interpreter to judge them by.
    const PARSES: bool = false;
    /// The language it reads.
    type Input: Language;
    /// The language it writes.
    type Output: Language;

    /// Translates one program.
    fn run(&self, input: Self::Input, cx: &mut Context) -> Result<Self::Output, Error>;

    /// Refuses options that are out of range, before anything runs.
    fn check_options(&self) -> Result<(), String> {
        Ok(())
    }

    /// Lets the driver run a [`FunctionPass`] on one function at a time.
    #[doc(hidden)]
    fn function_stage(&self) -> Option<&dyn FunctionStage> {
        None
    }
}

/// A pass that needs one function at a time.
///
/// The driver takes each function through a whole sequence of such passes, and spreads the
/// functions over threads.
pub trait FunctionPass: Described {
    /// Its name in pipelines and on the command line.
    const NAME: &'static str;
    /// The language it reads.
    type Input: FunctionLanguage;
    /// The language it writes, which has the same globals.
    type Output: FunctionLanguage + Deref<Target: Routine<Globals = GlobalsOf<Self::Input>>>;

    /// Translates one function.
    fn run(&self, function: Self::Input, cx: &Context) -> Self::Output;

    /// Refuses options that are out of range, before anything runs.
    fn check_options(&self) -> Result<(), String> {
        Ok(())
    }
}

impl<P: FunctionPass> Pass for P {
    const NAME: &'static str = <P as FunctionPass>::NAME;
    type Input = Module<<P as FunctionPass>::Input>;
    type Output = Module<<P as FunctionPass>::Output>;

    fn run(&self, input: Self::Input, cx: &mut Context) -> Result<Self::Output, Error> {
        cx.declarations =
            <<P as FunctionPass>::Input as Deref>::Target::declarations(&input.globals, cx);
        let functions =
            input.functions.into_iter().map(|each| FunctionPass::run(self, each, cx)).collect();
        cx.declarations = None;
        Ok(Module { globals: input.globals, functions })
    }

    fn check_options(&self) -> Result<(), String> {
        FunctionPass::check_options(self)
    }

    fn function_stage(&self) -> Option<&dyn FunctionStage> {
        Some(self)
    }
}

//! The preprocessor: includes headers, chooses among conditional groups, and expands macros.
//!
//!     #define TWICE(x) (2 * (x))    =>    int n = (2 * (3));
//!     int n = TWICE(3);
//!
//! It reads a file once, from top to bottom, and each stage asks the one before it for a token:
//!
//! 1. `files` joins the lines that end in a backslash, and `scanner` cuts the text into tokens.
//! 2. `directives` obeys the lines that start with `#`, with the help of `macros`, `conditions`,
//!    `includes` and `pragmas`. It hands on the tokens of the other lines.
//! 3. `expansion` finds the uses of macros, and `substitution` works out what replaces each.
//! 4. `output` writes the tokens. Each line is tied to the line of the file that it comes from, so
//!    that every later message points there.
//!
//! Headers declare POSIX's names too, as gcc has it, unless `-std=c17` is given. Those of gcc's
//! built-ins that the program mentions are declared at its start. The headers and the predefined
//! macros are those of the target, whatever the host is.
//!
//! See the C17 standard, 5.1.1.2 and 6.10.

mod builtins;
mod computed;
mod conditions;
mod dependencies;
mod directives;
mod expansion;
mod expression;
mod files;
mod includes;
mod macros;
mod messages;
mod options;
mod origins;
mod output;
mod pragmas;
mod predefined;
mod scanner;
mod search;
mod substitution;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

pub use builtins::builtin_names;
use expansion::Expansions;
use files::{File, Files};
use includes::Input;
use macros::Macro;
use messages::Outcome;
use options::Options;
use output::Output;
use scanner::Kind;
use search::SearchPath;

use crate::framework::{Blame, Context, Diagnostic, Error, Sources};
use crate::lang::c::{Expanded, Source, Warner};

#[sic::pass(known_as("preprocessing", "macro expansion"))]
pub fn preprocess(Source(source): Source, cx: &mut Context) -> Result<Expanded, Error> {
    let name = cx.sources.find(source.start).map_or("input.c", |(file, _)| &file.name).to_owned();
    let options = Options::new(&name, &cx.settings)?;
    let (file_arena, text_arena) = (Arena::new(), Arena::new());
    let main = &*file_arena.alloc(File::main(&name, source, &options));
    let search_path = SearchPath::new(&options);
    if options.is_verbose {
        cx.chatter += &search_path.to_string();
    }
    let mut preprocessor = Preprocessor {
        options: &options,
        texts: &text_arena,
        files: Files::new(&file_arena, &options),
        search_path,
        input: Input::new(main, options.dialect),
        includers: Vec::new(),
        macros: FxHashMap::with_capacity_and_hasher(1500, Default::default()),
        pushed_macros: Vec::new(),
        poisoned: FxHashSet::default(),
        counter: 0,
        expansions: Expansions::default(),
        output: Output::new(&options),
        dependencies: Vec::new(),
        warner: Warner::new(cx),
        mistakes: Vec::new(),
        sources: &mut cx.sources,
        chatter: &mut cx.chatter,
    };
    if let Err(mistake) = preprocessor.run() {
        preprocessor.mistakes.push(*mistake);
    }
    if !preprocessor.mistakes.is_empty() {
        return Err(Error::new(Blame::Input, preprocessor.mistakes));
    }
    let rule = options.rule.deliver(&name, &preprocessor.dependencies)?;
    let mut expanded = preprocessor.finish(rule);
    if !options.c.only_preprocesses {
        builtins::declare(&mut expanded, options.target);
    }
    Ok(expanded)
}

/// The state of the pass. A token is a slice of some text, and every text lives for `'a`.
struct Preprocessor<'a> {
    options: &'a Options,
    /// The texts that no file has, such as the result of `##`.
    texts: &'a Arena<u8>,
    files: Files<'a>,
    search_path: SearchPath,
    /// The file that is being read.
    input: Input<'a>,
    /// The files that wait at an `#include`, starting with the main file.
    includers: Vec<Input<'a>>,
    macros: FxHashMap<&'a str, Rc<Macro<'a>>>,
    /// What `#pragma push_macro` has saved.
    pushed_macros: Vec<(&'a str, Option<Rc<Macro<'a>>>)>,
    /// The names that `#pragma GCC poison` has forbidden.
    poisoned: FxHashSet<&'a str>,
    /// The next value of `__COUNTER__`.
    counter: usize,
    expansions: Expansions<'a>,
    output: Output<'a>,
    /// The headers that a rule for make is to list.
    dependencies: Vec<&'a str>,
    warner: Warner,
    /// The mistakes after which the work could go on.
    mistakes: Vec<Diagnostic>,
    sources: &'a mut Sources,
    chatter: &'a mut String,
}

impl Preprocessor<'_> {
    fn run(&mut self) -> Outcome {
        self.mark_file(None);
        self.predefine()?;
        self.include_first()?;
        self.read_to_end()
    }

    /// Expands and writes the rest of the current file, with all that it includes.
    fn read_to_end(&mut self) -> Outcome {
        let depth = self.includers.len();
        loop {
            let token = self.next_expanded()?;
            if token.kind == Kind::End {
                let is_done = self.includers.len() == depth;
                self.leave_file()?;
                if is_done {
                    return Ok(());
                }
            } else if token.text == "_Pragma" {
                self.pragma_operator(token)?;
            } else {
                self.write(token)?;
            }
        }
    }
}

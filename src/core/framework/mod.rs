//! Languages, passes and pipelines in general. Nothing here names a language or a pass.

mod any_type;
mod build;
mod bytes;
#[cfg(feature = "os")]
pub mod cleanup;
mod command;
mod context;
mod cursor;
mod diagnostic;
mod diff;
mod driver;
mod dump;
mod erased;
mod error;
mod extension;
mod file;
mod fixed_tokens;
mod front_end;
mod fused;
mod fuzzing;
mod grammar;
mod guard;
mod host;
mod invocation;
mod language;
mod module;
mod name;
mod node_type;
mod outside;
mod pass;
#[doc(hidden)]
pub mod patterns;
mod pieces;
mod pipeline;
#[cfg(feature = "os")]
pub mod platform;
mod printer;
pub mod process;
mod registry;
mod rejection;
mod render;
mod retired;
mod rounding;
mod scopes;
mod serve;
mod settings;
mod shortcut;
mod source;
mod stray;
mod symbol;
mod target;
mod text;
mod threads;
#[cfg(feature = "os")]
pub mod tool;
mod trace;
#[doc(hidden)]
pub mod unions;
mod units;
mod validator;
pub mod view;
mod warnings;
mod watcher;

pub use any_type::AnyType;
pub use build::{Build, Input};
pub use bytes::{Bytes, ESCAPES, Quoted};
pub use command::{command_name, set_command_name};
pub use context::{Context, Counters};
pub use cursor::{Combinators, Cursor, Parsed, Spanned, Stop, Token, TokenSyntax};
pub use diagnostic::{Diagnostic, Footnote, Label, Severity, nearest};
pub use diff::diff;
pub use dump::{Dump, DumpFormat, json_schema};
pub use erased::Program;
pub use error::{Blame, Culprit, Error, cannot};
pub use extension::{Extension, Extensions};
pub use file::read_file;
pub use front_end::{FrontEnd, FrontEndInfo};
pub use fuzzing::Generator;
pub use grammar::grammar;
pub use guard::{Panic, catch_panic};
pub use host::{Ending, Host, Interpreter, Limits, Replay, Resource};
pub use invocation::{Invocation, LARGEST_FILE};
pub use language::{Data, FileFormat, Language, Verdict, Violation};
pub use module::{
    Declarations, FunctionLanguage, GlobalsOf, JoinModules, Module, ModuleInterpreter,
    ModuleReader, ModuleUnit, Routine,
};
pub use name::{Adoption, MAX_NAME_LENGTH, Name, Numbered, Supply, Table};
pub use node_type::{FieldType, NodeBody, NodeField, NodeForm, NodeType};
pub use outside::{Outside, load_output};
pub use pass::{Described, FunctionPass, OptionDoc, Pass, no_options};
pub use pieces::Pieces;
pub use pipeline::{Part, Pipeline, Place, Plan, Step};
pub use printer::{Printer, commas, quoted_list};
pub use registry::{LanguageInfo, PassInfo, Registry};
pub use rejection::Rejection;
pub use retired::RetiredPass;
pub use scopes::Scopes;
pub use serve::serve;
pub use settings::{Compiled, DeclaredSettings, LinkWord, Settings, SettingsGroup};
pub use shortcut::Shortcut;
pub use source::{Location, MAX_SOURCE_BYTES, Pos, SourceFile, SourceText, Sources, Span, decode};
pub use stray::stray_output;
pub use symbol::Symbol;
pub use target::{Architecture, HostMachine, Os, System, Target};
pub use threads::{address_limit, alone_at_first, on_large_stacks};
pub use trace::{Trace, TraceEvent, TraceSite};
pub use units::Join;
pub use validator::{Proof, Refutation, Validator};
pub use warnings::Warnings;
pub use watcher::{Event, Flow, Runs, StopAfter, Verify, Watcher};

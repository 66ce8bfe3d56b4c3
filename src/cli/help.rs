//! Fits the help to the compiler that is running, which may be a plugin.
//!
//! It bears the compiler's own name, and leaves out what that compiler has no use for. The registry
//! decides this, since Cargo may turn a feature on for the sake of another crate.

use std::path::PathBuf;

use clap::{Arg, Command, CommandFactory};

use super::{Cli, examples, fuzz, stops};
use sic_core::framework::{Registry, command_name};

/// The name that the compiler was given, or else that of its executable.
pub fn name(registry: &Registry) -> &'static str {
    match registry.name_and_version() {
        Some((name, _)) => name,
        None => match std::env::args_os().next().map(PathBuf::from).unwrap_or_default().file_stem()
        {
            Some(stem) => stem.to_string_lossy().into_owned().leak(),
            None => "sic",
        },
    }
}

/// The whole command line of the compiler that `registry` makes.
pub fn command(registry: &Registry) -> Command {
    let unknown = concat!("(built on sic ", env!("CARGO_PKG_VERSION"), ")");
    let version = registry.name_and_version().map_or(unknown, |(_, version)| version);
    let command = fit(Cli::command(), registry).name(command_name()).version(version);
    #[cfg(feature = "c")]
    if super::c_flags::are_wanted(registry) {
        return command.long_version(&*format!("{version}\n{}", super::queries::kinship()).leak());
    }
    command
}

fn fit(mut command: Command, registry: &Registry) -> Command {
    if let Some(text) = command.get_after_help().map(ToString::to_string) {
        command = command.after_help(examples::fit(&text, registry));
    }
    if !serves(command.get_name(), registry) {
        command = command.hide(true);
    }
    command
        .mut_args(|arg| if has_use_for(&arg, registry) { arg } else { arg.hide(true) })
        .mut_subcommands(|subcommand| fit(subcommand, registry))
}

fn serves(subcommand: &str, registry: &Registry) -> bool {
    match subcommand {
        "fuzz" => !registry.generators().is_empty(),
        #[cfg(feature = "course")]
        "assignment" => super::assignment::is_wanted(registry),
        _ => true,
    }
}

fn has_use_for(arg: &Arg, registry: &Registry) -> bool {
    #[cfg(feature = "c")]
    if arg.get_help_heading() == Some(super::c_flags::HEADING) {
        return super::c_flags::are_wanted(registry);
    }
    match arg.get_id().as_str() {
        stop if stops::SHORT_FORMS.contains(&stop) => {
            let step = format!("Stop({stop:?})");
            registry.pipelines().iter().any(|(_, text)| text.contains(&step))
        }
        "core" => registry.generator(fuzz::CORE).is_ok(),
        "generator" => registry.generators().len() > 1,
        _ => true,
    }
}

/// A copy of `command` without what [`fit`] has hidden, for completions, which show hidden options.
pub fn shown(command: &Command, name: &'static str, registry: &Registry) -> Command {
    let args = command.get_arguments().filter(|arg| has_use_for(arg, registry));
    let subcommands = command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set());
    // clap wants names that last as long as the process.
    let subcommands = subcommands.map(|it| shown(it, it.get_name().to_owned().leak(), registry));
    let copy = Command::new(name).args(args.cloned()).subcommands(subcommands);
    let copy = copy.about(command.get_about().cloned().unwrap_or_default());
    match command.get_version() {
        Some(version) => copy.version(&*version.to_owned().leak()),
        None => copy,
    }
}

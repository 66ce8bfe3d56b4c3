//! The options that tie the output to the source.

use sic_core::framework::{
    Diagnostic, Error, Language, Os, Plan, Registry, Settings, command_name,
};
use sic_object::{MachineCode, Nasm, Object};

#[derive(clap::Args)]
#[group(id = "debugging")]
#[command(next_help_heading = "Debugging")]
pub struct Args {
    /// Tell a debugger of functions, lines and types, and with `-O0` of local variables; `-g0` undoes it
    #[arg(short = 'g', overrides_with_all = ["debug", "no_debug"])]
    debug: bool,
    #[arg(long = "g0", overrides_with_all = ["debug", "no_debug"], hide = true)]
    no_debug: bool,
    /// In assembly, put each line of the source above its instructions
    #[arg(long)]
    source_comments: bool,
}

impl Args {
    /// Whether `-g` is in force.
    pub fn is_wanted(&self) -> bool {
        self.debug
    }

    /// Passes the options on to the passes. A dump's own stay in force, unless `-g0` is given.
    pub fn apply(&self, settings: &mut Settings) {
        settings.source_comments |= self.source_comments;
        if self.no_debug {
            settings.debug_folder = None;
        } else if self.debug && settings.debug_folder.is_none() {
            settings.debug_folder = Some(std::env::current_dir().unwrap_or_else(|_| ".".into()));
        }
    }
}

/// Refuses a build that is to have debugging information, if none of its steps would write any.
pub fn require_support(registry: &Registry, plan: &Plan, settings: &Settings) -> Result<(), Error> {
    if settings.debug_folder.is_none() {
        return Ok(());
    }
    if settings.target.os != Os::Linux {
        let message = format!("{} cannot honour `-g` for {}", command_name(), settings.target);
        return Err(Error::usage(Diagnostic::error(message).help("leave it out, or add `-g0`")));
    }
    let steps = plan.steps();
    // Assembly, machine code and objects bring their own, and a build that stops early writes no
    // file.
    let is_file = |name: &str| registry.language(name).is_ok_and(|it| it.extension.is_some());
    let is_code = steps
        .first()
        .is_none_or(|step| [Nasm::NAME, MachineCode::NAME, Object::NAME].contains(&step.input));
    if is_code || !is_file(plan.output()) || steps.iter().any(|step| step.writes_debug_info) {
        return Ok(());
    }
    let able = registry.passes().iter().filter(|pass| pass.writes_debug_info);
    let able: Vec<String> = able.map(|pass| format!("`{}`", pass.name)).collect();
    let mut diagnostic = Diagnostic::error(
        "this pipeline cannot honour `-g`: none of its passes writes debugging information",
    );
    if !able.is_empty() {
        let passes = able.join(" or ");
        diagnostic = diagnostic.note(format!("that takes the built-in {passes}"));
    }
    Err(Error::usage(diagnostic.help("leave `-g` out, or add `-g0`")))
}

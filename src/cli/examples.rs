//! The examples that end each command's `--help`.
//!
//! They are written for sic itself, and [fitted](fit) to the compiler that is running.

use sic_core::framework::{Registry, command_name};

/// The examples in `text`, with this compiler's name and files, and without those that it cannot run.
pub fn fit(text: &str, registry: &Registry) -> String {
    let extension = registry.main_source().and_then(|language| language.extension);
    let extension = format!(".{}", extension.unwrap_or("asm"));
    let has_c = registry.language_of_file("main.c".as_ref()).is_ok();
    let has_si = registry.pass("uniquify").is_ok_and(|pass| pass.is_built_in);

    let mut rows = Vec::new();
    for (line, remark) in text.lines().filter_map(|line| line.trim().split_once("  ")) {
        if line.contains(".c ") && !has_c {
            continue;
        }
        let mut line = line.replace(".si", &extension).replacen("sic", command_name(), 1);
        if !has_si {
            // The built-in assignments are on Si, so the examples name an instructor's own folder.
            line = line.replace("uniquify", "homework");
        }
        let remark = match line.contains(" completions ") {
            true => remark.replace("sic", command_name()),
            false => remark.to_owned(),
        };
        rows.push((line, remark));
    }
    let width = rows.iter().map(|(line, _)| line.chars().count()).max().unwrap_or(0);
    let rows = rows.iter().map(|(line, remark)| format!("\n  {line:width$}  {}", remark.trim()));
    format!("Examples:{}", rows.collect::<String>())
}

pub const BUILD: &str = "Examples:
  sic add.si -o add                            Build an executable
  sic run add.si                               Build it and run it
  sic add.si --pipeline naive.ron -S           Write assembly that is easy to follow
  sic add.si --dump-after inline-calls --diff  See what one pass changed
  sic add.si --check                           Name the pass that breaks it, if one does
  sic explore add.si -o add.html               See every pass in a browser
  sic explain align-frames                     Read about a pass";

pub const RUN: &str = "Examples:
  sic run add.si                       Build and run a program
  sic run main.c list.c -lm -- first   Several files, a library, and an argument for the program
  sic run add.si --pipeline small.ron  With a pipeline of your own";

pub const INTERP: &str = "Examples:
  sic interp add.si                              Run the syntax tree
  sic interp add.si --after lower-calls --stats  Run x86, and count its instructions";

pub const EXPLORE: &str = "Examples:
  sic explore add.si -o add.html                       Every pass of the default pipeline
  sic explore add.si --pipeline naive.ron -o add.html  Fewer passes, for a first lecture
  sic explore add.si --check -o add.html               Open on the pass at fault";

pub const FUZZ: &str = "Examples:
  sic fuzz --count 1000 --shuffle                    Try random orders of the optimisations
  sic fuzz --replace 'merge-blocks=python3 mine.py'  Test a pass of your own
  sic fuzz --seed 7 --print                          Show one of the programs";

pub const REDUCE: &str = "Examples:
  sic reduce big.si --pipeline mine.ron -o small.si  Keep only what shows the fault";

pub const SIM: &str = "Examples:
  sic sim factorial.s                      Run it, and print rax
  sic sim factorial.s --trace              Show each step, and the stack
  sic sim clobber.asm --check-convention   Stop at a breach of the calling convention";

pub const PASSES: &str = "Examples:
  sic passes                              Every pass
  sic passes add.si --pipeline naive.ron  Those that this build would run
  sic passes dce                          Those that textbooks call by this name";

pub const EXPLAIN: &str = "Examples:
  sic explain allocate-registers  A pass and its options
  sic explain licm                A pass, by the name that textbooks have for it
  sic explain ssa                 A language's rules and grammar
  sic explain tac --schema        The JSON that an outside pass reads
  sic explain runtime             The services that a front end can call
  sic explain default.ron         A pipeline, to start your own from";

pub const RUNTIME: &str = "Examples:
  sic runtime -o runtime.o  Then: cc host.c library.o runtime.o";

#[cfg(feature = "course")]
pub const ASSIGNMENT: &str = "Examples:
  sic assignment list                                 See what there is
  sic assignment new uniquify work --lang python      Start one
  sic assignment test work                            Run its visible tests
  sic assignment grade ann bob --assignment uniquify  Mark two submissions
  sic assignment export uniquify -o grader.zip        Make an autograder for Gradescope";

pub const COMPLETIONS: &str = "Examples:
  sic completions bash  Save it as ~/.local/share/bash-completion/completions/sic
  sic completions zsh   Save it as _sic, in a folder of $fpath
  sic completions fish  Save it as ~/.config/fish/completions/sic.fish";

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use crate::{Cli, gcc};

    #[test]
    fn every_command_has_examples_that_parse() {
        let top = Cli::command();
        for command in top.get_subcommands().chain([&top]) {
            let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<&str> = text.lines().skip(1).map(str::trim).collect();
            assert!(!examples.is_empty(), "`{}` has none", command.get_name());
            for example in examples {
                let (line, _) = example.split_once("  ").expect("a remark follows the command");
                let words = shell_words::split(line).unwrap().into_iter().map(Into::into);
                if let Err(error) = Cli::try_parse_from(gcc::respelt(words).unwrap()) {
                    panic!("{line}\n{error}");
                }
            }
        }
    }
}

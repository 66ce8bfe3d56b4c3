//! The compilers that are compared.

use std::path::Path;
use std::process::Command;

/// A compiler with its options.
#[derive(Clone, Copy, PartialEq)]
pub struct Compiler {
    /// The heading of its column.
    pub name: &'static str,
    program: &'static str,
    options: &'static [&'static str],
    /// Which twin of a program it reads.
    extension: &'static str,
}

const SIC: &str = env!("CARGO_BIN_EXE_sic");

pub const DEFAULT: Compiler = sic(&["--pipeline", "default.ron"]);
pub const DIRECT: Compiler = sic(&["--pipeline", "direct.ron"]);
pub const QUICK: Compiler = sic(&["--pipeline", "quick.ron"]);
pub const NAIVE: Compiler = sic(&["--pipeline", "naive.ron"]);
pub const GCC_O0: Compiler = c("gcc -O0", "gcc", &["-O0", "-fwrapv"]);
pub const GCC_O2: Compiler = c("gcc -O2", "gcc", &["-O2", "-fwrapv"]);
pub const GCC_SCALAR: Compiler =
    c("gcc -O2 -fno-tree-vectorize", "gcc", &["-O2", "-fwrapv", "-fno-tree-vectorize"]);
pub const TCC: Compiler = c("tcc", "tcc", &[]);

/// Those that build Si programs or their C twins.
pub const SI_AND_TWINS: &[Compiler] = &[DEFAULT, DIRECT, QUICK, NAIVE, GCC_O0, GCC_O2, TCC];

/// The same, and gcc without its vectoriser.
pub const SI_AND_SCALAR_TWINS: &[Compiler] = &[DEFAULT, NAIVE, GCC_O0, GCC_O2, GCC_SCALAR, TCC];

/// Those that build C programs. gcc may assume what sic does: that signed arithmetic does not wrap.
pub const C: &[Compiler] = &[
    c(DEFAULT.name, SIC, &["--pipeline", "default.ron", "-lm"]),
    c(NAIVE.name, SIC, &["--pipeline", "naive.ron", "-lm"]),
    c(GCC_O0.name, "gcc", &["-O0", "-lm"]),
    c(GCC_O2.name, "gcc", &["-O2", "-lm"]),
    c(GCC_SCALAR.name, "gcc", &["-O2", "-fno-tree-vectorize", "-lm"]),
    c(TCC.name, "tcc", &["-lm"]),
];

/// sic, with no arguments yet.
pub fn sic_command() -> Command {
    Command::new(SIC)
}

const fn sic(options: &'static [&'static str; 2]) -> Compiler {
    Compiler { name: options[1], program: SIC, options, extension: "si" }
}

const fn c(
    name: &'static str,
    program: &'static str,
    options: &'static [&'static str],
) -> Compiler {
    Compiler { name, program, options, extension: "c" }
}

impl Compiler {
    /// The same, reading the twin in C.
    pub fn on_c(self) -> Compiler {
        Compiler { extension: "c", ..self }
    }

    /// The language that it reads.
    pub fn language(&self) -> &'static str {
        if self.extension == "c" { "C" } else { "Si" }
    }

    /// The command that builds `program`, a path without its extension.
    pub fn build(&self, program: &Path, output: &Path) -> Command {
        let mut command = Command::new(self.program);
        command.arg(program.with_extension(self.extension)).args(self.options);
        command.arg("-o").arg(output);
        command
    }
}

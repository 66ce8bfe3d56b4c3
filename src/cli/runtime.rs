//! `sic runtime`: writes the runtime as an object, for those who link with a C compiler themselves.

use std::path::{Path, PathBuf};

use super::output::{self, Inputs};
use super::pipeline::target_parser;
use sic_core::framework::{Error, Target};
use sic_object::{Flavour, Runtime};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write; `-` is standard output [default: runtime.o, or runtime.obj for Windows]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The target that it is for
    #[arg(long, value_name = "T", value_parser = target_parser(), default_value_t)]
    target: Target,
}

pub fn main(args: &Args) -> Result<u8, Error> {
    let object =
        Runtime { os: args.target.os, flavour: Flavour::Libc, collect_always: false }.whole();
    let usual = Path::new("runtime").with_extension(args.target.extension("o"));
    let path = args.output.as_ref().unwrap_or(&usual);
    if path == Path::new("-") {
        output::to_stdout(&object.bytes)?;
    } else {
        output::write_file(path, &object.bytes, false, &Inputs::default())?;
    }
    Ok(0)
}

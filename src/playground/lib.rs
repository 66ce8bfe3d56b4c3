//! The playground: sic behind a web page.
//!
//! `.ci/playground` compiles this crate to WebAssembly. The scripts in the folder `page` send it a
//! request whenever the user has typed, and show what [`answer`] returns. Both are JSON, and no
//! request depends on an earlier one, so the page may stop the compiler at any time and start another.

mod assembly;
mod check;
mod draft;
mod explore;
mod messages;
#[path = "../pipelines.rs"]
mod pipelines;
mod run;
mod site;
#[cfg(target_family = "wasm")]
mod wasm;

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::to_string;

use draft::Draft;
use sic_core::framework::Registry;

/// Si's front end, the optimiser and the back end. A browser has nothing to link or to run an
/// executable with, so the pipelines end at assembly, which sic's x86 machine runs.
static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let families = [
        sic_passes_si::register,
        sic_passes_tac::register,
        sic_passes_opt::register,
        sic_passes_x86::register,
    ];
    let empty = Registry::default().without_language("c-source");
    let mut registry = families.iter().fold(empty, |registry, add| add(registry)).built_in();
    for (name, text) in pipelines::ALL {
        registry = registry.with_pipeline(name, text);
    }
    registry
        .with_pipeline("link.ron", "Pipeline(steps: [])")
        .with_pipeline("encode.ron", r#"Pipeline(steps: [Pass("emit-nasm")])"#)
        .with_language::<assembly::Assembly>()
});

/// What the page asks for.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    /// Every stage of the build, as `sic explore` shows them.
    Explore(Draft),
    /// What the program prints, and how many instructions that takes.
    Run(Draft),
    /// The verdict of `--check`.
    Check(Draft),
    /// The files of the site that are made from the compiler.
    Site,
}

/// Carries out a request. Call it [on a large stack](sic_core::framework::on_large_stacks), if
/// there are threads. It fails only if the request is malformed.
pub fn answer(request: &[u8]) -> serde_json::Result<String> {
    match serde_json::from_slice(request)? {
        Request::Explore(draft) => to_string(&explore::explore(&draft)),
        Request::Run(draft) => to_string(&run::run(&draft)),
        Request::Check(draft) => to_string(&check::check(&draft)),
        Request::Site => to_string(&site::files()),
    }
}

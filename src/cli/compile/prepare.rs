//! Sorts the files of a build into those that are joined as one program, those that are compiled
//! apart, and those that are only linked.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{Args, open, run_unchecked};
use crate::debug;
use crate::files::Kind;
use crate::output::{self, Inputs};
use sic_core::framework::{
    Build, Compiled, Error, Language, LinkWord, Registry, Settings, Target, Verify, Watcher,
};
use sic_object::Object;

impl Args {
    /// Plans the build of the program in `files`. Any that cannot be joined with the rest, such as
    /// assembly, are compiled to objects now.
    pub fn prepare(
        &self,
        registry: &Registry,
        files: &[PathBuf],
    ) -> Result<(Build, Inputs), Error> {
        let mut files: Vec<(&Path, Kind)> =
            files.iter().map(|file| (&**file, self.files.kind(registry, file))).collect();
        // A makefile's `$^` may name headers among the sources.
        if files.iter().any(|&(_, kind)| kind != Kind::Header) {
            files.retain(|&(_, kind)| kind != Kind::Header);
        }
        let those = |wanted: fn(Kind) -> bool| files.iter().filter(move |file| wanted(file.1));
        let programs: Vec<&Path> = those(|kind| kind == Kind::Program).map(|it| it.0).collect();
        let mut apart: Vec<_> =
            those(|kind| kind.is_source() && kind != Kind::Program).copied().collect();

        let (mut build, mut inputs, own) = if programs.is_empty() {
            let first = (!apart.is_empty()).then(|| apart.remove(0));
            let first = first.or_else(|| those(|kind| kind == Kind::Object).next().copied());
            let (input, file) = match first {
                Some((file, kind)) => (self.open(registry, file, kind)?, file),
                None => (open::nothing(), Path::new("")),
            };
            let (build, inputs, _) =
                self.pipeline.plan(self.target(), registry, input, file, &[])?;
            (build, inputs, vec![file])
        } else {
            let (build, inputs, unjoined) =
                self.pipeline.prepare_for(self.target(), registry, &programs)?;
            apart.extend(unjoined.into_iter().map(|file| (file, Kind::Program)));
            (build, inputs, programs)
        };
        inputs.extend(files.iter().map(|&(file, _)| file));

        let settings = &mut build.cx.settings;
        self.apply(settings)?;
        let kinds = BTreeMap::from_iter(files.iter().copied());
        let mut linked = BTreeSet::from_iter(settings.objects.clone());
        for word in &self.files.line {
            let word = match word {
                LinkWord::File(path) => match kinds.get(&**path) {
                    None => continue,
                    Some(&kind) if apart.contains(&(path.as_path(), kind)) => {
                        let bytes =
                            self.compile_apart(registry, path, kind, settings.target, &mut inputs)?;
                        settings
                            .compiled
                            .push(Compiled { name: path.display().to_string(), bytes });
                        LinkWord::Compiled(settings.compiled.len() - 1)
                    }
                    Some(_) if own.contains(&&**path) => LinkWord::Program,
                    Some(Kind::ForLinker) => LinkWord::Opaque(path.clone()),
                    Some(_) if linked.insert(path.clone()) => {
                        settings.objects.push(path.clone());
                        word.clone()
                    }
                    // An archive may be searched again, but an object is linked once.
                    Some(Kind::Archive) => word.clone(),
                    Some(_) => continue,
                },
                LinkWord::Library(name) => {
                    settings.libraries.push(name.clone());
                    word.clone()
                }
                _ => word.clone(),
            };
            settings.link_line.push(word);
        }
        settings.library_folders.extend_from_slice(&self.files.library_folders);
        settings.needs_main = !build.program.is_in_units()
            && settings.objects.is_empty()
            && settings.compiled.is_empty()
            && settings.libraries.is_empty()
            && settings.link_line == [LinkWord::Program];
        inputs.extend(settings.objects.iter().map(PathBuf::as_path));
        Ok((build, inputs))
    }

    /// Passes on the options that hold for every file.
    pub(super) fn apply(&self, settings: &mut Settings) -> Result<(), Error> {
        #[cfg(feature = "c")]
        self.c_flags.apply(settings)?;
        self.debugging.apply(settings);
        settings.is_verbose = self.verbose;
        Ok(())
    }

    /// Compiles a file to an object, which the program is linked with like any other.
    fn compile_apart(
        &self,
        registry: &Registry,
        file: &Path,
        kind: Kind,
        target: Target,
        inputs: &mut Inputs,
    ) -> Result<Vec<u8>, Error> {
        let input = self.open(registry, file, kind)?;
        let (Build { program, mut plan, mut cx }, ..) =
            self.pipeline.plan(Some(target), registry, input, file, &[])?;
        self.apply(&mut cx.settings)?;
        cx.settings.needs_main = false;
        plan.end_at(registry, Object::NAME)?;
        debug::require_support(registry, &plan, &cx.settings)?;
        let watchers: &mut [&mut dyn Watcher] =
            if self.verify || self.check { &mut [&mut Verify] } else { &mut [] };
        let result = run_unchecked(registry, program, &plan, &mut cx, watchers);
        output::remarks(&cx);
        inputs.extend(cx.sources.files().map(|source| Path::new(&source.name)));
        Ok(result?.file_bytes().expect("an object is a file").to_vec())
    }
}

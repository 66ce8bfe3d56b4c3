//! The folders in which headers are looked for, in gcc's order:
//!
//! 1. for `#include "..."` only, those of `-iquote`;
//! 2. those of `-I` and `CPATH`;
//! 3. those of `-isystem` and `C_INCLUDE_PATH`. From here on they count as the system's;
//! 4. sic's own headers, such as `stddef.h`, which belong to a compiler;
//! 5. those of the C library;
//! 6. those of `-idirafter`.
//!
//! The system's C compiler knows where the C library is, but to ask it takes longer than to compile
//! a small file. So it is asked only if it is not installed in the usual place, as with Nix or
//! conda, or if the usual folders lack a header, such as its own `cpuid.h`.

use std::env;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::Options;
use crate::framework::process::{self, Bounds};
use crate::framework::{Diagnostic, HostMachine, Os};

/// The environment variable that names the folders of Linux's C library, as `PATH` would.
const HEADERS_VARIABLE: &str = "SIC_C_HEADERS";

const LINUX_FOLDERS: [&str; 3] =
    ["usr/local/include", "usr/include/x86_64-linux-gnu", "usr/include"];
/// On another host, those folders hold the wrong headers.
const CROSS_FOLDERS: [&str; 1] = ["usr/x86_64-linux-gnu/include"];
const MINGW_FOLDERS: [&str; 2] =
    ["usr/x86_64-w64-mingw32/include", "usr/x86_64-w64-mingw32/sys-root/mingw/include"];

const OWN_HEADERS: [(&str, &str); 12] = [
    ("float.h", include_str!("headers/float.h")),
    ("iso646.h", include_str!("headers/iso646.h")),
    ("limits.h", include_str!("headers/limits.h")),
    ("stdalign.h", include_str!("headers/stdalign.h")),
    ("stdarg.h", include_str!("headers/stdarg.h")),
    ("stdatomic.h", include_str!("headers/stdatomic.h")),
    ("stdbool.h", include_str!("headers/stdbool.h")),
    ("stdckdint.h", include_str!("headers/stdckdint.h")),
    ("stddef.h", include_str!("headers/stddef.h")),
    ("stdint.h", include_str!("headers/stdint.h")),
    ("stdnoreturn.h", include_str!("headers/stdnoreturn.h")),
    ("tgmath.h", include_str!("headers/tgmath.h")),
];

pub fn own_header(name: &str) -> Option<&'static str> {
    OWN_HEADERS.iter().find(|header| header.0 == name).map(|header| header.1)
}

pub enum Folder {
    User(PathBuf),
    System(PathBuf),
    /// The headers that are inside sic.
    Own,
}

pub struct SearchPath {
    pub folders: Vec<Folder>,
    /// The index of the first folder in which `#include <...>` looks.
    pub first_angled: usize,
    /// The real path of each folder. A folder that is named twice is searched once.
    real_paths: Vec<PathBuf>,
    /// The C compiler, if it may be asked and has not been.
    compiler: Option<Command>,
}

impl SearchPath {
    pub fn new(options: &Options) -> SearchPath {
        let (folders, real_paths) = Default::default();
        let mut path = SearchPath { folders, first_angled: 0, real_paths, compiler: None };
        // The system's folders are chosen first, so that an `-I` which repeats one is dropped.
        path.add(options.system_folders.iter().cloned(), Folder::System);
        path.add(listed_in("C_INCLUDE_PATH"), Folder::System);
        if !options.omits_standard_folders {
            path.folders.push(Folder::Own);
            path.add_library(options);
        }
        path.add(options.last_folders.iter().cloned(), Folder::System);
        let (system, system_paths) = (path.folders.len(), path.real_paths.len());

        path.add(options.quote_folders.iter().cloned(), Folder::User);
        path.first_angled = path.folders.len() - system;
        path.real_paths.truncate(system_paths);
        path.add(options.user_folders.iter().cloned().chain(listed_in("CPATH")), Folder::User);
        path.folders.rotate_left(system);
        path
    }

    fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>, kind: fn(PathBuf) -> Folder) {
        for path in paths {
            if let Some(real) = path.canonicalize().ok().filter(|it| !self.real_paths.contains(it))
            {
                self.real_paths.push(real);
                self.folders.push(kind(path));
            }
        }
    }

    fn add_library(&mut self, options: &Options) {
        let root = options.sysroot.as_deref().unwrap_or(Path::new("/"));
        let under_root = |folders: &'static [&str]| folders.iter().map(|folder| root.join(folder));
        let (compiler, usual) = match options.target.os {
            Os::Windows => ("x86_64-w64-mingw32-gcc", &MINGW_FOLDERS[..]),
            Os::Linux if env::var_os(HEADERS_VARIABLE).is_some() => {
                return self.add(listed_in(HEADERS_VARIABLE), Folder::System);
            }
            Os::Linux if is_cross(options) && options.sysroot.is_none() => {
                return self.add(under_root(&CROSS_FOLDERS), Folder::System);
            }
            Os::Linux => ("cc", &LINUX_FOLDERS[..]),
        };
        if !is_cross(options) {
            let command = self.compiler.insert(Command::new(compiler));
            command.args(options.sysroot.iter().map(|it| format!("--sysroot={}", it.display())));
        }
        let home = listed_in("PATH").into_iter().find(|folder| folder.join(compiler).is_file());
        let is_usual = home.is_none_or(|it| it.starts_with("/usr") || it.starts_with("/bin"));
        if is_usual || !self.ask_compiler() {
            self.add(under_root(usual), Folder::System);
        }
    }

    /// Adds the folders that the system's C compiler searches, and tells whether any was new.
    pub fn ask_compiler(&mut self) -> bool {
        let Some(mut command) = self.compiler.take() else { return false };
        // Its answer must not be translated. And it may be sic, which must not ask in turn.
        command.args(["-E", "-v", "-xc", "-"]).env("LC_ALL", "C").env(HEADERS_VARIABLE, "");
        command.env_remove("CPATH").env_remove("C_INCLUDE_PATH");
        let bounds = Bounds { time: Duration::from_secs(20), output: 1 << 20 };
        let Ok(finished) = process::run(&mut command, &[], bounds) else { return false };
        let answer = String::from_utf8_lossy(&finished.stderr);
        let lines = answer.lines().skip_while(|line| !line.starts_with("#include <")).skip(1);
        let mut paths: Vec<PathBuf> =
            lines.map_while(|line| line.strip_prefix(' ')).map(PathBuf::from).collect();
        // Its own headers go last, so that an `#include_next` in sic's finds the library's.
        paths.sort_by_cached_key(|path| {
            let has = |name| path.join(name).exists();
            (has("limits.h") || has("stdint.h")) && !has("stdio.h")
        });
        let count = self.folders.len();
        self.add(paths, Folder::System);
        self.folders.len() > count
    }

    /// Adds what to install to the mistake of a missing header, if the C library's are all missing.
    pub fn explain(&self, mut mistake: Diagnostic, options: &Options) -> Diagnostic {
        let has_library = self.real_paths.iter().any(|folder| folder.join("stdio.h").exists());
        if has_library || options.omits_standard_folders {
            return mistake;
        } else if options.target.os == Os::Windows {
            return mistake
                .note("MinGW's headers were not found")
                .help("on Debian and Ubuntu, `sudo apt-get install gcc-mingw-w64-x86-64-win32`");
        }
        if let Some(list) = env::var_os(HEADERS_VARIABLE) {
            mistake = mistake.note(format!(
                "`{HEADERS_VARIABLE}` is `{}`, which names no folder that has `stdio.h`",
                list.display()
            ));
        }
        if !is_cross(options) {
            return mistake
                .note("the C library's headers were not found")
                .help("on Debian and Ubuntu, `sudo apt-get install libc6-dev`");
        }
        mistake
            .note("the program is for x86-64 Linux, so it needs that system's headers and not this host's")
            .help("on Debian and Ubuntu, `sudo apt-get install libc6-dev-amd64-cross`")
            .help(format!(
                "on macOS and elsewhere, `micromamba create -p ~/linux -c conda-forge sysroot_linux-64`, \
                 and then `export {HEADERS_VARIABLE}=~/linux/x86_64-conda-linux-gnu/sysroot/usr/include`"
            ))
    }
}

/// What `-v` prints. Build systems read it, so it has gcc's form.
impl fmt::Display for SearchPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (quoted, angled) = self.folders.split_at(self.first_angled);
        for (form, folders) in [("\"...\"", quoted), ("<...>", angled)] {
            writeln!(f, "#include {form} search starts here:")?;
            for folder in folders {
                if let Folder::User(path) | Folder::System(path) = folder {
                    writeln!(f, " {}", path.display())?;
                }
            }
        }
        writeln!(f, "End of search list.")
    }
}

fn is_cross(options: &Options) -> bool {
    HostMachine::CURRENT.simulates(options.target)
}

/// The folders that an environment variable lists. An empty item is the working folder.
fn listed_in(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).filter(|list| !list.is_empty());
    let folders = list.iter().flat_map(env::split_paths);
    folders.map(|folder| if folder.as_os_str().is_empty() { ".".into() } else { folder }).collect()
}

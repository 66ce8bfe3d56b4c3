//! sic as a process: what it leaves when a signal ends it, and how little room it can work in.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Folder, ran};

const SIC: &str = env!("CARGO_BIN_EXE_sic");
const HELLO: &str = "fn main(): int { out(\"hello\"); return 0; }";

/// Starts a line of the shell, and waits for the first line of its output.
fn started(folder: &Folder, line: &str) -> Child {
    // The tests themselves may have been started with a signal ignored, as under `nohup`.
    let mut command = folder.command("env");
    command
        .args(["--default-signal", "sh", "-c", line])
        .env("SIC", SIC)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

/// All that is still written to a pipe. It ends only when every process that holds it has.
fn rest_of(mut pipe: impl Read + Send + 'static) -> String {
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(std::io::read_to_string(&mut pipe).unwrap()));
    receiver.recv_timeout(Duration::from_secs(100)).expect("a process is still running")
}

#[test]
fn a_signal_to_sic_run_ends_the_program_too() {
    // Asking for input sends the output on its way.
    let source = "fn main(): int { out(1); read_byte(); while (true) {} }";
    let folder = Folder::with("a.si", source);
    for signal in [Signal::TERM, Signal::HUP, Signal::KILL] {
        let mut sic = started(&folder, "exec $SIC run a.si");
        drop(sic.stdin.take());
        kill_process(Pid::from_child(&sic), signal).unwrap();
        assert_eq!(sic.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!(rest_of(sic.stdout.take().unwrap()), "");
    }
}

#[test]
fn a_program_that_handles_a_signal_decides_how_sic_run_ends() {
    let source = "#include <signal.h>\n#include <unistd.h>
        static void leave(int signal) { _exit(7); }
        int main(void) { signal(SIGTERM, leave); write(1, \"\\n\", 1); for (;;) pause(); }";
    let mut sic = started(&Folder::with("a.c", source), "exec $SIC run a.c");
    kill_process(Pid::from_child(&sic), Signal::TERM).unwrap();
    assert_eq!(sic.wait().unwrap().code(), Some(7));
}

#[test]
fn a_signal_that_was_ignored_stays_so() {
    let folder = Folder::with("a.si", "fn main(): int { out(1); read_byte(); return 5; }");
    let mut sic = started(&folder, "trap '' HUP; exec $SIC run a.si");
    kill_process(Pid::from_child(&sic), Signal::HUP).unwrap();
    assert_eq!(sic.wait().unwrap().code(), Some(5));
}

#[test]
fn a_signal_in_the_middle_of_a_tool_leaves_no_file_and_no_process() {
    for (tool, signal) in [("nasm", Signal::TERM), ("ld", Signal::HUP)] {
        let folder = Folder::with("a.si", HELLO);
        folder.write(&format!("tools/{tool}"), "#!/bin/sh\necho started >&3; exec sleep 999\n");
        folder.shell("chmod +x tools/* && mkdir tmp").ok();
        let mut sic = started(&folder, "PATH=$PWD/tools:$PATH TMPDIR=$PWD/tmp exec $SIC a.si 3>&1");
        assert_eq!(folder.list("tmp").len(), 1);
        kill_process(Pid::from_child(&sic), signal).unwrap();
        assert_eq!(sic.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!(rest_of(sic.stdout.take().unwrap()), "");
        assert!(folder.list("tmp").is_empty());
        assert_eq!(folder.list(""), ["a.si", "tmp", "tools"]);
    }
}

#[test]
fn a_limit_on_addresses_leaves_room_for_a_build_on_any_number_of_threads() {
    let folder = Folder::with("a.si", HELLO);
    folder.write("a.c", "#include <stdio.h>\nint main(void) { puts(\"hello\"); }");
    for limit in ["-v 600000", "-v 1150000", "-v 1500000", "-v 4000000", "-d 600000"] {
        for build in ["a.si", "a.si -j16", "a.si -j512 --pipeline quick.ron", "a.c -j64"] {
            let run = folder.shell(&format!("ulimit {limit} && '{SIC}' {build} && ./a"));
            assert_eq!(run, ran(0, "hello\n", ""), "{build} under ulimit {limit}");
        }
    }
}

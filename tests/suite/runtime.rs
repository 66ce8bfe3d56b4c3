//! The runtime, driven by small programs in assembly so that no pass is involved.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};
use sic::framework::Language;
use sic::lang::toolchain::{Flavour, Runtime};

use crate::support::{Folder, Ran, ran};

const LOST: &str = "runtime error: cannot write to standard output\n";
const OVERFLOW: &str = "runtime error: stack overflow\n";

const PRINT_ONE: &str = "mov edi, 1\ncall sic_out_int\n";
const PRINT_FOR_EVER: &str = ".again: mov edi, 1\ncall sic_out_int\njmp .again\n";
const RECURSE: &str = ".deeper: call .deeper\n";

/// An executable in a folder of its own.
struct Program(Folder);

impl Program {
    fn new(assembly: &str) -> Program {
        let folder = Folder::with("program.asm", assembly);
        folder.sic_line("program.asm").ok();
        Program(folder)
    }

    /// One whose `main` runs these lines with an aligned stack, and returns eax.
    fn of_lines(lines: &[&str]) -> Program {
        let start = "default rel\nglobal si_main\nextern sic_out_int, sic_fail\nsi_main: push rbx";
        Program::new(&format!("{start}\n{}\npop rbx\nret\n", lines.join("\n")))
    }

    fn command(&self) -> Command {
        self.after("true")
    }

    /// A command that starts it in a state that the shell sets up.
    fn after(&self, set_up: &str) -> Command {
        let mut command = self.0.command("sh");
        command.arg("-c").arg(format!("ulimit -c 0 && {set_up} && exec ./program"));
        command
    }

    fn run(&self) -> Ran {
        Ran::of(&mut self.command())
    }
}

/// Runs a command with a terminal for its standard output.
fn on_a_terminal(mut command: Command) -> Ran {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let screen = pty::openpt(flags).unwrap();
    pty::unlockpt(&screen).unwrap();
    let ran = Ran::of(command.stdout(pty::ioctl_tiocgptpeer(&screen, flags).unwrap()));
    drop(command);

    // A terminal that all have closed gives an error in place of the end of the file.
    let mut shown = Vec::new();
    let _ = File::from(screen).read_to_end(&mut shown);
    Ran { stdout: String::from_utf8(shown).unwrap().replace("\r\n", "\n"), ..ran }
}

/// Waits until the program sleeps in a system call. It must not end before that.
pub fn wait_until_blocked(child: &Child) {
    loop {
        let status = fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
        assert!(!status.contains(") Z "), "it ended before its output was read");
        if status.contains("(program) S ") {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

/// Lets count.asm fill a stream and interrupts it as it waits; only then reads all that it prints.
fn check_counting_through(mut reader: impl Read, writer: OwnedFd) {
    let program = Program::new(include_str!("runtime/count.asm"));
    let mut child = program.command().stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
    let mut printed = vec![0; 5000];
    // Room for a part of its next write makes that write a short one.
    wait_until_blocked(&child);
    reader.read_exact(&mut printed).unwrap();
    for _ in 0..3 {
        wait_until_blocked(&child);
        kill_process(Pid::from_child(&child), Signal::USR1).unwrap();
        child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    }
    reader.read_to_end(&mut printed).unwrap();

    assert!(child.wait().unwrap().success());
    let expected: String = (0..100_000).map(|number| format!("{number}\n")).collect();
    assert!(printed == expected.as_bytes(), "output was lost or repeated");
}

#[test]
fn main_starts_on_an_aligned_stack() {
    assert_eq!(Program::of_lines(&["mov eax, esp", "and eax, 15"]).run(), ran(0, "", ""));
}

#[test]
fn the_exit_status_is_the_low_byte_of_the_result() {
    assert_eq!(Program::of_lines(&[PRINT_ONE, "mov eax, 0x1234"]).run(), ran(0x34, "1\n", ""));
}

#[test]
fn only_the_low_half_of_the_argument_is_printed() {
    let program = Program::of_lines(&["mov rdi, 0x7fffffff80000000", "call sic_out_int"]);
    assert_eq!(program.run().stdout, "-2147483648\n");
}

#[test]
fn a_failure_comes_after_the_earlier_output() {
    let message = "section .rodata\nmessage: db `caf\\xc3\\xa9`, 0\nsection .text";
    let program = Program::of_lines(&[PRINT_ONE, "lea rdi, [message]", "call sic_fail", message]);
    assert_eq!(program.run(), ran(101, "1\n", "runtime error: café\n"));
    assert_eq!(Ran::of(&mut program.after("exec 2>&1")).stdout, "1\nruntime error: café\n");
    assert_eq!(Ran::of(&mut program.after("exec >&- 2>&-")), ran(101, "", ""));
}

#[test]
fn a_terminal_gets_each_line_at_once_and_a_pipe_does_not() {
    let crashes = Program::of_lines(&[PRINT_ONE, "ud2"]);
    assert_eq!(on_a_terminal(crashes.command()).stdout, "1\n");
    assert_eq!(crashes.run().stdout, "");
}

#[test]
fn short_and_interrupted_writes_lose_nothing() {
    let (reader, writer) = io::pipe().unwrap();
    check_counting_through(reader, writer.into());
}

#[test]
fn a_full_non_blocking_stream_is_waited_for() {
    let (reader, writer) = io::pipe().unwrap();
    rustix::io::ioctl_fionbio(&writer, true).unwrap();
    check_counting_through(reader, writer.into());
}

#[test]
fn a_closed_pipe_ends_a_program_that_prints_for_ever() {
    let program = Program::of_lines(&[PRINT_FOR_EVER]);
    let closed = || io::pipe().unwrap().1;
    let status = program.command().stdout(closed()).status().unwrap();
    assert_eq!(status.signal(), Some(Signal::PIPE.as_raw()));
    assert_eq!(Ran::of(program.after("trap '' PIPE").stdout(closed())), ran(101, "", LOST));
}

#[test]
fn a_non_blocking_stream_that_closes_is_not_waited_for() {
    let (reader, mut writer) = UnixStream::pair().unwrap();
    writer.set_nonblocking(true).unwrap();
    while writer.write(&[0; 4096]).is_ok() {}

    let program = Program::of_lines(&[PRINT_FOR_EVER]);
    let mut command = program.after("trap '' PIPE");
    let child = command.stdout(OwnedFd::from(writer)).stderr(Stdio::piped()).spawn().unwrap();
    wait_until_blocked(&child);
    drop(reader);
    assert_eq!(Ran::from(child.wait_with_output().unwrap()), ran(101, "", LOST));
}

#[test]
fn output_that_cannot_be_written_is_never_a_success() {
    let one_line = Program::of_lines(&[PRINT_ONE, "xor eax, eax"]);
    let endless = Program::of_lines(&[PRINT_FOR_EVER]);
    for set_up in ["exec >/dev/full", "exec >&-", "trap '' XFSZ && ulimit -f 0 && exec >file"] {
        for program in [&one_line, &endless] {
            assert_eq!(Ran::of(&mut program.after(set_up)), ran(101, "", LOST), "{set_up}");
        }
    }
}

#[test]
fn a_program_that_prints_nothing_needs_no_output() {
    let silent = Program::of_lines(&["xor eax, eax"]);
    assert_eq!(Ran::of(&mut silent.after("exec >&-")), ran(0, "", ""));
}

#[test]
fn a_stack_overflow_is_a_runtime_error_under_any_limit() {
    let program = Program::of_lines(&[PRINT_ONE, RECURSE]);
    // The hard limit is `unlimited` on most systems.
    for limit in ["128", "8192", "$(ulimit -H -s)"] {
        let overflow = Ran::of(&mut program.after(&format!("ulimit -s {limit}")));
        assert_eq!(overflow, ran(101, "1\n", OVERFLOW), "under a limit of {limit}");
    }
}

#[test]
fn a_frame_that_leaps_past_the_end_of_the_stack_is_an_overflow() {
    let program = Program::of_lines(&[".deeper: sub rsp, 5000000", "call .deeper"]);
    assert_eq!(program.run(), ran(101, "", OVERFLOW));
}

#[test]
fn an_overflow_while_printing_leaves_whole_lines() {
    let mut outputs = Vec::new();
    for room in (0..=64).step_by(16) {
        let brink = include_str!("runtime/brink.asm");
        let program = Program::new(&format!("%define ROOM {room}\n{brink}"));
        // On a terminal, each line also goes through the code that flushes.
        outputs.push(on_a_terminal(program.after("ulimit -s 128")));
        outputs.push(Ran::of(&mut program.after("ulimit -s 128")));
    }
    outputs.dedup();
    assert_eq!(outputs, [ran(101, "1\n", OVERFLOW), ran(101, "1\n2\n", OVERFLOW)]);
}

#[test]
fn other_faults_are_not_called_overflows() {
    let faults = [
        "xor eax, eax\nmov [rax], eax",
        "mov [si_main], eax",
        "jmp rsp",
        "mov [rsp - 600000000], eax",
        "mov esp, 64\npush rax",
        "movaps xmm0, [rsp + 8]",
        // getpid, then kill with SIGSEGV
        "mov eax, 39\nsyscall\nmov edi, eax\nmov esi, 11\nmov eax, 62\nsyscall",
    ];
    for fault in faults {
        let output = Program::of_lines(&[fault]).after("ulimit -s 8192").output().unwrap();
        assert_eq!(output.status.signal(), Some(Signal::SEGV.as_raw()), "{fault}");
        assert_eq!(output.stderr, b"", "{fault}");
    }
}

#[test]
fn no_symbol_of_the_runtime_can_collide_with_a_program() {
    let runtime =
        Runtime { os: Default::default(), flavour: Flavour::Bare, collect_always: false }.whole();
    runtime.verify().unwrap();
    assert_eq!(runtime.imports(), ["__ehdr_start", "si_main"]);
    let mut exports = runtime.exports();
    exports.retain(|symbol| !symbol.starts_with("sic_"));
    assert_eq!(exports, ["_start"]);
}

//! Holds compiled code to the System V calling convention, against gcc and an assembly probe.
//!
//! A misaligned call or a spoilt register usually runs fine, so right output alone proves nothing.
//! Every call between Si and C therefore goes through abi/probe.asm.

mod twins;

use crate::programs::{Case, check_all};
use crate::support::{Folder, PIPELINES, Ran};
use twins::{Function, MOST_ARGUMENTS};

/// A folder with the probe and the C host, ready to link.
struct Rig(Folder);

impl Rig {
    /// `probes` are further lines of the probe, and `c` is further code for the host.
    fn new(probes: &str, c: &str) -> Rig {
        let folder = Folder::with("probe.asm", [include_str!("abi/probe.asm"), probes].concat());
        folder.write("host.c", include_str!("abi/host.c"));
        folder.write("test.c", c);
        folder.sic_line("-c probe.asm").ok();
        Ran::of(folder.command("gcc").args(["-c", "-O1", "-fwrapv", "host.c", "test.c"])).ok();
        Rig(folder)
    }

    /// Links the `subject.o` of a folder, and runs it.
    fn run(&self, folder: &Folder) -> Ran {
        let objects = ["test.o", "host.o", "probe.o"].map(|name| self.0.path(name));
        Ran::of(folder.command("gcc").args(objects).args(["subject.o", "-o", "subject"])).ok();
        folder.run("subject")
    }
}

/// Has C call each function in Si, and its twin that gcc compiled, and compares their results.
///
/// The functions may call `hooks`, which gcc compiles for both.
fn compare_with_gcc(functions: &[Function], hooks: &[Function]) {
    let rig = Rig::new(&twins::probes(functions, hooks), &twins::c(functions, hooks));
    let folder = Folder::with("subject.si", twins::si(functions, hooks));
    for pipeline in PIPELINES {
        // An inlined call follows no convention.
        let skip = if pipeline == "naive.ron" { "" } else { "--skip inline-calls" };
        folder.sic_line(&format!("--pipeline {pipeline} {skip} --verify -S subject.si")).ok();
        folder.write("subject.asm", without(hooks, &folder.text("subject.asm")));
        folder.sic_line("-c subject.asm").ok();
        let agreed = format!("{} functions agree\n", functions.len());
        assert_eq!(rig.run(&folder).ok(), agreed, "under {pipeline}");
    }
}

/// Takes functions out of assembly, and leaves them to the linker.
///
/// Weakening their symbols would not do: nasm settles a call within a section by itself.
fn without(hooks: &[Function], assembly: &str) -> String {
    // The unwind tables name every function, so they go too.
    let paragraphs = assembly.split("\n\n").filter(|it| !it.contains("section .eh_frame"));
    let paragraphs = paragraphs.map(|paragraph| {
        let name = paragraph.lines().find_map(|line| line.strip_prefix("; function "));
        match hooks.iter().find(|hook| Some(hook.name.as_str()) == name) {
            Some(hook) => format!("extern si_{}\n", hook.name),
            None => format!("{paragraph}\n"),
        }
    });
    paragraphs.collect()
}

fn hooks() -> Vec<Function> {
    (0..=MOST_ARGUMENTS).map(Function::hook).collect()
}

/// Every number of arguments, from callers with fewer, as many and more of their own on the stack.
fn for_each_arity(function: fn(usize, usize) -> Function) -> Vec<Function> {
    let callers = [0, 6, 7, 8, 13, MOST_ARGUMENTS].into_iter();
    callers.flat_map(|own| (0..=MOST_ARGUMENTS).map(move |given| function(own, given))).collect()
}

#[test]
fn c_calls_si_with_any_number_of_arguments() {
    let functions: Vec<Function> = (0..=MOST_ARGUMENTS).map(Function::leaf).collect();
    compare_with_gcc(&functions, &[]);
}

#[test]
fn si_calls_c_with_any_number_of_arguments_and_keeps_its_own_values() {
    compare_with_gcc(&for_each_arity(Function::caller), &hooks());
}

#[test]
fn a_tail_call_stays_within_the_stack_arguments_of_its_caller() {
    compare_with_gcc(&for_each_arity(Function::tail_caller), &hooks());
}

#[test]
fn a_bool_result_is_0_or_1_in_32_bits() {
    let functions = [
        Function::predicate("less", "p0 < p1"),
        Function::predicate("negated", "!p2"),
        Function::predicate("constant", "1 < 2"),
        Function::predicate("relayed", "!greater(p1, p0, p2) == p2"),
    ];
    compare_with_gcc(&functions, &[Function::predicate("greater", "p0 > p1")]);
}

#[test]
fn every_program_calls_the_runtime_by_the_convention() {
    let rig = Rig::new("", "");
    let mut cases = Case::core();
    // Only the real runtime catches that.
    cases.retain(|case| case.runtime_error() != Some("stack overflow"));
    for pipeline in PIPELINES {
        check_all(&cases, |case, folder| {
            folder.sic(&["--pipeline", pipeline, "-c", &case.name, "-o", "subject.o"]).ok();
            rig.run(folder)
        });
    }
}

#[test]
fn the_probe_catches_each_broken_promise() {
    let rig = Rig::new("", "");
    let run = |body: &str| {
        let header = "global si_main\nextern sic_out_int, sic_fail\nsi_main:";
        let folder = Folder::with("subject.asm", format!("{header}\n{body}\nxor eax, eax\nret\n"));
        folder.sic_line("-c subject.asm").ok();
        rig.run(&folder)
    };
    let report = |body: &str| run(body).fails(99);

    assert_eq!(run("push rax\nmov edi, 7\ncall sic_out_int\npop rax").ok(), "7\n");
    for callee in ["sic_out_int", "sic_fail"] {
        let expected = "probe: rsp is not a multiple of 16 at a call\n";
        assert_eq!(report(&format!("call {callee}")), expected);
    }
    for register in ["rbx", "rbp", "r12", "r13", "r14", "r15"] {
        assert_eq!(report(&format!("inc {register}")), format!("probe: {register} was not kept\n"));
    }
    assert_eq!(report("ret 16"), "probe: rsp was not kept\n");
    assert_eq!(report("mov [rsp + 8], eax"), "probe: the caller's frame was overwritten\n");
}

#[test]
fn the_runtime_keeps_the_registers_of_its_caller() {
    let saved = ["rbx", "rbp", "r12", "r13", "r14", "r15"];
    let set: String = saved.iter().map(|register| format!("mov {register}, -1\n")).collect();
    let join: String = saved.iter().map(|register| format!("and rax, {register}\n")).collect();
    // It prints enough to flush the buffer, and returns 0 if every bit is still set.
    let body = format!(
        "global si_main\nextern sic_out_int\nsi_main: push 50000\n{set}\
         .next: mov edi, [rsp]\ncall sic_out_int\ndec qword [rsp]\njnz .next\n\
         mov rax, -1\n{join}inc rax\nsetnz al\npop rcx\nret\n"
    );
    let folder = Folder::with("keep.asm", body);
    folder.sic_line("keep.asm").ok();
    assert_eq!(folder.run("keep").ok().lines().count(), 50_000);
}

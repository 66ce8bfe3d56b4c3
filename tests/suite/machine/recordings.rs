//! Replays recordings beside the machine: every value that they show is one that the machine holds.

use std::collections::HashMap;
use std::ops::Deref;

use sic::framework::view::{Snapshot, StackRow};
use sic::framework::{
    Ending, FunctionLanguage, Host, Input, Limits, Module, Pipeline, Program, Replay, Resource,
    StopAfter, Target,
};
use sic::lang::x86::machine::{self, Machine, Recorder};
use sic::lang::x86::{Class, Final, Function, Reg, Selected, Size};

use crate::support::repository;

const STEPS: u64 = 400;

/// It writes to its stack through the library, in vectors, and in parts of words.
const WRITER: &str = r#"
    void *memset(void *, int, unsigned long); int sprintf(char *, const char *, ...);
    double sqrt(double);
    struct Big { long a[50]; };
    void keep(void *); void (*volatile sink)(void *) = keep; void keep(void *p) {}
    long many(long a, long b, long c, long d, long e, long f, int g) { sink(0); return a + g; }
    long (*volatile call)(long, long, long, long, long, long, int) = many;
    int small(void) {
        union { long whole; char bytes[8]; } u = {-1}; sink(&u);
        u.bytes[3] = 5; sink(&u);
        char text[21]; memset(text, 1, (unsigned long)u.bytes[3] * 4); sink(text);
        sprintf(text + 3, "%d", 12345);
        int four[8]; for (int i = 0; i < 8; i++) four[i] = text[0] + 2; sink(four);
        double root = sqrt(four[1]); sink(&root);
        return call(1, 2, 3, 4, 5, 6, 7) + (root > 1);
    }
    int big(void) { struct Big zeros = {0}; sink(&zeros); return zeros.a[3]; }
    int (*volatile both[2])(void) = {small, big};
    int main(void) { return both[0]() + both[1](); }"#;

fn address(row: &StackRow) -> u64 {
    u64::from_str_radix(&row.address[2..], 16).unwrap()
}

/// Whether `text` is a way of writing the low `bytes` of `bits`.
fn spells(text: &str, bits: u64, bytes: usize) -> bool {
    let signed = Size::new(bytes as i64).map(|size| size.wrap(bits as i64));
    signed.is_some_and(|it| text == it.to_string() || text == format!("{it:#x}"))
        || (bytes == 8 && text == format!("{:?}", f64::from_bits(bits)))
        || (bytes == 4 && text == format!("{:?}", f32::from_bits(bits as u32)))
}

/// What a reader of a recording has been told so far.
#[derive(Default)]
struct Reader {
    registers: HashMap<&'static str, String>,
    /// For the address of each return address, what the registers showed as that call was made.
    at_calls: HashMap<u64, HashMap<&'static str, String>>,
}

impl Reader {
    fn compare(&mut self, snapshot: &Snapshot, machine: &Machine, is_call: bool) {
        if is_call {
            self.at_calls.insert(machine.register(Reg::Rsp), self.registers.clone());
        }
        self.registers.extend(snapshot.registers.iter().cloned());
        for reg in Reg::ALL {
            let name = reg.name(Size::Qword);
            let shown = self.registers.get(name).map_or("?", String::as_str);
            match machine.defined_part(reg) {
                // A program with no floats leaves these as they start, and they are not listed.
                Some(real) if real.bits == 0 && !self.registers.contains_key(name) => {
                    assert_eq!(reg.class(), Class::Vector);
                }
                Some(real) if reg.class() == Class::Vector && shown.starts_with('[') => {
                    let low = format!("[{}, {}, ", real.bits as i32, real.bits >> 32);
                    assert!(shown.starts_with(&low), "{name} shows {shown}, and holds {real:?}");
                }
                Some(real) => assert!(
                    spells(shown, real.bits as u64, real.size.bytes() as usize),
                    "{name} shows {shown}, and holds {real:?}"
                ),
                // What the machine takes for undefined can only be a caller's value.
                None if shown == "?" => {}
                None => {
                    let callers = self.at_calls.values().filter_map(|call| call.get(name));
                    assert!(
                        callers.into_iter().any(|value| value == shown),
                        "{name} shows {shown}"
                    );
                }
            }
        }
        self.compare_stack(&snapshot.stack, machine);
    }

    fn compare_stack(&self, rows: &[StackRow], machine: &Machine) {
        let rows: Vec<&StackRow> = rows.iter().filter(|row| !row.address.is_empty()).collect();
        let mut call = None;
        for (position, &row) in rows.iter().enumerate() {
            let start = address(row);
            let end = if position == 0 { start + 8 } else { address(rows[position - 1]) };
            let bytes: Vec<Option<u8>> = (start..end).map(|at| machine.byte(at)).collect();
            let defined: Vec<u8> = bytes.iter().map_while(|&byte| byte).collect();
            if row.label.starts_with("return address") {
                call = self.at_calls.get(&start);
            }
            if row.label.ends_with("not shown") {
                assert!(position == 0, "{row:?}");
                call = self
                    .at_calls
                    .iter()
                    .filter(|it| *it.0 >= start)
                    .min_by_key(|it| it.0)
                    .map(|it| it.1);
            } else if row.label.ends_with("not written") {
                assert!(bytes.iter().all(Option::is_none), "{row:?} holds {bytes:?}");
            } else if let Some(name) = row.label.strip_prefix("saved ") {
                let before = call.and_then(|call| call.get(name)).map_or("?", String::as_str);
                assert_eq!(row.value, before, "{row:?}");
            } else if defined.is_empty() {
                assert_eq!(row.value, "?", "{row:?}");
            } else {
                let count = 1 << defined.len().ilog2();
                let bits =
                    defined[..count].iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
                assert!(spells(&row.value, bits, count), "{row:?} holds {bytes:?}");
            }
        }
        if let Some(lowest) = rows.last() {
            assert_eq!(address(lowest), machine.register(Reg::Rsp));
        }
    }
}

/// Records `source` as it is after `pass`, and runs a machine beside the recording.
fn replay<F>(name: &str, source: &str, pipeline: &str, pass: &str, target: Target)
where
    F: FunctionLanguage + Deref<Target = Function>,
{
    let registry = sic::registry();
    let mut input = Input::from_bytes(&registry, name, source.into()).unwrap();
    input.cx.settings.target = target;
    let pipeline = Pipeline::built_in(&registry, pipeline).unwrap();
    let mut build = input.into_build(&registry, &pipeline).unwrap();
    let mut stopper = StopAfter::new(pass.parse().unwrap());
    let compiled = build.plan.run(build.program, &mut build.cx, &mut [&mut stopper]).unwrap();
    let module = compiled.downcast_ref::<Module<F>>().unwrap();

    let limits = Limits { steps: STEPS, ..Limits::default() };
    let (mut input, mut output) = (Replay::new(&b"27"[..]), std::io::sink());
    let mut host = Host::new(limits, &build.cx.sources, &mut input, &mut output);
    host.target = target;
    let recording = module.record(&mut host).unwrap();
    let ending = recording.ending;
    assert!(matches!(ending, Ending::Exit(_) | Ending::Exhausted(Resource::Steps)), "{ending}");
    assert!(recording.snapshots.len() > 50, "{name}");

    let functions: Vec<&Function> = module.functions.iter().map(Deref::deref).collect();
    let (program, memory) = machine::decode(&module.globals, &functions, limits.memory).unwrap();
    let mut input = Replay::new(&b"27"[..]);
    let mut host = Host::new(limits, &build.cx.sources, &mut input, &mut output);
    host.target = target;
    let mut stepper = Recorder::new(Machine::new(&program, memory, &mut host).unwrap());
    let mut reader = Reader::default();
    reader.compare(&recording.snapshots[0], &stepper.machine, false);
    for (step, snapshot) in recording.snapshots.iter().enumerate().skip(1) {
        let pc = stepper.step().0.pc;
        println!("{name}, step {step}: {}", program.sites[pc as usize].text);
        let is_call = matches!(program.ops[pc as usize].action, machine::Action::Call(_));
        reader.compare(snapshot, &stepper.machine, is_call);
    }
}

fn replay_at_each_stage(name: &str, source: &str, target: Target) {
    replay::<Final>(name, source, "default.ron", "size-jumps", target);
    replay::<Final>(name, source, "naive.ron", "size-jumps", target);
    replay::<Selected>(name, source, "naive.ron", "select-instructions", target);
}

#[test]
fn recordings_of_the_books_examples_show_what_the_machine_holds() {
    for name in ["collatz.si", "primes.c"] {
        let source = std::fs::read_to_string(repository("book/examples").join(name)).unwrap();
        replay_at_each_stage(name, &source, Target::X86_64_LINUX);
    }
}

#[test]
fn recordings_follow_every_way_of_writing_to_the_stack() {
    replay_at_each_stage("writer.c", WRITER, Target::X86_64_LINUX);
}

#[test]
fn recordings_follow_saved_registers_through_recursion() {
    let source =
        "fn f(n: int): int { if (n < 2) { return n; } return f(n - 1) * 3 + f(n - 2) * n; }
        fn main(): int { out(f(read_int() / 4)); return 0; }";
    for target in [Target::X86_64_LINUX, Target::X86_64_WINDOWS] {
        replay_at_each_stage("recursion.si", source, target);
    }
}

//! Records a run of compiled code for `sic explore`.
//!
//! Compiled code says more than assembly does: which variable a slot holds, and how much of a
//! register is in use.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Action, Describer, Machine, Moment, Pc, Program, Recorder, Site, Stop, Text, decode};
use crate::{Class, Function, Inst, Operand, Place, Reg, RegSet, Size, Slot, Var};
use sic_core::framework::view::{Cue, Recording, Snapshot, StackRow};
use sic_core::framework::{Ending, Host, Printer, Resource, SourceText, commas};
use sic_tac::Globals;
use sic_tac::runtime::Memory;

/// See [`Language::RECORDER`](sic_core::framework::Language::RECORDER).
pub fn record_run(globals: &Globals, functions: &[&Function], host: &mut Host) -> Recording {
    let mut lines = FxHashMap::default();
    let mut listing = Printer::list(|out| {
        for function in functions {
            let labels = out.function(function.name, |out| function.list(out));
            for (block, label) in function.blocks.iter().zip(labels) {
                lines.extend(block.insts.iter().map(std::ptr::from_ref).zip(label + 1..));
            }
        }
    });
    listing.chunks.retain(|chunk| chunk.function.is_some());
    for (chunk, function) in listing.chunks.iter_mut().zip(functions) {
        for inst in function.insts() {
            // The stack is labelled with variables, so the code must say which it means.
            inst.kind.places(|place| {
                if let Place::Slot(Slot { var: Some(var), .. }) = place {
                    chunk.lines[lines[&std::ptr::from_ref(inst)]].text += &format!("  ; {var}");
                }
            });
        }
    }
    let mut snapshots = Vec::new();
    let ending = decode(globals, functions, host.limits.memory)
        .and_then(|(program, memory)| run(&program, memory, functions, host, lines, &mut snapshots))
        .unwrap_or_else(|it| it);
    Recording { listing, snapshots, ending }
}

/// Records a run of a program that was [read](crate::assembly::read) from `source`.
pub fn record_text(
    source: &SourceText,
    program: &Program,
    memory: Memory,
    host: &mut Host,
) -> Recording {
    let (listing, mut snapshots) = (Printer::list(|out| out.source(source)), Vec::new());
    let ending = run(program, memory, &[], host, FxHashMap::default(), &mut snapshots);
    Recording { listing, snapshots, ending: ending.unwrap_or_else(|it| it) }
}

/// It fails if the run cannot start.
fn run(
    program: &Program,
    memory: Memory,
    functions: &[&Function],
    host: &mut Host,
    lines: FxHashMap<*const Inst, usize>,
    snapshots: &mut Vec<Snapshot>,
) -> Result<Ending, Ending> {
    let describer = Describer { program, sources: host.sources() };
    let length = host.limits.steps;
    host.limits.steps = length.saturating_add(host.window.most_unrecorded);
    let machine =
        Machine::new(program, memory, host).map_err(|stop| stop.into_ending(program, 0))?;
    let mut recorder = Recorder::new(machine);
    let (names, shown) = Default::default();
    let followed = if program.has_floats() { RegSet::ALL } else { Class::General.registers() };
    let mut step_recorder =
        StepRecorder { describer, functions, lines, names, followed, packed: RegSet::EMPTY, shown };
    let stop = step_recorder
        .skip_to_cue(&mut recorder)
        .or_else(|| step_recorder.record(&mut recorder, length, snapshots))
        .unwrap_or_else(|| recorder.machine.run());
    let result = recorder.machine.register(program.convention.result(Class::General));
    Ok(stop.into_ending(program, result as u8))
}

struct StepRecorder<'a> {
    describer: Describer<'a>,
    /// In the order of the program's procedures, and of the listing's chunks.
    functions: &'a [&'a Function],
    /// The line of each instruction in its function's text.
    lines: FxHashMap<*const Inst, usize>,
    /// The variable at each address of the stack.
    names: BTreeMap<u64, Var>,
    followed: RegSet,
    /// Those that were last given a vector, and not a float.
    packed: RegSet,
    /// What each register was last shown to hold.
    shown: FxHashMap<Reg, String>,
}

impl StepRecorder<'_> {
    /// Runs up to the place where the recording starts. Returns why, if the run stops sooner.
    fn skip_to_cue(&mut self, recorder: &mut Recorder) -> Option<Stop> {
        let program = self.describer.program;
        let cue = recorder.machine.host.window.cue;
        let function = |site: &Site| program.procedures[site.procedure as usize].name;
        let cued: Vec<bool> = match cue {
            Cue::Code(test) => {
                program.sites.iter().map(|it| test(function(it), it.span.start)).collect()
            }
            _ => Vec::new(),
        };
        loop {
            let Machine { host, next, .. } = &mut recorder.machine;
            host.window.skipped = host.steps;
            let has_arrived = match cue {
                Cue::Start => true,
                Cue::Step(step) => host.steps >= step,
                Cue::Code(_) => cued[*next as usize],
            };
            if has_arrived {
                return None;
            } else if host.steps >= host.window.most_unrecorded {
                return Some(Stop::Ended(Ending::Exhausted(Resource::Steps)));
            }
            match recorder.skip() {
                (moment, None) => self.follow(&recorder.machine, &moment),
                (_, stop) => return stop,
            }
        }
    }

    /// Keeps the state as it is, and `length` steps. Returns why, if the run stops in them.
    fn record(
        &mut self,
        recorder: &mut Recorder,
        length: u64,
        snapshots: &mut Vec<Snapshot>,
    ) -> Option<Stop> {
        snapshots.push(self.start(recorder));
        (0..length).find_map(|_| {
            let (moment, stop) = recorder.step();
            snapshots.push(self.step(recorder, &moment));
            stop
        })
    }

    fn start(&mut self, recorder: &Recorder) -> Snapshot {
        let mut snapshot = self.state(recorder);
        let flags = match recorder.machine.host.steps {
            0 => Describer::UNDEFINED.to_owned(),
            _ => Describer::flags(recorder.flags()),
        };
        snapshot.registers.push(("flags", flags));
        snapshot
    }

    /// Keeps up with what the stack's slots and the vector registers hold.
    fn follow(&mut self, machine: &Machine, moment: &Moment) {
        self.name_slots(machine, moment);
        let op = &self.describer.program.ops[moment.pc as usize];
        if let Some(reg) = op.destination().filter(|reg| reg.class() == Class::Vector) {
            match op.action {
                Action::Packed(_) | Action::MoveVector { .. } => self.packed |= reg,
                _ => self.packed = self.packed - reg,
            }
        }
    }

    fn step(&mut self, recorder: &Recorder, moment: &Moment) -> Snapshot {
        let program = self.describer.program;
        self.follow(&recorder.machine, moment);
        let mut snapshot = self.state(recorder);
        snapshot.at = self.locate(recorder.machine.position());
        snapshot.registers.extend(moment.flags.map(|flags| ("flags", Describer::flags(flags))));
        snapshot.remark = match program.ops[moment.pc as usize].action {
            Action::Runtime => format!("{} runs", program.sites[moment.pc as usize].text),
            _ => commas(moment.stores.iter().map(Describer::store)),
        };
        snapshot
    }

    fn state(&mut self, recorder: &Recorder) -> Snapshot {
        let machine = &recorder.machine;
        let mut registers = Vec::new();
        for reg in self.followed.iter() {
            let value = match self.packed.contains(reg).then(|| machine.lanes(reg)).flatten() {
                Some(lanes) => format!("{lanes:?}"),
                None => Describer::number(machine.register_as_shown(reg), reg.class()),
            };
            let is_news = match self.shown.get(&reg) {
                Some(shown) => *shown != value,
                // Few vector registers are ever used.
                None => reg.class() == Class::General || value != Describer::UNDEFINED,
            };
            if is_news {
                self.shown.insert(reg, value.clone());
                registers.push((reg.name(Size::Qword), value));
            }
        }
        let (frames, older) = recorder.frames();
        let pointers = [Reg::Rsp, Reg::Rbp].map(|reg| machine.register(reg));
        let mut stack = self.describer.stack(&frames, pointers, |address, row| {
            if let Some(var) = self.names.get(&address) {
                row.label = var.to_string();
            }
        });
        if older > 0 {
            stack.insert(
                0,
                StackRow { label: format!("older frames: {older}"), ..StackRow::default() },
            );
        }
        let printed = machine.host.bytes_written();
        Snapshot { at: None, remark: String::new(), registers, stack, printed }
    }

    /// Notes the variables that a step has stored, and forgets those that it overwrote or released.
    fn name_slots(&mut self, machine: &Machine, moment: &Moment) {
        while let Some(released) =
            self.names.first_entry().filter(|it| *it.key() < machine.register(Reg::Rsp))
        {
            released.remove();
        }
        if moment.written.is_empty() {
            return;
        }
        for bytes in &moment.written {
            let overwritten: Vec<u64> = self.names.range(bytes.clone()).map(|it| *it.0).collect();
            for address in overwritten {
                self.names.remove(&address);
            }
        }
        let site = self.describer.program.sites[moment.pc as usize];
        let Text::Inst(inst) = site.text else { return };
        let frame = &self.functions[site.procedure as usize].frame;
        inst.kind.operands(|operand, role, _| {
            if let Operand::Slot(slot) = *operand
                && let Some(var) = slot.var.filter(|_| role.writes())
            {
                let (base, offset) = frame.locate(slot);
                self.names.insert(machine.register(base).wrapping_add_signed(offset.into()), var);
            }
        });
    }

    /// A prologue that the machine supplies counts as the function's first line.
    fn locate(&self, pc: Pc) -> Option<(usize, usize)> {
        let site = self.describer.program.sites[pc as usize];
        if self.functions.is_empty() {
            // The listing of assembly that was written by hand is its file, as one chunk.
            return Some((0, self.describer.sources.locate(site.span.start)?.line - 1));
        }
        let line = match site.text {
            Text::Inst(inst) => *self.lines.get(&std::ptr::from_ref(inst))?,
            Text::Written(_) => 0,
        };
        Some((site.procedure as usize, line)).filter(|at| at.0 < self.functions.len())
    }
}

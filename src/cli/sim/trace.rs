//! Draws a recorded run as text: a line for each step, and the stack whenever that changes.

use crate::screen::Screen;
use sic_core::framework::view::StackRow;
use sic_core::framework::{Ending, Resource, Sources, commas};
use sic_x86::machine::{Action, Describer, Moment, Program, Recorder, Stop};
use sic_x86::{Class, Reg};

const HEADER: &str = "step  line  instruction                   changes\n";
const MARGIN: &str = "            ";

/// Runs to the end, and prints each step as it goes.
pub fn run(recorder: &mut Recorder, program: &Program, sources: &Sources, screen: &Screen) -> Stop {
    let describer = Describer { program, sources };
    let mut text = HEADER.to_owned();
    let mut drawn = (Vec::new(), 0);
    let mut number = 0;
    loop {
        if screen.lines(&text).is_err() {
            return Stop::Ended(Ending::Exhausted(Resource::Output));
        }
        number += 1;
        let (moment, stop) = recorder.step();
        text = step(&describer, number, &moment);
        match stop {
            None => {}
            Some(stop @ Stop::Ended(Ending::Exhausted(Resource::Steps))) => return stop,
            Some(stop) => {
                return screen
                    .lines(&text)
                    .map_or(Stop::Ended(Ending::Exhausted(Resource::Output)), |()| stop);
            }
        }
        let [rsp, rbp] = [Reg::Rsp, Reg::Rbp].map(|reg| recorder.machine.register(reg));
        if (&moment.frames, rsp) != (&drawn.0, drawn.1) {
            text += &stack(&describer, &moment, [rsp, rbp]);
            drawn = (moment.frames, rsp);
        }
    }
}

fn step(describer: &Describer, number: u64, moment: &Moment) -> String {
    let text = describer.program.sites[moment.pc as usize].text;
    let instruction = match describer.program.ops[moment.pc as usize].action {
        Action::Runtime => format!("({text} runs)"),
        Action::End => "(no instruction)".to_owned(),
        _ => text.to_string(),
    };
    // A call leaves many registers undefined, and a list of them all would hide what it does.
    let destination = describer.program.ops[moment.pc as usize].destination();
    let registers =
        moment.changes.iter().filter(|&&(reg, value)| value.is_some() || destination == Some(reg));
    let registers = registers
        .map(|&(reg, value)| format!("{reg} = {}", Describer::number(value, Class::General)));
    let flags = moment.flags.map(|flags| format!("flags = {}", Describer::flags(flags)));
    let changes = commas(registers.chain(moment.stores.iter().map(Describer::store)).chain(flags));
    let row =
        format!("{number:>4}  {:>4}  {instruction:<28}  {changes}", describer.line(moment.pc));
    format!("{}\n", row.trim_end())
}

fn stack(describer: &Describer, moment: &Moment, pointers: [u64; 2]) -> String {
    let mut rows = Vec::new();
    if moment.older_frames > 0 {
        rows.push(format!(": older frames: {}", moment.older_frames));
    }
    for row in describer.stack(&moment.frames, pointers, |_, _| {}) {
        let StackRow { frame, address, value, label, pointers } = row;
        let arrow = if pointers.is_empty() { "" } else { "<- " };
        rows.extend(frame.map(|function| format!("+- {function}")));
        rows.push(format!("| {address}  {value:>11}  {label:<28}{arrow}{pointers}"));
    }
    rows.iter().map(|row| format!("{MARGIN}{}\n", row.trim_end())).collect()
}

//! What lies where in a function's frame, from the slots that its code names.

use std::collections::BTreeMap;

use crate::{Area, Frame, FrameObject, Function, Operand, Reg, Slot};
use sic_core::framework::view::{FrameRegion, Picture, Purpose};

/// What the code uses a part of an area for.
#[derive(Default)]
struct Use {
    /// An object of unknown size is taken to reach up to what comes next.
    bytes: Option<u32>,
    names: Vec<String>,
}

pub(super) fn frame(function: &Function) -> Picture {
    let frame = &function.frame;
    let incoming = function.incoming().stack_bytes;
    let mut regions = area(function, Area::Incoming, incoming);

    // Heights count up from where rsp points after the prologue.
    let mut height = frame.depth();
    let mut add = |height: u32, bytes: u32, label: String, purpose| {
        regions.push(FrameRegion { address: address(frame, height), bytes, label, purpose });
    };
    add(height, 8, "return address".to_owned(), Purpose::ReturnAddress);
    for reg in frame.pushed() {
        height -= 8;
        add(height, 8, format!("saved {reg}"), Purpose::Saved);
    }
    for (reg, place) in frame.stored().collect::<Vec<_>>().into_iter().rev() {
        let top = std::mem::replace(&mut height, place.offset as u32);
        if top > height + 16 {
            add(height + 16, top - height - 16, "padding".to_owned(), Purpose::Padding);
        }
        add(height, 16, format!("saved {reg}"), Purpose::Saved);
    }
    regions.extend(area(function, Area::Local, frame.locals));
    if frame.padding > 0 {
        let (bytes, label) = (frame.padding, "padding".to_owned());
        let address = address(frame, frame.outgoing);
        regions.push(FrameRegion { address, bytes, label, purpose: Purpose::Padding });
    }
    regions.extend(area(function, Area::Outgoing, frame.outgoing));
    Picture::Frame { regions }
}

fn address(frame: &Frame, height: u32) -> String {
    let (base, locals) = frame.locate(Slot { area: Area::Local, offset: 0, var: None });
    spelt((base, locals + height as i32 - (frame.outgoing + frame.padding) as i32))
}

fn spelt((base, offset): (Reg, i32)) -> String {
    if offset == 0 { base.to_string() } else { format!("{base}{offset:+}") }
}

/// The regions of an area of `size` bytes, from high addresses to low.
fn area(function: &Function, area: Area, size: u32) -> Vec<FrameRegion> {
    let mut regions = Vec::new();
    let mut add = |offset: u32, bytes: u32, label: String, purpose| {
        if bytes > 0 {
            let address = spelt(function.frame.locate(Slot { area, offset, var: None }));
            regions.push(FrameRegion { address, bytes, label, purpose });
        }
    };
    let (unnamed, purpose) = match area {
        Area::Local | Area::Dynamic => ("arrays and structs", Purpose::Local),
        Area::Incoming => ("argument", Purpose::Argument),
        Area::Outgoing => ("for a callee", Purpose::Argument),
    };
    let uses = uses(function, area);
    let has_objects = area != Area::Local && uses.values().any(|used| used.bytes.is_none());
    let mut top = size;
    for (&offset, Use { bytes, names }) in uses.range(..size).rev() {
        let end = bytes.map_or(top, |bytes| top.min(offset.saturating_add(bytes)));
        add(end, top - end, "unused".to_owned(), Purpose::Padding);
        let label = if names.is_empty() { unnamed.to_owned() } else { names.join(", ") };
        add(offset, end - offset, label, purpose);
        top = offset;
    }
    let shadow = if area == Area::Local { 0 } else { top.min(function.convention().shadow_space) };
    if has_objects {
        add(shadow, top - shadow, unnamed.to_owned(), purpose)
    } else {
        add(shadow, top - shadow, "unused".to_owned(), Purpose::Padding)
    }
    add(0, shadow, "shadow space".to_owned(), Purpose::Argument);
    regions
}

fn uses(function: &Function, area: Area) -> BTreeMap<u32, Use> {
    let mut uses: BTreeMap<u32, Use> = BTreeMap::new();
    for inst in function.insts() {
        inst.kind.operands(|operand, _, size| match operand {
            Operand::Slot(slot) if slot.area == area => {
                let used = uses.entry(slot.offset).or_default();
                used.bytes = used.bytes.max(Some(size.bytes()));
                let name = slot.var.map(|var| var.to_string());
                let new = name.filter(|name| !used.names.contains(name));
                used.names.extend(new);
            }
            Operand::Mem(address) if address.area == Some(area) => {
                uses.entry(address.offset.max(0) as u32).or_default();
            }
            _ => {}
        });
    }
    if area == Area::Local { with_whole_objects(uses, &function.frame) } else { uses }
}

/// Code reaches an array or a struct at many offsets. This makes one use of them all: of the object
/// that the frame lists there, or else of all that lies between two variables' slots.
fn with_whole_objects(uses: BTreeMap<u32, Use>, frame: &Frame) -> BTreeMap<u32, Use> {
    let (parts, mut whole): (BTreeMap<_, _>, BTreeMap<_, _>) =
        uses.into_iter().partition(|(_, used)| used.names.is_empty());
    let mut objects = frame.objects.clone();
    objects.sort_by_key(|object| object.offset);
    for FrameObject { name, offset, bytes } in objects {
        // Objects whose lifetimes are disjoint may share bytes, and are then drawn as one.
        let below = whole.range(..=offset).next_back();
        let shared =
            below.filter(|&(start, used)| used.bytes.is_some_and(|it| offset - start < it));
        let start = shared.map_or(offset, |(&start, _)| start);
        let used = whole.entry(start).or_default();
        used.bytes = used.bytes.max(bytes.map(|bytes| bytes.saturating_add(offset - start)));
        used.names.push(name.to_string());
    }
    for offset in parts.into_keys() {
        let start = match whole.range(..=offset).next_back() {
            Some((&below, used)) => used.bytes.map(|bytes| below.saturating_add(bytes)),
            None => Some(0),
        };
        if let Some(start) = start.filter(|&start| start <= offset) {
            whole.entry(start).or_default();
        }
    }
    whole
}

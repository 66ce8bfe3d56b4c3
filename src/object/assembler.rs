//! Makes an object of NASM with sic's own assembler.

use crate::{
    Definition, MachineCode, Relocation, RelocationKind, Scope, Section, SectionKind, Target,
};
use sic_core::framework::Symbol;
use sic_tac::Visibility;
use sic_x86::Size;
use sic_x86::assembly::object::{self, Base, Fixup, FixupKind, Label, OwnSection, Refusal};

impl MachineCode {
    /// What nasm would make of a text, for Linux.
    pub fn assemble(text: &str) -> Result<MachineCode, Refusal> {
        let bases = object::assemble(text)?;
        let mut count = 0;
        let target = |base: &Base| match base {
            Base::Extern(name, binding) if binding.is_weak => {
                Some(Target::Optional(name.as_str().into()))
            }
            Base::Extern(name, _) => Some(Target::Symbol(name.as_str().into())),
            Base::Section(section) => kind(section).map(|_| {
                count += 1;
                Target::Section(count - 1)
            }),
        };
        let targets: Vec<Option<Target>> = bases.iter().map(target).collect();
        let (mut sections, visibilities) =
            (Vec::new(), bases.iter().flat_map(visibilities).collect());
        for base in bases {
            let Base::Section(own) = base else { continue };
            let Some(kind) = kind(&own) else { continue };
            let relocations = own.fixups.iter().map(|fixup| relocation(fixup, &targets));
            sections.push(Section {
                kind,
                name: (own.name != kind.name()).then(|| own.name.as_str().into()),
                align: own.align,
                zeros: own.size - own.bytes.len() as u64,
                bytes: own.bytes,
                symbols: own.labels.iter().map(definition).collect(),
                relocations: relocations.collect::<Result<_, _>>()?,
            });
        }
        Ok(MachineCode { sections, commons: Vec::new(), visibilities })
    }
}

/// The kind of a section, unless nothing will read it.
fn kind(section: &OwnSection) -> Option<SectionKind> {
    Some(match (&*section.name, section) {
        (_, OwnSection { is_zeroed: true, .. }) => SectionKind::Zeroed,
        (name, OwnSection { is_loaded: false, .. }) => SectionKind::for_debuggers(name)?,
        (".eh_frame", _) => SectionKind::Unwind,
        (".data.rel.ro", _) => SectionKind::Relocated,
        (_, OwnSection { is_code: true, .. }) => SectionKind::Code,
        (_, OwnSection { is_writable: true, .. }) => SectionKind::Writable,
        // ld puts these with the code and the data whatever their attributes say.
        (name, _) if name.starts_with(".text.") => SectionKind::Code,
        (name, _) if name.starts_with(".data.") => SectionKind::Writable,
        _ => SectionKind::Constant,
    })
}

/// The symbols of a base whose visibility is not the default.
fn visibilities(base: &Base) -> Vec<(Symbol, Visibility)> {
    let all = match base {
        Base::Extern(name, binding) => vec![(name, binding)],
        Base::Section(own) => own.labels.iter().map(|it| (&it.name, &it.binding)).collect(),
    };
    let stated = all.into_iter().filter(|(_, binding)| binding.visibility != Visibility::Default);
    stated.map(|(name, binding)| (name.as_str().into(), binding.visibility)).collect()
}

fn definition(label: &Label) -> Definition {
    let scope = match (label.is_global, label.binding.is_weak) {
        (false, _) => Scope::Local,
        (true, false) => Scope::Global,
        (true, true) => Scope::Weak,
    };
    let Label { offset, size, .. } = *label;
    Definition { name: label.name.as_str().into(), scope, offset, size }
}

fn relocation(fixup: &Fixup, targets: &[Option<Target>]) -> Result<Relocation, Refusal> {
    let kind = match fixup.kind {
        FixupKind::Absolute(Size::Qword) => RelocationKind::Absolute,
        FixupKind::Absolute(_) => RelocationKind::Absolute32,
        FixupKind::Relative => RelocationKind::Relative,
        FixupKind::Call => RelocationKind::Call,
        FixupKind::Indirect => RelocationKind::Indirect,
    };
    let target = targets[fixup.base].ok_or_else(|| Refusal {
        line: None,
        message: "a label is used that lies in a section which is not loaded".into(),
        help: Some("open `.text` or `.rodata` before it".into()),
        is_certain: true,
    })?;
    Ok(Relocation { offset: fixup.offset, kind, target, addend: fixup.addend })
}

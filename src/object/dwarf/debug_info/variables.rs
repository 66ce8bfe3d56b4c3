//! The entries of parameters, of variables, and of the scopes that hold them.
//!
//! A variable's location is an expression that a debugger evaluates to get its address. A local lies
//! at a fixed distance from the canonical frame address (CFA), which the unwind tables give for every
//! frame. A debugger shows a variable with no location as optimised out. See DWARF 4, sections 2.6,
//! 3.4 and 4.1.

use std::ops::Range;

use gimli::DwTag;
use gimli::write::AttributeValue::{self, Exprloc, FlagPresent};
use gimli::write::{self, Address, Expression, RangeList, UnitEntryId};
use rustc_hash::FxHashMap;

use super::{Code, CompilationUnit, scopes};
use sic_core::framework::Symbol;
use sic_tac::Var;
use sic_tac::debug::{Access, Location, Subprogram, Variable};

/// The distance of each stack object from the CFA.
type Offsets = FxHashMap<Var, i64>;

impl CompilationUnit<'_> {
    pub(super) fn add_global(&mut self, global: &Variable) {
        let root = self.unit.root();
        let entry = self.add_variable(root, gimli::DW_TAG_variable, global, &Offsets::default());
        if let Location::Static { symbol } = global.location
            && let Some((_, true)) = self.data.get(&symbol)
        {
            self.set(entry, gimli::DW_AT_external, FlagPresent);
        }
    }

    pub(super) fn add_signature_and_variables(
        &mut self,
        entry: UnitEntryId,
        code: Code,
        description: &Subprogram,
    ) {
        let Code { function, .. } = code;
        self.set(entry, gimli::DW_AT_prototyped, FlagPresent);
        // The optimiser may have dropped a result that nothing used.
        if function.result.is_some() {
            self.set_type(entry, description.result);
        }
        let mut offsets = Offsets::default();
        if description.is_kept {
            let (frame, mut base) = (&function.frame, Expression::new());
            let from_cfa = |offset: u32| i64::from(offset) - i64::from(frame.above_locals());
            offsets.extend(frame.objects.iter().map(|it| (it.name, from_cfa(it.offset))));
            base.op(gimli::DW_OP_call_frame_cfa);
            self.set(entry, gimli::DW_AT_frame_base, Exprloc(base));
        } else if !function.exported {
            // It may also have dropped parameters, so a debugger must not call the function.
            let no_call = AttributeValue::CallingConvention(gimli::DW_CC_nocall);
            self.set(entry, gimli::DW_AT_calling_convention, no_call);
        }
        for &(array, Variable { location, .. }) in &description.lengths {
            self.address(location, &offsets).into_iter().for_each(|it| self.set_length(array, it));
        }
        for param in &description.params {
            self.add_variable(entry, gimli::DW_TAG_formal_parameter, param, &offsets);
        }
        if description.variadic {
            self.add(entry, gimli::DW_TAG_unspecified_parameters, None);
        }
        if description.is_kept {
            self.add_scopes(entry, code, description, &offsets);
        } else {
            self.add_without_scopes(entry, description);
        }
    }

    fn add_scopes(
        &mut self,
        function: UnitEntryId,
        code: Code,
        Subprogram { scopes, .. }: &Subprogram,
        offsets: &Offsets,
    ) {
        let mut entries: Vec<UnitEntryId> = Vec::with_capacity(scopes.len());
        for (position, pieces) in scopes::pieces(scopes, code).into_iter().enumerate() {
            let outer = scopes::parent(scopes, position).map_or(function, |it| entries[it]);
            // A scope with no code is left out, and so are those inside it, which have none either.
            let entry = match position {
                0 => Some(function),
                _ => (!pieces.is_empty()).then(|| self.add_block(outer, code.start, pieces)),
            };
            entries.push(entry.unwrap_or(outer));
            let Some(entry) = entry else { continue };
            for variable in &scopes[position].variables {
                self.add_variable(entry, gimli::DW_TAG_variable, variable, offsets);
            }
        }
    }

    fn add_block(
        &mut self,
        outer: UnitEntryId,
        start: Address,
        pieces: Vec<Range<u64>>,
    ) -> UnitEntryId {
        let entry = self.add(outer, gimli::DW_TAG_lexical_block, None);
        let pair = |it: Range<u64>| write::Range::OffsetPair { begin: it.start, end: it.end };
        let base = write::Range::BaseAddress { address: start };
        let ranges = std::iter::once(base).chain(pieces.into_iter().map(pair));
        let ranges = self.unit.ranges.add(RangeList(ranges.collect()));
        self.set(entry, gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
        entry
    }

    /// The optimiser mixes the code of scopes, so each name is listed once for the whole function.
    /// If it were not listed, a debugger would show a global of that name instead.
    fn add_without_scopes(&mut self, function: UnitEntryId, description: &Subprogram) {
        let mut counts: FxHashMap<Symbol, usize> = FxHashMap::default();
        description.variables().for_each(|it| *counts.entry(it.name).or_default() += 1);
        description.params.iter().for_each(|param| _ = counts.remove(&param.name));
        for mut variable in description.variables().copied() {
            let Some(count) = counts.remove(&variable.name) else { continue };
            if count > 1 {
                variable.location = Location::Nowhere {};
            }
            self.add_variable(function, gimli::DW_TAG_variable, &variable, &Offsets::default());
        }
    }

    fn add_variable(
        &mut self,
        parent: UnitEntryId,
        tag: DwTag,
        variable: &Variable,
        offsets: &Offsets,
    ) -> UnitEntryId {
        let entry = self.add(parent, tag, Some(variable.name.as_str()));
        self.set_declared_at(entry, variable.pos);
        if let Some(address) = self.address(variable.location, offsets) {
            self.set_stored_type(entry, variable.ty);
            self.set(entry, gimli::DW_AT_location, Exprloc(address));
            return entry;
        }
        self.set_type(entry, variable.ty);
        if let Location::Outside {} = variable.location {
            // A debugger looks such a variable up among the linker's symbols.
            self.set(entry, gimli::DW_AT_external, FlagPresent);
            self.set(entry, gimli::DW_AT_declaration, FlagPresent);
        }
        entry
    }

    fn address(&self, location: Location, offsets: &Offsets) -> Option<Expression> {
        let mut address = Expression::new();
        match location {
            Location::Nowhere {} | Location::Outside {} => return None,
            Location::Static { symbol } => address.op_addr(self.data.get(&symbol)?.0),
            Location::Local { name, access } => {
                address.op_fbreg(*offsets.get(&name)?);
                match access {
                    Access::Direct {} => {}
                    Access::Indirect {} => address.op_deref(),
                    Access::Aligned { align } => {
                        address.op_plus_uconst(align.saturating_sub(1).into());
                        address.op_consts(-i64::from(align));
                        address.op(gimli::DW_OP_and);
                    }
                }
            }
        }
        Some(address)
    }
}

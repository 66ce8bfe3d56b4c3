//! Sizes, alignments and the offsets of members, as gcc has them.
//!
//! `sizeof` may decide a type, so `check-types` needs these long before `lay-out-aggregates` does.

mod microsoft;

use rustc_hash::FxHashMap;

use super::flat::{Bits, Spot};
use super::typed::{Expr, ExprKind, Member, Record};
use super::{BinaryOp, Integer, Kind, MAX_ALIGN, MAX_TYPE_DEPTH, Tag, Type};
use sic_core::framework::{Span, Symbol};

/// The largest record, in bytes. Sizes in bits then stay far from overflow.
const MAX_RECORD_BYTES: u64 = 1 << 56;

/// The largest array, in bytes, so that the distance between its ends is a `long`.
const MAX_BYTES: u64 = i64::MAX as u64;

/// The layouts of a program's records.
#[derive(Default)]
pub struct Layouts(FxHashMap<Tag, Layout>);

/// Where the members of one struct or union are.
pub struct Layout {
    pub bytes: u64,
    pub align: u32,
    pub fields: Vec<Field>,
    /// For each name, the field that has it, or the anonymous record that holds it.
    pub names: FxHashMap<Symbol, usize>,
    /// Whether any part of it is `const`, so that it cannot be assigned.
    pub has_constant: bool,
    pub has_volatile: bool,
    pub has_long_double: bool,
    /// Whether it ends with an array of no stated length.
    pub is_flexible: bool,
    depth: u32,
}

/// A member, and where it lies.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: Option<Symbol>,
    /// Its type, which for a bit-field of up to 32 bits is promoted, whatever it is declared as.
    pub ty: Type,
    pub spot: Spot,
    pub align: u32,
}

impl Field {
    /// Its type in expressions.
    pub fn operand_type(&self) -> Type {
        match self.spot.bits {
            Some(Bits { width: width @ 33..64, signed, .. }) => {
                Type::integer(Integer::BitField { width, signed }).qualified(self.ty.qualifiers())
            }
            _ => self.ty,
        }
    }

    /// Whether it is a bit-field with no name, which initialisers pass over.
    pub fn is_padding(&self) -> bool {
        self.name.is_none() && self.spot.bits.is_some()
    }
}

impl Bits {
    /// How many bytes it touches.
    pub fn bytes(self) -> u32 {
        (u32::from(self.shift) + u32::from(self.width)).div_ceil(8)
    }
}

impl Layouts {
    /// The layouts of a verified program.
    pub fn new(records: &[Record]) -> Layouts {
        let mut layouts = Layouts::default();
        records.iter().for_each(|record| layouts.add(record).expect("records are verified"));
        layouts
    }

    /// The layout of a record that is defined.
    pub fn get(&self, ty: Type) -> Option<&Layout> {
        self.0.get(&ty.as_record()?)
    }

    /// The size in bytes of a complete type.
    pub fn size(&self, ty: Type) -> Option<u64> {
        match ty.kind() {
            Kind::Integer(which) => Some(which.bytes().into()),
            Kind::Floating(which) => Some(which.bytes().into()),
            Kind::Pointer(_) => Some(8),
            Kind::Array(element, length) => {
                self.size(element)?.checked_mul(length?).filter(|&bytes| bytes <= MAX_BYTES)
            }
            Kind::Record(_) => self.get(ty).map(|layout| layout.bytes),
            Kind::Void | Kind::Function(_) | Kind::Unsupported(_) => None,
        }
    }

    /// A `long` that gives the size in bytes, if that is variable.
    pub fn variable_size(&self, ty: Type, span: Span) -> Option<Expr> {
        let (count, each) = (ty.element_count(span)?, self.size(ty.fixed_element())?);
        Some(count.combined(BinaryOp::Mul, Expr::int(each as i64, Type::LONG, span)))
    }

    /// How many bytes `p + 1` is from `p`, if that points to `target`. gcc takes 1 for `void` and
    /// for a function.
    pub fn stride(&self, target: Type) -> Option<u64> {
        if matches!(target.kind(), Kind::Void | Kind::Function(_)) {
            Some(1)
        } else {
            self.size(target)
        }
    }

    /// The alignment of a type, or 1 if it has none.
    pub fn align(&self, ty: Type) -> u32 {
        if let Some(asked) = ty.alignment() {
            return asked;
        }
        let ty = ty.innermost_element();
        // One instruction can reach an atomic object only if it is aligned to its size.
        if ty.qualifiers().atomic
            && let Some(bytes @ (2 | 4 | 8 | 16)) = self.size(ty)
        {
            return self.align(ty.unqualified()).max(bytes as u32);
        }
        self.get(ty).map_or_else(|| self.size(ty).unwrap_or(1) as u32, |layout| layout.align)
    }

    /// A record's member, by its position.
    pub fn field(&self, record: Type, index: u32) -> Option<&Field> {
        self.get(record)?.fields.get(index as usize).filter(|field| !field.is_padding())
    }

    /// The type and the offset of an array's element or a record's member.
    pub fn part(&self, ty: Type, index: u64) -> Option<(Type, Spot)> {
        if let Kind::Array(element, length) = ty.kind() {
            let offset = self.size(element)?.checked_mul(index).filter(|&at| at < MAX_BYTES)?;
            let spot = Spot { offset, bits: None, in_union: false };
            return length.is_none_or(|length| index < length).then_some((element, spot));
        }
        let field = self.field(ty, index.try_into().ok()?)?;
        Some((field.ty, field.spot.clone()))
    }

    /// Whether `expr` names a member that is a bit-field, and so has no address.
    pub fn is_bit_field(&self, expr: &Expr) -> bool {
        let ExprKind::Field { base, index } = &expr.kind else { return false };
        self.part(base.ty, (*index).into()).is_some_and(|(_, spot)| spot.bits.is_some())
    }

    /// Lays out one more record, or says why it cannot be.
    pub fn add(&mut self, record: &Record) -> Result<(), String> {
        let ty = record.ty;
        let tag = ty.as_record().ok_or_else(|| format!("`{ty}` is not a struct or a union"))?;
        let aligns = record.members.iter().map(|member| member.align);
        let mut aligns = aligns.chain([record.align, record.pack]).flatten();
        if aligns.any(|align| !align.is_power_of_two() || align > MAX_ALIGN) {
            return Err(format!("an alignment must be a power of two, up to {MAX_ALIGN}"));
        }
        let mut layout = Layout {
            bytes: 0,
            align: record.align.unwrap_or(1),
            fields: Vec::with_capacity(record.members.len()),
            names: FxHashMap::default(),
            has_constant: false,
            has_volatile: false,
            has_long_double: false,
            is_flexible: false,
            depth: 0,
        };
        let (mut end_in_bits, mut unit) = (0, None);
        for member in &record.members {
            if layout.is_flexible && !tag.is_union {
                return Err("only the last member may be an array with no length".to_owned());
            }
            let free = if tag.is_union { 0 } else { end_in_bits };
            end_in_bits =
                end_in_bits.max(self.place(member, free, &mut unit, record, &mut layout)?);
            self.describe(member, &mut layout)?;
            if end_in_bits > 8 * MAX_RECORD_BYTES {
                return Err(format!("`{ty}` is too large"));
            }
        }
        layout.bytes = end_in_bits.div_ceil(8).next_multiple_of(layout.align.into());
        if layout.depth > MAX_TYPE_DEPTH {
            return Err(format!("aggregates are nested more than {MAX_TYPE_DEPTH} deep"));
        }
        self.0.insert(tag, layout).map_or(Ok(()), |_| Err(format!("`{ty}` is defined twice")))
    }

    /// Puts `member` at or after the bit `free`, and returns the bit after it. Only Microsoft's
    /// rules have a `unit`, and a bit-field may go into that.
    fn place(
        &self,
        member: &Member,
        free: u64,
        unit: &mut Option<microsoft::Unit>,
        record: &Record,
        layout: &mut Layout,
    ) -> Result<u64, String> {
        let &Member { name, ty, width, packed, .. } = member;
        let is_flexible = matches!(ty.kind(), Kind::Array(_, None));
        layout.is_flexible |= is_flexible;
        let sized = ty.element().filter(|_| is_flexible).map_or(ty, |of| of.array(Some(0)));
        let bytes = self.size(sized).filter(|&bytes| bytes <= MAX_RECORD_BYTES);
        let bits =
            8 * bytes.ok_or_else(|| format!("`{ty}` is incomplete, or too large for a member"))?;
        let is_loose = packed && (width.is_none() || record.pack.is_none() || record.microsoft);
        let natural = if is_loose { 1 } else { self.align(ty) };
        let capped = |align: u32| align.min(record.pack.unwrap_or(MAX_ALIGN));
        let align = capped(natural.max(member.align.unwrap_or(1)));
        let aligned = |align: u32| free.next_multiple_of(8 * u64::from(align));
        let open = unit.take();
        let counts = match width {
            None => true,
            Some(_) if !record.microsoft => name.is_some(),
            Some(0) => open.is_some(),
            Some(_) => !packed,
        };
        if counts {
            // A width of 0 that ends a run brings its type's alignment, even if it is packed.
            let align = if width == Some(0) { align.max(capped(self.align(ty))) } else { align };
            layout.align = layout.align.max(align);
        }

        let in_union = record.ty.as_record().is_some_and(|tag| tag.is_union);
        let Some(width) = width else {
            let start = microsoft::realigned(open, free, align)
                .next_multiple_of(8 * u64::from(capped(natural)));
            let spot = Spot { offset: start / 8, bits: None, in_union };
            layout.fields.push(Field { name, ty, spot, align });
            return Ok(start + bits);
        };
        let which = ty.as_integer().filter(|which| u32::from(width) <= which.width());
        let which = which.filter(|_| width > 0 || name.is_none());
        let which = which.ok_or_else(|| format!("a bit-field of `{ty}` cannot be {width} wide"))?;
        let (start, end) = if record.microsoft {
            let asked = microsoft::realigned(open, free, capped(member.align.unwrap_or(1)));
            let (start, end, next) =
                microsoft::place(open, [free, asked], capped(natural), bits, width.into());
            // In a union each member starts afresh, and takes only the bytes that it touches.
            *unit = next.filter(|_| !in_union);
            (start, if in_union { start + u64::from(width) } else { end })
        } else {
            let mut start = member.align.map_or(free, |align| aligned(capped(align)));
            let straddles = start % bits + u64::from(width) > bits;
            if width == 0 || (straddles && !packed && record.pack.is_none()) {
                start = start.next_multiple_of(bits);
            }
            (start, start + u64::from(width))
        };
        let signed = which.is_signed();
        let promoted = match width {
            _ if which == Integer::Bool || width > 32 => ty,
            32 if !signed => Type::integer(Integer::UInt).qualified(ty.qualifiers()),
            _ => Type::INT.qualified(ty.qualifiers()),
        };
        let bits = Some(Bits { shift: (start % 8) as u8, width, signed });
        let spot = Spot { offset: start / 8, bits, in_union };
        layout.fields.push(Field { name, ty: promoted, spot, align });
        Ok(end)
    }

    /// Notes what the member that was just placed brings to its record.
    fn describe(&self, member: &Member, layout: &mut Layout) -> Result<(), String> {
        let element = member.ty.innermost_element();
        let inner = self.get(element);
        layout.has_constant |= element.qualifiers().constant;
        layout.has_constant |= inner.is_some_and(|inner| inner.has_constant);
        layout.has_volatile |= self.has_volatile(element);
        layout.has_long_double |= self.has_long_double(element);
        let arrays = std::iter::successors(member.ty.element(), |ty| ty.element()).count() as u32;
        layout.depth = layout.depth.max(1 + arrays + inner.map_or(0, |inner| inner.depth));

        let anonymous = self.get(member.ty).filter(|_| member.name.is_none());
        let names = anonymous.into_iter().flat_map(|inner| inner.names.keys()).chain(&member.name);
        let index = layout.fields.len() - 1;
        let repeated = names.filter(|&&name| layout.names.insert(name, index).is_some());
        let repeated = repeated.map(|name| name.as_str()).min();
        repeated.map_or(Ok(()), |name| Err(format!("two members are named `{name}`")))
    }

    /// Whether any part of an object of this type is `volatile`.
    pub fn has_volatile(&self, ty: Type) -> bool {
        let ty = ty.innermost_element();
        ty.qualifiers().volatile || self.get(ty).is_some_and(|layout| layout.has_volatile)
    }

    /// Whether an object of this type holds a `long double`.
    pub fn has_long_double(&self, ty: Type) -> bool {
        let ty = ty.innermost_element();
        ty.bare() == Type::LONG_DOUBLE || self.get(ty).is_some_and(|layout| layout.has_long_double)
    }
}

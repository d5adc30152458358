//! Sizes, alignments and field offsets under the module's data layout.

use std::num::NonZeroU8;
use std::sync::OnceLock;

use foldhash::HashSet;

use crate::{DataLayout, Module, StructBody, TargetType, Type, TypeKind};

/// An alignment: a power of two of at most 2^32 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(NonZeroU8);

impl Align {
    pub const ONE: Self = Self(NonZeroU8::MIN);
    /// 2^29 bytes.
    pub const MAX_BEFORE_LLVM_14: Self = Self(NonZeroU8::MIN.saturating_add(29));
    const MAX_LOG2: u32 = 32;

    pub fn from_log2(log2: u64) -> Option<Self> {
        (log2 <= Self::MAX_LOG2.into()).then(|| Self(NonZeroU8::MIN.saturating_add(log2 as u8)))
    }

    pub fn from_bytes(bytes: u64) -> Option<Self> {
        Self::from_log2(bytes.trailing_zeros().into()).filter(|_| bytes.is_power_of_two())
    }

    /// The least alignment that is no smaller than a size.
    pub fn covering(bytes: u64) -> Self {
        let log2 = bytes.min(1 << Self::MAX_LOG2).next_power_of_two().trailing_zeros();
        Self(NonZeroU8::MIN.saturating_add(log2 as u8))
    }

    #[inline]
    pub fn log2(self) -> u32 {
        u32::from(self.0.get()) - 1
    }

    #[inline]
    pub fn bytes(self) -> u64 {
        1 << self.log2()
    }

    /// The alignment of an address this far from an aligned one.
    pub fn at_offset(self, offset: u64) -> Self {
        Self::from_log2(offset.trailing_zeros().into()).map_or(self, |align| align.min(self))
    }
}

/// How a type lies in memory. Sizes wrap around at 2^64, as in LLVM.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The bytes from one array element to the next.
    pub size: u64,
    /// The bits of a value, without padding at the end of a scalar or vector.
    pub bits: u64,
    pub align: Align,
    /// Whether sizes and offsets are multiplied by `vscale`.
    pub scalable: bool,
    /// The byte offset of each field of a struct.
    pub offsets: Box<[u64]>,
}

impl Layout {
    fn scalar(bits: u64, align: Align) -> Self {
        Self { size: round_up(bits.div_ceil(8), align), bits, align, scalable: false, offsets: Box::default() }
    }

    /// The bytes that a store writes.
    pub fn store_size(&self) -> u64 {
        self.bits.div_ceil(8)
    }

    /// The last field of a struct that starts at or before an offset.
    #[inline]
    pub fn field_at(&self, offset: u64) -> Option<usize> {
        self.offsets.partition_point(|&start| start <= offset).checked_sub(1)
    }
}

fn round_up(offset: u64, align: Align) -> u64 {
    offset.wrapping_add(align.bytes() - 1) & !(align.bytes() - 1)
}

/// The layouts found so far, by type.
#[derive(Clone, Default)]
pub(crate) struct LayoutCache(boxcar::Vec<OnceLock<Layout>>);

impl LayoutCache {
    #[inline]
    fn get(&self, ty: Type) -> Option<&Layout> {
        self.0.get(ty.index())?.get()
    }

    fn set(&self, ty: Type, layout: Layout) {
        loop {
            match self.0.get(ty.index()) {
                Some(slot) => {
                    slot.get_or_init(|| layout);
                    return;
                }
                None if self.0.count() <= ty.index() => _ = self.0.push(OnceLock::new()),
                None => std::thread::yield_now(),
            }
        }
    }
}

impl Module {
    /// The layout of a type, unless it has no size.
    #[inline]
    pub fn layout(&self, ty: Type) -> Option<&Layout> {
        self.layouts.get(ty).or_else(|| self.lay_out_with_members(ty))
    }

    /// The bytes from one array element to the next, if that is a fixed number.
    #[inline]
    pub fn size_of(&self, ty: Type) -> Option<u64> {
        self.layout(ty).filter(|layout| !layout.scalable).map(|layout| layout.size)
    }

    /// The integer type for offsets from a pointer, or from each pointer of a vector.
    pub fn index_type(&self, pointer: Type) -> Type {
        let space = self.types.address_space(pointer).unwrap_or(0);
        self.types.with_scalar(pointer, self.types.int(self.data_layout().pointer(space).index_bits))
    }

    /// Named structs nest without limit and may even contain themselves, so this keeps its own stack.
    #[cold]
    fn lay_out_with_members(&self, root: Type) -> Option<&Layout> {
        let mut stack = vec![(root, false)];
        let mut entered = HashSet::default();
        while let Some((ty, members_done)) = stack.pop() {
            if members_done {
                self.layouts.set(ty, self.lay_out(ty)?);
            } else if self.layouts.get(ty).is_none() {
                entered.insert(ty).then_some(())?;
                stack.push((ty, true));
                match self.types[ty] {
                    TypeKind::Array { element, .. } => stack.push((element, false)),
                    _ => stack
                        .extend(self.types.struct_body(ty).iter().flat_map(|body| &body.fields).map(|&ty| (ty, false))),
                }
            }
        }
        self.layouts.get(root)
    }

    /// How a number, a pointer or a vector would lie under a data layout. `None` for any other type.
    pub fn scalar_layout(&self, rules: &DataLayout, ty: Type) -> Option<Layout> {
        let exact_or_natural = |table: &[(u32, Align)], bits: u64| {
            let listed = table.iter().find(|&&(width, _)| u64::from(width) == bits);
            Layout::scalar(bits, listed.map_or(Align::covering(bits.div_ceil(8)), |&(_, align)| align))
        };
        Some(match &self.types[ty] {
            &(TypeKind::Int(bits) | TypeKind::Byte(bits)) => {
                let (_, align) = rules.ints.iter().find(|&&(width, _)| width >= bits).or(rules.ints.last())?;
                Layout::scalar(bits.into(), *align)
            }
            TypeKind::Float(kind) => exact_or_natural(&rules.floats, kind.bits().into()),
            TypeKind::Pointer { space, .. } => {
                let pointer = rules.pointer(*space);
                Layout::scalar(pointer.bits.into(), pointer.align)
            }
            TypeKind::X86Mmx => exact_or_natural(&rules.vectors, 64),
            TypeKind::X86Amx => Layout::scalar(8192, Align::covering(64)),
            &TypeKind::Vector { element, lanes, scalable } if !self.types.is_aggregate(element) => {
                let bits = self.layout(element)?.bits.wrapping_mul(lanes.into());
                Layout { scalable, ..exact_or_natural(&rules.vectors, bits) }
            }
            _ => return None,
        })
    }

    fn lay_out(&self, ty: Type) -> Option<Layout> {
        Some(match &self.types[ty] {
            &TypeKind::Array { element, length } => {
                let element = self.layouts.get(element)?;
                let size = element.size.wrapping_mul(length);
                Layout { size, bits: size.wrapping_mul(8), offsets: Box::default(), ..*element }
            }
            TypeKind::Target(target) => self.layout(self.target_layout_type(target)?)?.clone(),
            TypeKind::Struct(_) | TypeKind::Named(_) => self.lay_out_struct(self.types.struct_body(ty)?)?,
            _ => self.scalar_layout(self.data_layout(), ty)?,
        })
    }

    /// The layout that a struct with this body would have.
    pub fn lay_out_struct(&self, body: &StructBody) -> Option<Layout> {
        let (mut end, mut align, mut scalable) = (0, Align::ONE, false);
        let mut offsets = Vec::with_capacity(body.fields.len());
        for &field in &body.fields {
            let field = self.layout(field)?;
            let field_align = if body.packed { Align::ONE } else { field.align };
            let offset = round_up(end, field_align);
            offsets.push(offset);
            (end, align, scalable) =
                (offset.wrapping_add(field.size), align.max(field_align), scalable | field.scalable);
        }
        let size = round_up(end, align);
        let align = if body.packed { align } else { align.max(self.data_layout().aggregate_align) };
        Some(Layout {
            size: round_up(size, align),
            bits: size.wrapping_mul(8),
            align,
            scalable,
            offsets: offsets.into(),
        })
    }

    /// The type whose layout a target type has.
    fn target_layout_type(&self, target: &TargetType) -> Option<Type> {
        let types = &self.types;
        let scalable = |element, lanes| types.intern(TypeKind::Vector { element, lanes, scalable: true });
        Some(match target.name.as_slice() {
            b"aarch64.svcount" => scalable(Type::I1, 16),
            b"riscv.vector.tuple" => {
                let (lanes, _) = types.lanes(*target.types.first()?)?;
                scalable(Type::I8, lanes.max(8).checked_mul(*target.integers.first()?)?)
            }
            b"amdgcn.named.barrier" => types.vector(Type::I32, 4),
            b"llvm.test.vectorelement" => Type::I32,
            b"spirv.Padding" => types.array(Type::I8, (*target.integers.first()?).into()),
            name if name.starts_with(b"spirv.") || name.starts_with(b"dx.") => Type::PTR,
            _ => return None,
        })
    }
}

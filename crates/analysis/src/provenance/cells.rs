//! Private memory: the stack slots and internal globals whose every load and store is in sight.

use std::ops::Index;

use pointee_ir::{Global, Module, Type, Value, ValueKind};

use super::program::Site;

pointee_ir::id! {
    /// A field of a private object, or the whole object where its accesses overlap or have unknown offsets.
    pub(super) struct Cell;
}

/// A load or store of an object that may be private.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub object: Value,
    pub offset: Option<u32>,
    pub is_load: bool,
    pub site: Site,
    pub ty: Type,
}

#[derive(Clone, Copy)]
pub(super) struct CellData {
    /// The variable that it is part of, unless it is on the stack.
    pub global: Option<Global>,
    /// Whether every access covers all of it with one type, so that a load gives just what was last stored.
    pub exact: bool,
    /// Whether it may be read as a pointer after something else was stored.
    pub punned: bool,
    /// Where its stores start, where its loads start, and where they end.
    bounds: [u32; 3],
}

impl CellData {
    /// Whether it acts as an SSA value would.
    pub fn is_local_variable(&self) -> bool {
        self.exact && self.global.is_none()
    }
}

#[derive(Default)]
pub(super) struct Cells {
    cells: Vec<CellData>,
    sites: Vec<Site>,
}

impl Index<Cell> for Cells {
    type Output = CellData;

    #[inline]
    fn index(&self, cell: Cell) -> &CellData {
        &self.cells[cell.index()]
    }
}

impl Cells {
    /// Divides private objects into cells, given all their accesses.
    pub fn new(module: &Module, mut touches: Vec<Touch>) -> Self {
        let rank = |object: Value| match object.kind() {
            ValueKind::Inst(alloca) => alloca.index(),
            _ => object.as_global().map_or(0, Global::index),
        };
        touches.sort_by_key(|touch| (rank(touch.object), touch.offset));
        let mut cells = Self { cells: Vec::new(), sites: Vec::with_capacity(touches.len()) };
        for object in touches.chunk_by(|a, b| a.object == b.object) {
            if has_separate_fields(module, object) {
                object.chunk_by(|a, b| a.offset == b.offset).for_each(|field| cells.add(module, field, true));
            } else {
                cells.add(module, object, false);
            }
        }
        cells
    }

    fn add(&mut self, module: &Module, touches: &[Touch], is_field: bool) {
        let (types, first) = (&module.types, touches[0]);
        let alike = |ty| ty == first.ty || types.is_pointer(ty) && types.is_pointer(first.ty);
        let uniform = touches.iter().all(|touch| alike(touch.ty));
        let holds_pointers = |ty| types.address_space(ty).is_some() || types.is_aggregate(ty);
        let punned = !uniform && touches.iter().any(|touch| touch.is_load && holds_pointers(touch.ty));
        let mut bounds = [self.sites.len() as u32; 3];
        for (end, loads) in bounds[1..].iter_mut().zip([false, true]) {
            self.sites.extend(touches.iter().filter(|touch| touch.is_load == loads).map(|touch| touch.site));
            *end = self.sites.len() as u32;
        }
        self.cells.push(CellData { global: first.object.as_global(), exact: is_field && uniform, punned, bounds });
    }

    pub fn append(&mut self, other: Self) {
        let shift = self.sites.len() as u32;
        let shifted = |cell: CellData| CellData { bounds: cell.bounds.map(|bound| bound + shift), ..cell };
        self.cells.extend(other.cells.into_iter().map(shifted));
        self.sites.extend(other.sites);
    }

    pub fn count(&self) -> usize {
        self.cells.len()
    }

    pub fn stores(&self, cell: Cell) -> &[Site] {
        let [start, end, _] = self[cell].bounds;
        &self.sites[start as usize..end as usize]
    }

    pub fn loads(&self, cell: Cell) -> &[Site] {
        let [_, start, end] = self[cell].bounds;
        &self.sites[start as usize..end as usize]
    }

    /// Every load and store, with its cell.
    pub fn accesses(&self) -> impl Iterator<Item = (Cell, Site)> {
        let of = |cell| self.stores(cell).iter().chain(self.loads(cell)).map(move |&site| (cell, site));
        (0..self.count()).map(Cell::at).flat_map(of)
    }
}

/// Whether any two accesses to an object, sorted by offset, cover the same bytes or none in common.
fn has_separate_fields(module: &Module, touches: &[Touch]) -> bool {
    let bytes = |touch: &Touch| {
        let (start, layout) = (u64::from(touch.offset?), module.layout(touch.ty).filter(|layout| !layout.scalable)?);
        Some((start, start.checked_add(layout.store_size())?))
    };
    let separate = |a: &Touch, b: &Touch| {
        (a.offset, a.ty) == (b.offset, b.ty)
            || bytes(a).zip(bytes(b)).is_some_and(|(a, b)| a == b || a.0 < b.0 && a.1 <= b.0)
    };
    touches[0].offset.is_some() && touches.windows(2).all(|pair| separate(&pair[0], &pair[1]))
}

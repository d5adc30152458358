//! Heap blocks that live in one global pointer, and whether one static object can stand for all that a call makes.

mod holders;
mod once;
mod renewal;

use std::cell::OnceCell;

use pointee_ir::{Align, AttrKind, Global, Op, Type, Value};
use rayon::prelude::*;

use self::holders::Holders;
use self::renewal::{Calls, Renewal};
use super::callee::{Target, attributes};
use super::cells::Cell;
use super::exposure::Exposure;
use super::library::{Allocator, Routine};
use super::program::{Program, Site};
use super::scan::{Place, is_private};

/// What allocators give at least on the common targets, so a program may rely on it without saying so.
const MALLOC_ALIGN_BYTES: u64 = 16;
/// Each allocation follows every load of its home, so a bound on those that share one keeps the work linear.
const MAX_HOME_STORES: usize = 64;

/// A call of `malloc`, `calloc`, `aligned_alloc` or `operator new` whose function stores the block in a global.
#[derive(Clone, Debug)]
pub struct HomedAllocation {
    pub site: Site,
    /// The variable that the block is stored in.
    pub home: Global,
    /// The object that can replace the call, or why none can and where that shows.
    pub verdict: Result<StaticBlock, (Hindrance, Site)>,
}

/// What a static object must be like to replace an allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StaticBlock {
    pub size: u64,
    pub align: Align,
    /// Whether it must be zeroed where the call was, and not only when the program starts.
    pub needs_clearing: bool,
    /// In a typed module, what the program takes the block for.
    pub stated_type: Option<Type>,
    /// If the object stands for several blocks, which may each hold another type: all that may access it.
    pub reusers: Vec<Site>,
}

/// Why an allocation must stay on the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Hindrance {
    #[error("the allocator is marked as not the standard one")]
    NotBuiltin,
    #[error("its size or alignment is not a valid constant")]
    NotFixed,
    #[error("code outside this module can reach the global")]
    VisibleHome,
    #[error("each thread has its own copy of the global")]
    ThreadLocalHome,
    #[error("the global is used other than by plain loads and stores of a pointer")]
    UnrulyHome,
    #[error("the global is assigned in more than {MAX_HOME_STORES} places")]
    BusyHome,
    #[error("the block is also stored elsewhere")]
    SecondHome,
    #[error("the block may be freed")]
    Freed,
    #[error("the block escapes")]
    Escapes,
    #[error("the allocation may run again, and the addresses of its blocks can be told apart")]
    AddressSeen,
    #[error("an earlier block may still be in use when the allocation runs again")]
    TwoAlive,
}

type Verdict<T> = Result<T, (Hindrance, Site)>;

/// An allocation, with the first store of its block to a global.
#[derive(Clone, Copy)]
struct Candidate {
    site: Site,
    allocator: Allocator,
    store: Site,
    home: Global,
}

/// Every allocation that is stored in a global, in order.
pub fn homed_allocations(program: &Program<'_>) -> Vec<HomedAllocation> {
    let in_bodies = program.module.par_bodies().flat_map_iter(|(function, _)| candidates(program, function));
    let judge = Judge { program, calls: OnceCell::new(), exposure: OnceCell::new() };
    let judged = |candidate: Candidate| HomedAllocation {
        site: candidate.site,
        home: candidate.home,
        verdict: judge.verdict(candidate),
    };
    in_bodies.collect::<Vec<_>>().into_iter().map(judged).collect()
}

fn candidates(program: &Program<'_>, function: Global) -> Vec<Candidate> {
    let (module, body) = (program.module, program.body(function));
    let candidate = |inst| {
        let (store, &[value, address]) = (Site { function, inst }, body.operands(inst)) else { return None };
        let home = match program.cell(store) {
            Some(cell) => program.cells[cell].global?,
            None => Place::of_constant(module, address)?.object.as_global()?,
        };
        let site = Site { function, inst: program.original(function, value).as_inst()? };
        let Target::Library(Routine::Allocator(allocator)) = program.callees.of(program.callee(site)?) else {
            return None;
        };
        module.types.is_pointer(body[site.inst].ty).then_some(Candidate { site, allocator, store, home })
    };
    let stores = body.insts().filter(|&inst| matches!(body[inst].op, Op::Store(_)));
    let mut candidates: Vec<_> = stores.filter_map(candidate).collect();
    candidates.sort_by_key(|candidate| candidate.site);
    candidates.dedup_by_key(|candidate| candidate.site);
    candidates
}

/// The facts about the whole module that a verdict may need.
struct Judge<'p> {
    program: &'p Program<'p>,
    calls: OnceCell<Calls>,
    exposure: OnceCell<Exposure<'p>>,
}

impl<'p> Judge<'p> {
    fn verdict(&self, candidate: Candidate) -> Verdict<StaticBlock> {
        let (program, site) = (self.program, candidate.site);
        if program.target(site) == Some(Target::Unknown) {
            return Err((Hindrance::NotBuiltin, site));
        }
        let (size, align) = self.extent(candidate).ok_or((Hindrance::NotFixed, site))?;
        let home = self.home_cell(candidate).map_err(|hindrance| (hindrance, candidate.store))?;
        let holders = Holders::find(self, site, home)?;
        let calls = self.calls.get_or_init(|| Calls::new(program));
        let repeats = !once::is_reached_once(program, calls, site) && {
            let renewal = Renewal::new(program, calls, site, home);
            renewal.check_handover()?;
            let repeats = !once::is_guarded(&renewal);
            if repeats {
                holders.address_seen.map_or(Ok(()), |seen| Err((Hindrance::AddressSeen, seen)))?;
                renewal.check_lifetimes(&holders)?;
            }
            repeats
        };
        let needs_clearing = repeats && candidate.allocator.zeroes;
        let reusers = if repeats { holders.accesses } else { Vec::new() };
        Ok(StaticBlock { size, align, needs_clearing, stated_type: holders.stated_type, reusers })
    }

    fn exposure(&self) -> &Exposure<'p> {
        self.exposure.get_or_init(|| Exposure::new(self.program))
    }

    fn extent(&self, Candidate { site, allocator, .. }: Candidate) -> Option<(u64, Align)> {
        let (program, module) = (self.program, self.program.module);
        let call = program.body(site.function).call(site.inst)?;
        let number = |position: usize| {
            let argument: Value = *call.arguments.get(position)?;
            module.as_unsigned(program.original(site.function, argument))
        };
        let size = number(allocator.size)?.checked_mul(allocator.count.map_or(Some(1), number)?)?;
        let asked = allocator.align.map_or(Some(1), number).filter(|bytes| bytes.is_power_of_two())?;
        let lists = [call.site.attrs, attributes(module, program.callee(site)?)];
        let promised =
            lists.into_iter().filter_map(|list| module.attrs.int(module.attrs[list].result, AttrKind::Align));
        Some((size, Align::from_bytes(promised.fold(asked.max(MALLOC_ALIGN_BYTES), u64::max))?))
    }

    fn home_cell(&self, candidate: Candidate) -> Result<Cell, Hindrance> {
        let (program, home) = (self.program, &self.program.module[candidate.home]);
        match program.cell(candidate.store) {
            _ if !is_private(home) => Err(Hindrance::VisibleHome),
            _ if home.thread_local.is_some() => Err(Hindrance::ThreadLocalHome),
            Some(cell) if program.cells.stores(cell).len() > MAX_HOME_STORES => Err(Hindrance::BusyHome),
            Some(cell) if program.cells[cell].exact => Ok(cell),
            _ => Err(Hindrance::UnrulyHome),
        }
    }
}

//! Several modules as the program that they form.

use std::path::Path;

use pointee_analysis::pointee::Pointees;
use pointee_ir::{self as ir, Dialect};
use pointee_transform::link::{self, Purpose, Unit};
use pointee_transform::retype::{Retyping, Wishes};
use pointee_transform::{Outcome, Refusal, Whole, upgrade};
use rayon::prelude::*;

use crate::types::Hints;
use crate::{Error, Log, Module, Reader, Result, Target, catching_bugs, input_paths};

/// The units of a program, as a build system makes them.
///
/// ```
/// use pointee::{Module, Program};
///
/// let caller = Module::read("declare void @f(ptr)\ndefine void @g(ptr %p) {\n call void @f(ptr %p)\n ret void\n}")?;
/// let callee = Module::read("define void @f(ptr %p) {\n store i32 0, ptr %p\n ret void\n}")?;
/// let whole = Program::new([caller, callee]).link()?;
/// assert_eq!(&*whole.analyse().value("g:p")?.answer().unwrap().ty, "i32*");
/// # Ok::<(), pointee::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Program(Vec<Module>);

impl Program {
    /// The program of some modules, which may be of different versions of LLVM.
    pub fn new(units: impl IntoIterator<Item = Module>) -> Self {
        Self(units.into_iter().collect())
    }

    /// Reads every module of some [files, folders and lists](input_paths), in parallel.
    pub fn open(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let read: Vec<_> =
            input_paths(inputs)?.par_iter().map(|input| Reader::default().open_all(&input.path)).collect();
        Ok(Self::new(read.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten()))
    }

    /// The modules, in order.
    pub fn into_units(self) -> Vec<Module> {
        self.0
    }

    /// Links by LLVM's rules. A member of an archive comes in only if it defines a symbol that is needed.
    pub fn link(self) -> Result<Module> {
        let units: Vec<_> = self.0.iter().map(|unit| (&*unit.ir, unit.member.is_some())).collect();
        let is_needed = link::needed_members(&units);
        Self::new(self.0.into_iter().zip(is_needed).filter_map(|(unit, is_needed)| is_needed.then_some(unit)))
            .link_all()
    }

    /// As [`link`](Self::link), with every member of every archive.
    pub fn link_all(self) -> Result<Module> {
        let module = join(self.0, Purpose::Program)?;
        module.verify_own_work()?;
        Ok(module)
    }

    /// One module to analyse, with all that the units define.
    ///
    /// The units need not be fit to link: of two functions `main`, the second becomes private, as `main.1`.
    pub fn merge(mut self) -> Result<Module> {
        if self.0.len() == 1 { Ok(self.0.remove(0)) } else { join(self.0, Purpose::Analysis) }
    }

    /// As [`merge`](Self::merge), with one module for each target, and typed units apart from opaque ones.
    pub fn merge_by_target(self) -> Result<Vec<Module>> {
        let groups = grouped(self.0, |unit| &unit.ir);
        groups.into_iter().map(|units| Self(units).merge()).collect()
    }

    /// Retypes each unit with the types of the whole program, so that they agree on every struct and signature.
    ///
    /// The results are in the order of the units, and one that is refused stops no other.
    pub fn retype(mut self, target: Target, hints: &Hints) -> Result<Vec<Result<Module>>> {
        if self.0.len() == 1 {
            return Ok(vec![self.0.remove(0).retype_with(target, hints)]);
        }
        let begin = |unit: &mut ir::Module, outcome: &mut Outcome| {
            Ok(Retyping::begin(unit, target.version, target.profile, outcome)?)
        };
        self.rewrite(
            hints,
            begin,
            |_, _| {},
            |unit, retyping, part, outcome| {
                let wishes = part.map(|Part { index, whole, pointees }| Wishes::of_unit(unit, index, whole, pointees));
                retyping.end(unit, wishes, outcome)
            },
        )
    }

    /// [Annotates](Module::annotate) each unit with the types of the whole program.
    pub fn annotate(mut self, hints: &Hints) -> Result<Vec<Result<Module>>> {
        if self.0.len() == 1 {
            return Ok(vec![self.0.remove(0).annotate(hints)]);
        }
        let begin = |unit: &mut ir::Module, _: &mut Outcome| {
            if unit.dialect.is_typed() { Err(Error::AlreadyTyped) } else { Ok(()) }
        };
        let prepare = |whole: &mut ir::Module, pointees: &Pointees| {
            pointee_transform::annotate(whole, pointees, &mut Outcome::default())
        };
        self.rewrite(hints, begin, prepare, |unit, (), part, outcome| {
            let Part { index, whole, .. } = part.expect("the unit is opaque");
            pointee_transform::annotate_unit(unit, index, whole, outcome);
            Ok(())
        })
    }

    /// Begins a job on each unit, recovers the types of the opaque ones together, and ends the job on each.
    fn rewrite<State: Send>(
        self,
        hints: &Hints,
        begin: impl Fn(&mut ir::Module, &mut Outcome) -> Result<State> + Sync,
        prepare: impl Fn(&mut ir::Module, &Pointees),
        end: impl Fn(&mut ir::Module, State, Option<Part<'_>>, &mut Outcome) -> Result<(), Refusal> + Sync,
    ) -> Result<Vec<Result<Module>>> {
        let begin = |mut unit: Module| {
            let mut outcome = Outcome::default();
            let state = catching_bugs(|| begin(&mut unit.ir, &mut outcome))?;
            unit.log.record(outcome);
            Ok((unit, state))
        };
        let begun: Vec<Begun<State>> = self.0.into_par_iter().map(begin).collect();

        let units =
            begun.iter().enumerate().filter_map(|(position, begun)| Some((position, &*begun.as_ref().ok()?.0.ir)));
        let groups = grouped(units.filter(|(_, unit)| !unit.dialect.is_typed()), |&(_, unit)| unit);
        let (mut wholes, mut places) = (Vec::new(), vec![None; begun.len()]);
        for group in groups {
            for (index, &(position, _)) in group.iter().enumerate() {
                places[position] = Some((wholes.len(), index));
            }
            wholes.push(Whole::new(&group.into_iter().map(|(_, unit)| unit).collect::<Vec<_>>())?);
        }
        let recovered = hints.recover_in(&wholes.iter().map(|whole| &whole.module).collect::<Vec<_>>())?;
        for (whole, pointees) in wholes.iter_mut().zip(&recovered) {
            prepare(&mut whole.module, pointees);
        }

        let end = |(begun, place): (Begun<State>, Option<(usize, usize)>)| {
            let (unit, state) = begun?;
            let part = place.map(|(group, index)| Part { index, whole: &wholes[group], pointees: &recovered[group] });
            unit.transform(|ir, outcome| end(ir, state, part, outcome))
        };
        Ok(begun.into_par_iter().zip(places).map(end).collect())
    }
}

/// A unit with what the first half of a job has left for the second.
type Begun<State> = Result<(Module, State)>;

/// One unit's place in a program whose types are recovered.
struct Part<'a> {
    index: usize,
    whole: &'a Whole,
    pointees: &'a Pointees,
}

/// Sorts units into those that can be of one program.
fn grouped<T>(units: impl IntoIterator<Item = T>, ir: impl Fn(&T) -> &ir::Module) -> Vec<Vec<T>> {
    let mut groups = Vec::<Vec<T>>::new();
    for unit in units {
        let own = ir(&unit);
        let fits = |other: &ir::Module| {
            link::is_same_target(own, other)
                && own.triple.text().is_empty() == other.triple.text().is_empty()
                && own.dialect.pointers == other.dialect.pointers
        };
        match groups.iter_mut().find(|group| fits(ir(&group[0]))) {
            Some(group) => group.push(unit),
            None => groups.push(vec![unit]),
        }
    }
    groups
}

/// Upgrades all units to the newest dialect among them, and links them.
fn join(units: Vec<Module>, purpose: Purpose) -> Result<Module> {
    let newest = units.iter().map(|unit| unit.ir.dialect).max_by_key(|own| (!own.is_typed(), own.version));
    let dialect: Dialect = newest.ok_or(Error::Argument("there is no module to link".into()))?;
    let upgrade = |unit: Module| {
        if unit.ir.dialect == dialect {
            return Ok(unit);
        }
        let name = unit.name();
        let upgraded = unit.transform(|ir, outcome| upgrade::upgrade(ir, dialect, outcome));
        upgraded.map_err(|error| match error {
            Error::Refused(_) => {
                Error::Clash(format!("{name} must become {} like another input, but {error}", dialect.version))
            }
            error => error,
        })
    };
    let upgraded: Vec<_> = units.into_par_iter().map(upgrade).collect();
    let (mut units, mut log) = (Vec::new(), Log::default());
    for unit in upgraded {
        let unit = unit?;
        let name = unit.name();
        log.warnings.extend(unit.log.warnings.iter().map(|warning| format!("{name}: {warning}")));
        log.notes.extend(unit.log.notes.iter().map(|note| format!("{name}: {note}")));
        for (change, count) in unit.log.changes {
            *log.changes.entry(change).or_default() += count;
        }
        units.push(Unit { name, module: *unit.ir });
    }
    let linked = catching_bugs(|| Ok(link::link(units, purpose)?))?;
    log.warnings.extend(linked.warnings);
    Ok(Module::new(linked.module, log))
}

//! Gives an opaque module typed pointers.
//!
//! The analysis says which types it wishes for. They decide only where casts go: wherever LLVM or a consumer gives
//! a pointee a meaning, the input dictates it.

mod address;
mod body;
mod constant;
mod globals;
mod intrinsic;
mod member;
mod placement;
mod twins;
mod wishes;

use pointee_analysis::pointee::{self, Hint, Pointees};
use pointee_ir::{Dialect, Global, Module, Pointers, Substitution, Type, Version, Vocabulary};

use self::constant::ConstantTyper;
use self::intrinsic::Declarations;
use self::twins::Twins;
pub use self::wishes::Wishes;
use crate::lower::Lowering;
use crate::profile::{self, Profile};
use crate::{Action, Outcome, Refusal, upgrade};

/// The whole job: any module becomes a typed one for a version from 7 to 14, and for a consumer if one is named.
///
/// A typed module keeps its types. In an opaque one, hints fix those of some slots.
pub fn retype(
    module: &mut Module,
    target: Version,
    profile: Option<&Profile>,
    hints: &[Hint],
    outcome: &mut Outcome,
) -> Result<(), Refusal> {
    let retyping = Retyping::begin(module, target, profile, outcome)?;
    let wishes = (!module.dialect.is_typed()).then(|| {
        let opaque_types = module.types.id_bound();
        Wishes::new(module, recover(module, hints, outcome), opaque_types)
    });
    retyping.end(module, wishes, outcome)
}

/// The job in two halves, between which the types are recovered.
pub struct Retyping<'a> {
    target: Version,
    profile: &'a Profile,
    lowering: Lowering,
}

impl<'a> Retyping<'a> {
    /// Replaces or refuses the instructions and types that the target lacks.
    pub fn begin(
        module: &mut Module,
        target: Version,
        profile: Option<&'a Profile>,
        outcome: &mut Outcome,
    ) -> Result<Self, Refusal> {
        let profile = profile.unwrap_or(&profile::LLVM);
        profile.check_triple(module)?;
        // Typed bitcode may hold what even its own version upgrades on reading.
        let own = module.dialect;
        if own.version < target || own.is_typed() {
            upgrade::upgrade(module, Dialect { version: target.max(own.version), ..own }, outcome)?;
        }
        // Those passes go on after an obstacle, so that one refusal lists the lowering's too.
        profile::run(profile.before_lowering, module, outcome);
        let lowering = Lowering::new(module, target, &profile.quirks);
        lowering.expand(module, outcome)?;
        profile::run(profile.before_typing, module, outcome);
        outcome.check()?;
        Ok(Self { target, profile, lowering })
    }

    /// An opaque module needs wishes, and a typed one takes none.
    pub fn end(self, module: &mut Module, wishes: Option<Wishes>, outcome: &mut Outcome) -> Result<(), Refusal> {
        assert_eq!(wishes.is_none(), module.dialect.is_typed());
        if let Some(wishes) = wishes {
            add_pointees(module, self.target, self.profile, wishes, outcome);
        }
        self.lowering.finish(module, outcome);
        profile::run(self.profile.last, module, outcome);
        outcome.check()
    }
}

/// What is settled for the whole module before bodies are typed.
struct Plan {
    wishes: Wishes,
    twins: Twins,
    /// The content that each global had, by id.
    opaque_contents: Vec<Type>,
    /// What stands for each global: itself, unless it became the same intrinsic as an earlier one.
    survivors: Vec<Global>,
}

/// The lowering may have changed the slot of a hint, and the others still count.
fn recover(module: &Module, hints: &[Hint], outcome: &mut Outcome) -> Pointees {
    let mut hints = hints.to_vec();
    loop {
        match pointee::recover_with(module, &hints) {
            Ok(pointees) => return pointees,
            Err(error) => {
                outcome.notes.push(format!("a hint no longer applies after lowering: {error}"));
                hints.remove(error.index);
            }
        }
    }
}

fn add_pointees(module: &mut Module, target: Version, profile: &Profile, mut wishes: Wishes, outcome: &mut Outcome) {
    outcome.count(Action::Added.phrase("the types of pointers"), 1);
    let ids = (0..module.global_bound()).map(Global::at);
    let mut plan = Plan {
        twins: Twins::new(module, std::mem::take(&mut wishes.twins), profile),
        opaque_contents: ids.clone().map(|global| module[global].content).collect(),
        survivors: ids.collect(),
        wishes,
    };
    let mut declarations = Declarations::new(target);
    globals::retype_contents(module, &mut plan, &mut declarations, profile);
    module.structs = std::mem::take(&mut plan.wishes.structs);
    module.dialect.pointers = Pointers::Typed;
    globals::retype_operands(module, &plan);
    let variants = module.edit_bodies_with(
        || ConstantTyper::new(&plan),
        |constants, module, function, body| body::retype(module, &plan, constants, function, body),
    );
    variants.into_iter().flatten().for_each(|variant| declarations.redirect(module, variant));
    drop_newer_floats(module, target);
}

/// Debug info and mangled names can bring back, behind a pointer, a float that the lowering has made an integer.
fn drop_newer_floats(module: &mut Module, target: Version) {
    struct Bits(Version);

    impl Substitution for Bits {
        fn replace_type(&self, module: &Module, ty: Type) -> Option<Type> {
            let kind = module.types.float_kind(ty).filter(|kind| !kind.versions().contains(self.0))?;
            Some(module.types.int(kind.bits()))
        }
    }

    if (0..module.types.id_bound()).any(|index| Bits(target).replace_type(module, Type::at(index)).is_some()) {
        module.substitute(&Bits(target));
    }
}

//! Images, samplers, events and their kin: target types become pointers to opaque structs with OpenCL's names.

use foldhash::HashMap;
use pointee_ir::{Module, Substitution, TargetType, Type, TypeKind};

use crate::{Action, Outcome};

const PRIVATE: u32 = 0;
const GLOBAL: u32 = 1;
const CONSTANT: u32 = 2;

struct Handles(HashMap<Type, Type>);

impl Substitution for Handles {
    fn replace_type(&self, _: &Module, ty: Type) -> Option<Type> {
        self.0.get(&ty).copied()
    }
}

/// A target type that has no such name stays, and is refused later.
pub(super) fn replace(module: &mut Module, outcome: &mut Outcome) {
    let named = |ty| match &module.types[ty] {
        TypeKind::Target(target) => opencl_name(target).map(|(name, space)| (format!("opencl.{name}_t"), space, ty)),
        _ => None,
    };
    let mut targets: Vec<_> = (0..module.types.id_bound()).map(Type::at).filter_map(named).collect();
    if targets.is_empty() {
        return;
    }
    targets.sort_by(|a, b| a.0.cmp(&b.0));
    outcome.count(Action::Lowered.phrase("a target type to a pointer"), targets.len());
    let mut handles = Handles(HashMap::default());
    for (name, space, target) in targets {
        let known =
            module.structs.iter().copied().find(|&ty| module.types.named(ty).is_some_and(|named| named.name == name));
        let opaque = known.unwrap_or_else(|| module.types.declare_struct(name));
        module.structs.extend(known.is_none().then_some(opaque));
        handles.0.insert(target, module.types.typed_pointer(opaque, space));
    }
    module.substitute(&handles);
}

/// The middle of the struct's name, and the address space of the pointer.
pub(super) fn opencl_name(target: &TargetType) -> Option<(String, u32)> {
    let access = |number: u32| ["ro", "wo", "rw"].get(number as usize);
    Some(match (target.name.strip_prefix(b"spirv.")?, &target.integers[..]) {
        (b"Image", &[dimensions, depth @ ..=1, arrayed @ ..=1, multisampled @ ..=1, 0, 0, qualifier]) => {
            let shape = match dimensions {
                0 => "1d",
                1 => "2d",
                2 => "3d",
                5 => "1d_buffer",
                _ => return None,
            };
            let traits = [(arrayed, "_array"), (multisampled, "_msaa"), (depth, "_depth")];
            let traits: String = traits.iter().filter(|&&(has, _)| has == 1).map(|&(_, word)| word).collect();
            (format!("image{shape}{traits}_{}", access(qualifier)?), GLOBAL)
        }
        (b"Pipe", &[qualifier]) => (format!("pipe_{}", access(qualifier)?), GLOBAL),
        (b"Sampler", []) => ("sampler".into(), CONSTANT),
        (b"Event", []) => ("event".into(), PRIVATE),
        (b"DeviceEvent", []) => ("clk_event".into(), PRIVATE),
        (b"Queue", []) => ("queue".into(), PRIVATE),
        (b"ReserveId", []) => ("reserve_id".into(), PRIVATE),
        _ => return None,
    })
}

/// The target type that a builtin's mangled name spells so.
pub(super) fn from_mangled(module: &Module, name: &[u8]) -> Option<Type> {
    let name = match name {
        b"ocl_event" => "spirv.Event",
        b"ocl_clkevent" => "spirv.DeviceEvent",
        _ => return None,
    };
    let target = TargetType { name: name.into(), types: Box::default(), integers: Box::default() };
    Some(module.types.intern(TypeKind::Target(Box::new(target))))
}

//! Typing variables, functions, aliases and ifuncs, apart from bodies.

use pointee_ir::{Global, GlobalKind, Module, Type, TypeKind, Version};
use smallvec::SmallVec;

use super::Plan;
use super::constant::{ConstantTyper, pointer_like};
use super::intrinsic::{self, Declarations};
use crate::profile::Profile;

/// Gives every global its typed content, and every intrinsic the name that goes with that.
pub(super) fn retype_contents(
    module: &mut Module,
    plan: &mut Plan,
    declarations: &mut Declarations,
    profile: &Profile,
) {
    let typed = |&global| (global, content(module, plan, global, declarations.target, profile));
    let contents: Vec<_> = module.order.iter().map(typed).collect();
    for (global, content) in contents {
        if module[global].is_reserved() && module[global].function().is_some() {
            plan.survivors[global.index()] = declarations.find(module, global, content, |_, global| global);
        } else {
            module[global].ty = pointer_like(module, module[global].ty, content);
            module[global].content = content;
        }
    }
    module.order.retain(|&global| plan.survivors[global.index()] == global);
}

/// What LLVM or the consumer demands, and otherwise what the analysis wishes.
fn content(module: &Module, plan: &Plan, global: Global, target: Version, profile: &Profile) -> Type {
    let (data, twins) = (&module[global], &plan.twins);
    let twin = twins.of(data.content);
    let wish = || twins.grant(module, plan.wishes.content(global), data.content);
    let content = match &data.kind {
        GlobalKind::Function(_) if data.is_reserved() => intrinsic::signature(module, twins, data, target),
        GlobalKind::Function(function) if !function.defined => (profile.signature)(module, data, wish()),
        _ if data.name() == "llvm.global_ctors" || data.name() == "llvm.global_dtors" => {
            constructor_table(module, twin).unwrap_or(twin)
        }
        _ if data.is_reserved() => twin,
        _ => wish(),
    };
    data.function().map_or(content, |function| twins.conform(module, content, function.attrs))
}

/// `[N x { i32, void ()*, i8* }]`
fn constructor_table(module: &Module, table: Type) -> Option<Type> {
    let types = &module.types;
    let TypeKind::Array { element, length } = types[table] else { return None };
    let mut fields = types.struct_body(element)?.fields.clone();
    for (field, pointee) in fields.iter_mut().skip(1).zip([types.function(Type::VOID, []), Type::I8]) {
        *field = pointer_like(module, *field, pointee);
    }
    Some(types.array(types.tuple(fields), length))
}

/// Types the constants and attributes that globals and metadata hold.
pub(super) fn retype_operands(module: &mut Module, plan: &Plan) {
    let mut constants = ConstantTyper::new(plan);
    for global in module.order.clone() {
        let data = &module[global];
        let demanded = match data.kind {
            GlobalKind::Variable(_) => Some(data.content),
            GlobalKind::Alias { .. } => Some(data.ty),
            GlobalKind::IFunc { resolver } => {
                let resolver = module.constant_type(constants.natural(module, resolver));
                Some(pointer_like(module, resolver, module.types.function(data.ty, [])))
            }
            GlobalKind::Function(_) => None,
        };
        let typed: SmallVec<_, 3> = (data.operands())
            .map(|operand| match demanded {
                Some(ty) => constants.convert(module, operand, ty),
                None => constants.natural(module, operand),
            })
            .collect();
        let data = &mut module[global];
        data.operands_mut().zip(typed).for_each(|(operand, typed)| *operand = typed);
        if let Some(function) = data.function_mut() {
            function.attrs = plan.twins.attrs(function.attrs);
        }
    }
    let mut metadata = std::mem::take(&mut module.metadata);
    metadata.values_mut().for_each(|value| *value = constants.natural(module, *value));
    module.metadata = metadata;
}

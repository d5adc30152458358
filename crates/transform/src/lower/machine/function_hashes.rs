//! The type's hash that `-fsanitize=function` puts before each function, for indirect calls to compare.

use pointee_ir::{AttachmentKind, ConstKind, Module, StructBody, TypeKind};

use crate::lower::Lowering;
use crate::lower::defect::Defect;
use crate::{Action, Obstacle, Outcome};

/// Prefix data lies in the same place.
pub(super) fn restate(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) {
    if !lowering.regresses(Defect::NoFunctionHashes) {
        return;
    }
    for global in module.order.clone() {
        let attachments = &mut module[global].attachments;
        let Some(place) = attachments.iter().position(|it| it.kind == AttachmentKind::FUNC_SANITIZE) else { continue };
        let node = attachments.remove(place).node;
        let elements = module.metadata.node(node).map_or(&[][..], |node| node.words());
        let words: Box<[_]> = elements.iter().filter_map(|word| module.metadata.value(word.reference()?)).collect();
        let fields = words.iter().map(|&word| module.constant_type(word)).collect();
        let ty = module.types.intern(TypeKind::Struct(StructBody { fields, packed: true }));
        let prefix = module.constants.intern(ty, ConstKind::Aggregate(words));
        let has_padding = module.attrs.string(module.function_attrs(global), "patchable-function-prefix").is_some();
        let Some(function) = module[global].function_mut().filter(|function| function.defined) else { continue };
        if function.prefix.replace(prefix).is_some() || has_padding {
            let fault = format!("{} has no room for `!func_sanitize` beside another prefix", lowering.target);
            outcome.refuse(Obstacle::at(module, global, None, fault));
        }
        outcome.count(Action::Restated.keyword("!func_sanitize"), 1);
    }
}

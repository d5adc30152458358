//! What is attached to a global.

use pointee_ir::{AttachmentKind as Kind, Feature, Global, GlobalKind, Node, Type, typing};

use crate::checker::Checker;
use crate::fault::Check;
use crate::rule::Rule;

impl<'a> Checker<'a> {
    pub fn global_attachments(&self, global: Global) -> Check {
        let (module, data) = (self.module, &self.module[global]);
        for attachment in &data.attachments {
            let node = need!(module.metadata.node(attachment.node), "only a node can be attached");
            let is_repeated = || data.attachments.iter().filter(|other| other.kind == attachment.kind).count() > 1;
            match (attachment.kind, &data.kind) {
                (Kind::ASSOCIATED, _) if self.rules.has(Rule::Associated) => {
                    self.other_global(global, node, "associated")?
                }
                (Kind::IMPLICIT_REF, _) if self.rules.has(Rule::ImplicitReferences) => {
                    forbid!(data.is_declaration(), "a declaration cannot have `!implicit.ref`");
                    self.other_global(global, node, "implicit.ref")?;
                }
                (Kind::ABSOLUTE_SYMBOL, _) if self.rules.has(Rule::AbsoluteSymbols) => {
                    let bits = module.data_layout().pointer(self.types.address_space(data.ty).unwrap_or(0)).bits;
                    self.ranges(node, self.types.int(bits), true)?;
                }
                (Kind::PROF, GlobalKind::Function(_) | GlobalKind::IFunc { .. }) => {
                    ensure!(
                        module.body(global).is_some() && !is_repeated(),
                        "only a definition can have `!prof`, once"
                    );
                    self.entry_count(node)?;
                }
                (Kind::KCFI_TYPE, GlobalKind::Function(function)) if self.rules.has(Rule::KcfiTypes) => {
                    let is_hash = |word| self.value(word).is_some_and(|hash| self.is_literal(hash, Type::I32));
                    ensure!(
                        matches!(self.elements(node), &[hash] if is_hash(hash)),
                        "`!kcfi_type` must hold one `i32`"
                    );
                    forbid!(function.defined && is_repeated(), "a function can have only one `!kcfi_type`");
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn other_global(&self, global: Global, node: Node<'a>, kind: &str) -> Check {
        let target = if let &[target] = self.elements(node) { self.value(target) } else { None };
        let target = target.filter(|&target| self.types.is_pointer(self.module.constant_type(target)));
        let target = typing::strip_pointer_casts(self.module, None, need!(target, "`!{kind}` must hold one pointer"));
        let aliasee = match target.as_global().map(|alias| &self.module[alias].kind) {
            Some(&GlobalKind::Alias { aliasee }) => typing::strip_pointer_casts(self.module, None, aliasee),
            _ => target,
        };
        forbid!(aliasee == global.into(), "`!{kind}` must name another global");
        Ok(())
    }

    fn entry_count(&self, node: Node<'a>) -> Check {
        let &[label, count, ..] = self.elements(node) else { fail!("a function's `!prof` needs a label and a count") };
        match self.text(label).map(|label| &**label) {
            Some(b"function_entry_count" | b"synthetic_function_entry_count") => {
                ensure!(self.value(count).is_some(), "a function's entry count must be a constant");
                Ok(())
            }
            Some(b"unknown") if self.rules.has(Feature::UnknownProfiles) => self.unknown_profile(node),
            _ => fail!("a function's `!prof` must be an entry count"),
        }
    }

    pub(super) fn unknown_profile(&self, node: Node<'a>) -> Check {
        let names_pass =
            matches!(self.elements(node), &[_, pass] if self.text(pass).is_some_and(|pass| !pass.is_empty()));
        ensure!(
            names_pass || self.rules.lacks(Feature::NamedUnknownProfiles),
            "an unknown `!prof` must name the pass that left it"
        );
        Ok(())
    }
}

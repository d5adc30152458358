//! What a module says about itself: its source, its target and its assembly.

use bstr::{BString, ByteVec};
use pointee_ir::{AsmTarget, DataLayout, Feature, Module, Triple};

use super::lexer::Kind;
use super::parser::Parser;
use super::{Result, fail};

#[derive(Default)]
pub struct Properties {
    source_filename: BString,
    triple: BString,
    data_layout: DataLayout,
    asm: BString,
    asm_targets: Vec<AsmTarget>,
}

impl Properties {
    pub fn apply(self, module: &mut Module) {
        (module.source_filename, module.triple) = (self.source_filename, Triple::parse(self.triple));
        (module.asm, module.asm_targets) = (self.asm, self.asm_targets);
        module.set_data_layout(self.data_layout);
    }
}

impl Parser<'_, '_> {
    pub fn property(&mut self, properties: &mut Properties) -> Result<()> {
        let first = self.token;
        if self.eat_word("source_filename") {
            properties.source_filename = self.assigned_string()?;
        } else if self.eat_word("module") {
            self.module_asm(properties)?;
        } else if self.eat_word("deplibs") {
            self.permit(first, Feature::DependentLibraries, "")?;
            self.expect(Kind::Equals)?;
            self.expect(Kind::Bracket)?;
            self.list(Kind::CloseBracket, |p| p.string().map(drop))?;
        } else if !self.eat_word("target") {
            return self.no_entity();
        } else if self.eat_word("triple") {
            properties.triple = self.assigned_string()?;
        } else if self.eat_word("datalayout") {
            let layout = DataLayout::parse(&self.assigned_string()?);
            properties.data_layout = layout.or_else(|error| fail(self.since(first), error.to_string()))?;
        } else {
            return self.unexpected("`triple` or `datalayout`");
        }
        Ok(())
    }

    fn assigned_string(&mut self) -> Result<BString> {
        self.expect(Kind::Equals)?;
        self.string()
    }

    fn module_asm(&mut self, Properties { asm, asm_targets, .. }: &mut Properties) -> Result<()> {
        self.expect_word("asm")?;
        let mut target = AsmTarget { start: asm.len(), ..AsmTarget::default() };
        if self.at(Kind::Paren) {
            self.require_feature(self.token, Feature::AsmTargets)?;
            self.advance();
            self.list(Kind::CloseParen, |p| {
                let token = p.token;
                match p.eat_field_name().as_deref() {
                    Some(b"target_features") => target.features = p.string()?,
                    Some(b"target_cpu") => target.cpu = p.string()?,
                    _ => return fail(token, "expected `target_features:` or `target_cpu:`"),
                }
                Ok(())
            })?;
        }
        let current = asm_targets.last().cloned().unwrap_or_default();
        if (&current.features, &current.cpu) != (&target.features, &target.cpu) {
            asm_targets.push(target);
        }
        loop {
            asm.push_str(self.string()?);
            if asm.last().is_some_and(|&last| last != b'\n') {
                asm.push(b'\n');
            }
            if !self.at(Kind::String) {
                return Ok(());
            }
            self.permit(self.token, Feature::AsmTargets, "several strings after one `module asm`")?;
        }
    }
}

//! The locations and debug records of one function.

use pointee_ir::debug::flags::DIFlagArtificial;
use pointee_ir::{
    AttachmentKind, AttrKind, DebugRecord, Field, Inst, Intrinsic, Location, Md, Node, NodeKind, Op, Value, ValueKind,
    Wrapped,
};

use super::expression::is_entry_value;
use crate::body::BodyChecker;
use crate::fault::{Check, Locate};
use crate::rule::Rule;

pub(crate) struct FunctionDebugInfo<'a> {
    checker: &'a BodyChecker<'a>,
    subprogram: Option<Md>,
    follows_record: bool,
    /// The scope and call site of the last location, which most instructions share with their neighbour.
    last: Option<(Md, Option<Md>)>,
    /// The variable that describes each parameter.
    parameters: foldhash::HashMap<u64, Md>,
}

impl<'a> FunctionDebugInfo<'a> {
    /// Finds the first flaw in a body that is otherwise valid.
    pub fn check(checker: &'a BodyChecker<'a>, may_have_records: bool) -> Check {
        let subprogram = checker.subprogram_of(&checker.module[checker.global].attachments);
        let is_plain = subprogram.is_none() && checker.body.locations.is_empty() && !may_have_records;
        if is_plain || checker.debug.is_current && checker.has_legacy_debug_info() {
            return Ok(());
        }
        let mut this = Self { checker, subprogram, follows_record: false, last: None, parameters: Default::default() };
        checker.body.insts().try_for_each(|inst| this.instruction(inst).at(inst))
    }

    #[inline]
    fn instruction(&mut self, inst: Inst) -> Check {
        let (checker, body) = (self.checker, self.checker.body);
        let location = body.location(inst);
        let follows_record = std::mem::replace(&mut self.follows_record, matches!(body[inst].op, Op::Debug(_)));
        location.map_or(Ok(()), |location| self.location(location))?;
        for attachment in body.attachments(inst) {
            forbid!(attachment.kind == AttachmentKind::DBG, "an instruction's `!dbg` must be a location");
            if attachment.kind != AttachmentKind::LOOP {
                continue;
            }
            let parts = checker.module.metadata.node(attachment.node).into_iter().flat_map(Node::element_nodes);
            parts.filter_map(Location::from_node).try_for_each(|location| self.location(&location))?;
        }
        match body[inst].op {
            Op::Debug(record) => self.record(record, body.operands(inst), location),
            Op::Phi if follows_record => fail!("a debug record cannot stand before a phi"),
            Op::Call(_) | Op::Invoke(_) => self.call(inst, location),
            _ => Ok(()),
        }
    }

    #[inline]
    fn location(&mut self, location: &Location) -> Check {
        let (checker, Location { scope, inlined_at, .. }) = (self.checker, *location);
        if location.atom_group != 0 {
            let subprogram = checker.owner(scope).and_then(|owner| checker.module.metadata.node(owner));
            ensure!(
                subprogram.is_none_or(|node| node.number(Field::KeyInstructions) != 0),
                "an atom group needs key instructions"
            );
        }
        if self.last.replace((scope, inlined_at)) == self.last {
            return Ok(());
        }
        checker.debug.require_current()?;
        checker.code_scope(scope)?;
        ensure!(
            inlined_at.is_none_or(|site| checker.has_kind(site, NodeKind::Location)),
            "`inlinedAt:` must be a location"
        );
        let is_at_home = self.subprogram.is_none() || checker.owner(inlined_at.unwrap_or(scope)) == self.subprogram;
        ensure!(is_at_home, "the location is in another function's subprogram");
        Ok(())
    }

    fn call(&mut self, inst: Inst, location: Option<&Location>) -> Check {
        let (checker, module) = (self.checker, self.checker.module);
        let Some(call) = checker.body.call(inst) else { return Ok(()) };
        let Some(callee) = call.callee.as_global().map(|callee| &module[callee]) else { return Ok(()) };
        match (callee.intrinsic(), call.arguments) {
            (Some(Intrinsic::DbgValue), &[value, _, variable, expression]) => {
                self.record(DebugRecord::Value, &[value, variable, expression], location)
            }
            (Some(Intrinsic::DbgAddr), operands) => self.record(DebugRecord::Value, operands, location),
            (Some(intrinsic), operands) => {
                intrinsic.debug_record().map_or(Ok(()), |record| self.record(record, operands, location))
            }
            (None, _) if location.is_none() && self.subprogram.is_some() && checker.direct_callee(call).is_some() => {
                let is_final = !callee.is_declaration() && !callee.linkage.is_interposable();
                let may_be_inlined = (is_final || checker.rules.lacks(Rule::LocationsOnlyForFinalCallees))
                    && checker.subprogram_of(&callee.attachments).is_some();
                forbid!(may_be_inlined, "a call between two functions with debug info needs a location");
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn operand(&self, operand: Value, kind: NodeKind) -> Check<Node<'a>> {
        use pointee_ir::Vocabulary;
        let node = self.checker.module.metadata.operand_node(operand).filter(|node| node.kind == kind);
        Ok(need!(node, "an operand must be a `{}`", kind.keyword()))
    }

    /// The one value that an operand describes, unless it is a list or empty.
    fn described(&self, operand: Value) -> Check<Option<Value>> {
        let metadata = &self.checker.module.metadata;
        // LLVM reads a tuple of one null or one constant as its content.
        let is_empty = |node: Node<'_>| {
            node.kind == NodeKind::Expression || node.words().len() <= 1 && node.element_nodes().next().is_none()
        };
        Ok(match operand.kind() {
            ValueKind::Wrapped(wrapped) => match self.checker.body.wrapped[wrapped] {
                Wrapped::One(value) => Some(value),
                Wrapped::List(_) => None,
            },
            ValueKind::Metadata(md) if metadata.value(md).is_some() => metadata.value(md),
            _ if metadata.operand_node(operand).is_some_and(is_empty) => None,
            _ => fail!("what is described must be a value, a list of values or empty"),
        })
    }

    fn record(&mut self, record: DebugRecord, operands: &[Value], location: Option<&Location>) -> Check {
        let checker = self.checker;
        checker.debug.require_current()?;
        let location = need!(location, "a debug record needs a location");
        let subject = match (record, operands) {
            (DebugRecord::Label, &[label]) => self.operand(label, NodeKind::Label)?,
            (DebugRecord::Assign, &[value, variable, expression, id, address, address_expression]) => {
                self.operand(id, NodeKind::AssignId)?;
                self.described(address)?;
                self.operand(address_expression, NodeKind::Expression)?;
                self.variable(record, value, variable, expression)?
            }
            (DebugRecord::Label | DebugRecord::Assign, _) => fail!("the record has the wrong number of operands"),
            (_, &[value, variable, expression]) => self.variable(record, value, variable, expression)?,
            _ => fail!("the record has the wrong number of operands"),
        };
        let owners =
            subject.reference(Field::Scope).and_then(|scope| checker.owner(scope)).zip(checker.owner(location.scope));
        ensure!(
            owners.is_none_or(|(own, here)| own == here),
            "the record and its location are in different subprograms"
        );
        if location.inlined_at.is_none()
            && self.subprogram.is_some()
            && let position @ 1.. = subject.number(Field::Arg)
        {
            let previous = self.parameters.insert(position, subject.id).unwrap_or(subject.id);
            ensure!(
                previous == subject.id || checker.same_metadata(Some(previous), Some(subject.id)),
                "two variables describe parameter {position}"
            );
        }
        Ok(())
    }

    fn variable(&self, record: DebugRecord, value: Value, variable: Value, expression: Value) -> Check<Node<'a>> {
        let (checker, attrs) = (self.checker, &self.checker.module.attrs);
        let value = self.described(value)?;
        let (variable, expression) =
            (self.operand(variable, NodeKind::LocalVariable)?, self.operand(expression, NodeKind::Expression)?);
        if record == DebugRecord::Declare
            && checker.rules.has(Rule::DeclaredAddresses)
            && let Some(ty) = value.map(|value| checker.type_of(value))
        {
            ensure!(
                checker.types.is_pointer(ty) || checker.types.int_bits(ty).is_some(),
                "a declared variable needs an address"
            );
        }
        if !expression.words().is_empty() {
            if variable.number(Field::Flags) & DIFlagArtificial == 0 {
                checker.fragment(variable, expression)?;
            }
            let is_context = |param: pointee_ir::Param| {
                attrs.has(attrs[checker.function.attrs].param(param.index()), AttrKind::SwiftAsync)
            };
            let is_kept = |value: Value| checker.module.is_undefined(value) || value.as_param().is_some_and(is_context);
            forbid!(
                is_entry_value(expression) && !value.is_some_and(is_kept),
                "only a `swiftasync` parameter has an entry value"
            );
        }
        Ok(variable)
    }
}

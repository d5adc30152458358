//! A call of inline assembly, taken apart so that its operands can change.

use bstr::{BString, ByteSlice};
use pointee_ir::attribute::AttrListData;
use pointee_ir::{AttrSet, Builder, CallSite, ConstKind, Flags, InlineAsm, Inst, Op, Type, Value};

use super::resize;
use super::template::{self, Piece};
use crate::lower::Emitter;

pub(super) enum Role {
    /// A part of the result.
    Output(Type),
    Argument(Value, AttrSet),
    /// One of the successors, by position.
    Label(usize),
}

pub(super) struct Operand {
    pub constraint: BString,
    pub role: Role,
}

impl Operand {
    pub fn ty(&self, e: &Emitter<'_, '_>) -> Type {
        match self.role {
            Role::Output(ty) => ty,
            Role::Argument(value, _) => e.ty(value),
            Role::Label(_) => Type::LABEL,
        }
    }
}

pub(super) struct Statement {
    pub pieces: Vec<Piece>,
    /// In the order that the text numbers them.
    pub operands: Vec<Operand>,
    pub successors: Vec<Value>,
    /// The type of the result, as its users know it.
    pub ty: Type,
    outputs: Vec<Type>,
    clobbers: Vec<BString>,
    site: CallSite,
}

impl Statement {
    pub fn new(builder: &Builder<'_>, inst: Inst, asm: &InlineAsm) -> Option<Self> {
        let (module, call, ty) = (builder.module, builder.body.call(inst)?, builder.body[inst].ty);
        let constraints = asm.constraints.split_str(",").filter(|constraint| !constraint.is_empty());
        let (clobbers, constraints): (Vec<_>, Vec<_>) =
            constraints.map(BString::from).partition(|text| text[0] == b'~');
        let is_output = |constraint: &BString| constraint[0] == b'=' && !constraint.contains(&b'*');
        let outputs = match constraints.iter().filter(|constraint| is_output(constraint)).count() {
            0 => Vec::new(),
            1 => vec![ty],
            _ => module.types.struct_body(ty)?.fields.to_vec(),
        };
        let edge_of = |value| match module.constants.get(value)?.kind {
            ConstKind::BlockAddress { block, .. } => call.successors.iter().rposition(|&edge| edge == block.into()),
            _ => None,
        };
        let (mut results, mut arguments, mut edges) =
            (outputs.iter(), call.arguments.iter().enumerate(), 1..call.successors.len());
        let labels_are_arguments = !constraints.iter().any(|constraint| constraint[0] == b'!');
        let operands = constraints.into_iter().map(|constraint| {
            let role = if is_output(&constraint) {
                Role::Output(*results.next()?)
            } else if constraint[0] == b'!' {
                Role::Label(edges.next()?)
            } else {
                let (index, &value) = arguments.next()?;
                let attrs = module.attrs[call.site.attrs].param(index);
                edge_of(value).filter(|_| labels_are_arguments).map_or(Role::Argument(value, attrs), Role::Label)
            };
            Some(Operand { constraint, role })
        });
        let operands = operands.collect::<Option<_>>()?;
        let (pieces, successors) = (template::parse(&asm.text), call.successors.to_vec());
        Some(Self { pieces, operands, successors, ty, outputs, clobbers, site: call.site.clone() })
    }

    fn renumber(&mut self, new: impl Fn(usize) -> usize) {
        for piece in &mut self.pieces {
            if let Piece::Operand { index, .. } = piece {
                *index = new(*index);
            }
        }
    }

    /// Adds the output that says which successor comes next, and returns its number.
    pub fn add_selector(&mut self) -> usize {
        let place = self.operands.iter().take_while(|operand| operand.constraint[0] == b'=').count();
        self.operands.insert(place, Operand { constraint: "=r".into(), role: Role::Output(Type::I32) });
        self.renumber(|index| index.saturating_add(usize::from(index >= place)));
        place
    }

    pub fn remove_labels(&mut self) {
        while let Some(place) = self.operands.iter().rposition(|operand| matches!(operand.role, Role::Label(_))) {
            self.operands.remove(place);
            self.renumber(|index| index - usize::from(index > place));
        }
    }

    /// Emits the statement in place of `old`, and returns its result.
    pub fn emit(self, e: &Emitter<'_, '_>, old: Inst, asm: &InlineAsm) -> Value {
        let module = e.module;
        let (mut results, mut arguments, mut params) = (Vec::new(), Vec::new(), Vec::new());
        for operand in &self.operands {
            match operand.role {
                Role::Output(ty) => results.push(ty),
                Role::Argument(value, attrs) => {
                    arguments.push(value);
                    params.push(attrs);
                }
                Role::Label(_) => {}
            }
        }
        let has_selector = results.len() > self.outputs.len();
        let result = match *results {
            [] => Type::VOID,
            [ty] => ty,
            _ => module.types.tuple(&results[..]),
        };
        let signature = module.types.function(result, arguments.iter().map(|&value| e.ty(value)).collect::<Vec<_>>());
        let constraints = self.operands.iter().map(|operand| &operand.constraint).chain(&self.clobbers);
        let (text, constraints) = (template::print(&self.pieces), bstr::join(",", constraints).into());
        let asm = InlineAsm { signature, text, constraints, side_effects: asm.side_effects || has_selector, ..*asm };
        let callee = module.constants.intern(module.pointer_to(signature, 0), ConstKind::InlineAsm(Box::new(asm)));
        let function = module.attrs[self.site.attrs].function;
        let attrs = module.attrs.list(AttrListData { function, params, ..AttrListData::default() });
        let site = CallSite { attrs, convention: self.site.convention, ..CallSite::new(signature, arguments.len()) };

        let edges = if has_selector { &[] } else { &self.successors[..] };
        let call = e.build(|builder| {
            let id = builder.body.calls.push(site);
            let op = if edges.is_empty() { Op::Call(id) } else { Op::CallBr(id) };
            let call = builder.push(op, result, Flags::empty(), &[&[callee], &arguments[..], edges].concat());
            let attachments = builder.body.attachments(old).to_vec();
            let source_lines = module.attachment_kind(b"srcloc");
            let kept: Vec<_> = attachments.into_iter().filter(|attachment| attachment.kind == source_lines).collect();
            if let Some(inst) = call.as_inst() {
                builder.body.set_attachments(inst, &kept);
            }
            call
        });
        if result == self.ty && !has_selector {
            return call;
        }
        let part = |index: usize| if results.len() == 1 { call } else { e.member(call, index as u32) };
        let outputs: Vec<_> = self.outputs.iter().enumerate().map(|(index, &ty)| resize(e, part(index), ty)).collect();
        let value = match *outputs {
            [] => e.nothing(),
            [value] => value,
            _ => e.assemble(self.ty, outputs),
        };
        if has_selector {
            let cases =
                self.successors.iter().zip(0..).skip(1).flat_map(|(&edge, case)| [module.int(Type::I32, case), edge]);
            let operands: Vec<_> = [part(results.len() - 1), self.successors[0]].into_iter().chain(cases).collect();
            e.build(|builder| builder.emit(Op::Switch, Flags::empty(), &operands));
        }
        value
    }
}

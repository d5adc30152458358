//! The record of each instruction.

use pointee_bitstream::Writer;
use pointee_ir::{Access, Call, Feature, Flags, Inst, InstData, Op, Opcode, Type, TypeKind, Value, Vocabulary};

use super::body::Encoder;
use crate::codes::{alloca, body as code, call};
use crate::encoding::{encode_align, encode_flags, encode_signed};

/// The ways in which a record names something.
impl Encoder<'_> {
    #[inline]
    fn push(&mut self, number: impl Into<u64>) {
        self.record.push(number.into());
    }

    #[inline]
    fn ty(&mut self, ty: Type) {
        self.push(self.numbering.types.number(ty));
    }

    /// A number as its distance from the instruction. Forward references wrap around in 32 bits.
    #[inline]
    fn relative(&mut self, number: u64) {
        self.push((self.next as u32).wrapping_sub(number as u32));
    }

    /// A value whose type the reader knows.
    #[inline]
    fn value(&mut self, value: Value) {
        let number = self.metadata_number(value).unwrap_or_else(|| self.number(value));
        self.relative(number);
    }

    /// A value, followed by its type if it is not defined yet.
    #[inline]
    fn any_value(&mut self, value: Value) {
        let number = self.number(value);
        self.relative(number);
        if number >= self.next {
            self.push(self.type_of(value));
        }
    }

    #[inline]
    fn any_values(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.any_value(value));
    }

    /// A value after its type.
    fn typed_value(&mut self, value: Value) {
        self.push(self.type_of(value));
        self.value(value);
    }

    fn absolute(&mut self, value: Value) {
        let number = self.number(value);
        self.push(number);
    }

    #[inline]
    fn blocks(&mut self, blocks: &[Value]) {
        blocks.iter().filter_map(|block| block.as_block()).for_each(|block| self.push(self.block_number(block)));
    }

    /// The flags, which end a record that has any.
    #[inline]
    fn flags(&mut self, data: InstData) {
        if !data.flags.is_empty() {
            self.push(encode_flags(data.op, data.flags));
        }
    }
}

impl Encoder<'_> {
    /// Fills the record of a well-formed instruction, and returns its code. Bundles are written at once.
    #[inline]
    pub fn instruction(&mut self, inst: Inst, writer: &mut Writer<'_>) -> u32 {
        let (data, operands) = (self.body[inst], self.body.operands(inst));
        match data.op {
            Op::Load(_) | Op::Store(_) | Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => {
                return self.memory_access(data, operands);
            }
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => {
                self.body.call(inst).inspect(|&call| self.call(data, call, writer));
            }
            Op::Gep { source } => {
                self.push(encode_flags(data.op, data.flags));
                self.ty(source);
                self.any_values(operands);
            }
            Op::Alloca { allocated, align } => self.alloca(data, allocated, encode_align(align), operands[0]),
            Op::Cast(op) => {
                self.any_value(operands[0]);
                self.ty(data.ty);
                self.push(op.code());
                self.flags(data);
                return code::CAST;
            }
            Op::Binary(op) => {
                self.pair(data, operands, op.code());
                return code::BINARY;
            }
            Op::ICmp(predicate) => self.pair(data, operands, predicate.code()),
            Op::FCmp(predicate) => self.pair(data, operands, predicate.code()),
            Op::FNeg => {
                self.any_value(operands[0]);
                self.push(0u64);
                self.flags(data);
            }
            Op::Select => {
                self.any_value(operands[1]);
                self.value(operands[2]);
                self.any_value(operands[0]);
                self.flags(data);
            }
            Op::Phi => {
                self.ty(data.ty);
                for (value, block) in self.body.incoming(inst) {
                    let distance = self.next as i64 - self.number(value) as i64;
                    self.record.extend([encode_signed(distance), self.block_number(block)]);
                }
                self.flags(data);
            }
            Op::Ret | Op::Resume | Op::Unreachable | Op::Freeze | Op::ExtractElement => self.any_values(operands),
            Op::InsertElement | Op::ShuffleVector => {
                self.any_value(operands[0]);
                self.value(operands[1]);
                self.any_value(operands[2]);
            }
            Op::ExtractValue | Op::InsertValue => {
                let (values, indices) = operands.split_at(if data.op == Op::InsertValue { 2 } else { 1 });
                self.any_values(values);
                self.record.extend(indices.iter().filter_map(|&index| self.numbering.module.as_unsigned(index)));
            }
            Op::VaArg => {
                self.typed_value(operands[0]);
                self.ty(data.ty);
            }
            _ => self.control(data, operands),
        }
        data.op.opcode().map_or(0, Opcode::code)
    }

    /// Two values of one type, and what is done with them.
    #[inline]
    fn pair(&mut self, data: InstData, operands: &[Value], operation: u32) {
        self.any_value(operands[0]);
        self.value(operands[1]);
        self.push(operation);
        self.flags(data);
    }

    /// Branches and exception handling.
    #[inline]
    fn control(&mut self, data: InstData, operands: &[Value]) {
        match (data.op, operands) {
            (Op::Br, [_]) => self.blocks(operands),
            (Op::Br, [condition, targets @ ..]) => {
                self.blocks(targets);
                self.value(*condition);
            }
            (Op::Switch, [value, default, cases @ ..]) => {
                self.typed_value(*value);
                self.blocks(&[*default]);
                for &[case, target] in cases.as_chunks().0 {
                    self.absolute(case);
                    self.blocks(&[target]);
                }
            }
            (Op::IndirectBr, [address, targets @ ..]) => {
                self.typed_value(*address);
                self.blocks(targets);
            }
            (Op::LandingPad, clauses) => {
                self.ty(data.ty);
                self.record.extend([data.flags.contains(Flags::CLEANUP).into(), clauses.len() as u64]);
                for &clause in clauses {
                    let module = self.numbering.module;
                    self.push(matches!(module.types[module.type_of(self.body, clause)], TypeKind::Array { .. }));
                    self.any_value(clause);
                }
            }
            (Op::CatchPad | Op::CleanupPad, [parent, arguments @ ..]) => {
                self.value(*parent);
                self.push(arguments.len() as u64);
                self.any_values(arguments);
            }
            (op, [pad, targets @ ..]) => {
                self.value(*pad);
                if let Op::CatchSwitch { unwinds_to_caller } = op {
                    self.push(targets.len() as u64 - u64::from(!unwinds_to_caller));
                }
                self.blocks(targets);
            }
            (_, []) => {}
        }
    }

    fn alloca(&mut self, data: InstData, allocated: Type, align: u64, count: Value) {
        self.ty(allocated);
        self.push(self.type_of(count));
        self.absolute(count);
        let bit = |flag, bit| if data.flags.contains(flag) { bit } else { 0 };
        let flags = bit(Flags::INALLOCA, alloca::INALLOCA) | bit(Flags::SWIFTERROR, alloca::SWIFTERROR);
        self.push(align & 0x1f | alloca::STATES_TYPE | flags | align >> 5 << 8);
        let module = self.numbering.module;
        let space = module.types.address_space(data.ty).filter(|&space| space != module.data_layout().alloca_space);
        self.record.extend(space.map(u64::from));
    }

    #[inline]
    fn memory_access(&mut self, data: InstData, operands: &[Value]) -> u32 {
        let access = data.op.access().unwrap_or_default();
        let (align, volatile) = (encode_align(access.align), data.flags.contains(Flags::VOLATILE).into());
        let updates_have_alignment = self.numbering.module.dialect.version.has(Feature::AlignedUpdates);
        let code = match data.op {
            Op::Load(_) => {
                self.any_value(operands[0]);
                self.ty(data.ty);
                self.record.extend([align, volatile]);
                if access.ordering.is_some() { code::ATOMIC_LOAD } else { Opcode::Load.code() }
            }
            Op::Store(_) => {
                self.any_values(&[operands[1], operands[0]]);
                self.record.extend([align, volatile]);
                if access.ordering.is_some() { code::ATOMIC_STORE } else { Opcode::Store.code() }
            }
            Op::CmpXchg { .. } => {
                self.any_values(&operands[..2]);
                self.value(operands[2]);
                self.push(volatile);
                Opcode::CmpXchg.code()
            }
            Op::AtomicRmw(op, _) => {
                self.any_value(operands[0]);
                if updates_have_alignment {
                    self.any_value(operands[1])
                } else {
                    self.value(operands[1])
                }
                let elementwise = if data.flags.contains(Flags::ELEMENTWISE) { code::ELEMENTWISE } else { 0 };
                self.record.extend([u64::from(op.code()) | elementwise, volatile]);
                if updates_have_alignment { Opcode::AtomicRmw.code() } else { code::ATOMIC_RMW_OLD }
            }
            _ => Opcode::Fence.code(),
        };
        if let Access { ordering: Some(ordering), scope, .. } = access {
            self.record.extend([ordering.code().into(), self.numbering.scopes.number(scope)]);
            if let Op::CmpXchg { failure, .. } = data.op {
                self.record.extend([failure.code().into(), u64::from(data.flags.contains(Flags::WEAK))]);
            }
            if updates_have_alignment && matches!(data.op, Op::CmpXchg { .. } | Op::AtomicRmw(..)) {
                self.push(align);
            }
        }
        code
    }

    #[inline]
    fn call(&mut self, data: InstData, call: Call<'_>, writer: &mut Writer<'_>) {
        for (bundle, inputs) in call.bundles() {
            self.push(self.numbering.bundle_tags.number(bundle.tag.as_ref()));
            for &input in inputs {
                if let Some(number) = self.metadata_number(input) {
                    self.push(code::METADATA_INPUT);
                    self.relative(number);
                } else {
                    self.any_value(input);
                }
            }
            self.emit(code::BUNDLE, writer);
        }

        let (site, convention) = (call.site, u64::from(call.site.convention.0));
        self.push(self.numbering.attributes.number(site.attrs));
        match (data.op, call.successors) {
            (Op::Invoke(_), targets) => {
                self.push(convention | call::INVOKE_STATES_TYPE);
                self.blocks(targets);
            }
            (Op::CallBr(_), [fallthrough, targets @ ..]) => {
                self.push(convention << 1 | call::STATES_TYPE);
                self.blocks(&[*fallthrough]);
                self.push(targets.len() as u64);
                self.blocks(targets);
            }
            _ => {
                let tail = u64::from(site.tail.map_or(0, |tail| tail.code()));
                let has_flags = if data.flags.is_empty() { 0 } else { call::HAS_FLAGS };
                self.push(convention << 1 | tail | call::STATES_TYPE | has_flags);
                self.flags(data);
            }
        }
        self.ty(site.signature);
        self.any_value(call.callee);
        let fixed = self.numbering.module.types.signature(site.signature).map_or(0, |signature| signature.params.len());
        for (position, &argument) in call.arguments.iter().enumerate() {
            match argument.as_block() {
                _ if position >= fixed => self.any_value(argument),
                Some(block) => self.push(self.block_number(block)),
                None => self.value(argument),
            }
        }
    }
}

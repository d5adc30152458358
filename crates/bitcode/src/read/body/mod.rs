//! Reading one function's block.

mod annotations;
mod calls;
mod control;
mod memory;
mod operands;
mod operations;

use pointee_bitstream::{Block, BlockInfo, Entry, Record};
use pointee_ir::limits::MAX_ENTITIES;
use pointee_ir::{
    Attachment, Body, Bundle, DebugRecord, Flags, Global, Inst, LocationId, Module, Op, Opcode, Relocation, Type,
    Value, Vocabulary,
};

use super::metadata::MetadataReader;
use super::module_metadata::ModuleMetadata;
use super::record::{Operands, each_record, word};
use super::values::{Typed, Values};
use super::{Context, Findings, constants};
use crate::codes::{block, body as code};
use crate::error::Result;
use crate::read::dialect::note_operation;

/// All that a function's block says.
pub struct Definition {
    function: Global,
    body: Box<Body>,
    attachments: Vec<Attachment>,
    /// Before LLVM 3.7, each landing pad names it.
    personality: Option<Value>,
}

impl Definition {
    pub fn relocated(mut self, relocation: Relocation) -> Self {
        if relocation.moves() {
            self.body.map_metadata(|md| relocation.apply(md));
            self.attachments.iter_mut().for_each(|attachment| attachment.node = relocation.apply(attachment.node));
        }
        self
    }

    pub fn install(mut self, module: &mut Module) {
        module.set_body(self.function, self.body);
        let data = &mut module[self.function];
        data.attachments.append(&mut self.attachments);
        if let Some(function) = data.function_mut() {
            function.personality = function.personality.or(self.personality);
        }
    }
}

/// What an instruction's record says besides its operands.
struct Decoded {
    op: Op,
    ty: Type,
    flags: Flags,
}

impl Decoded {
    /// An instruction with no result and no flags.
    #[inline]
    fn void(op: Op) -> Self {
        Self { op, ty: Type::VOID, flags: Flags::empty() }
    }
}

/// Reads a run of bodies, and keeps its buffers from one to the next.
pub struct BodyReader<'a> {
    context: Context<'a>,
    module: &'a Module,
    /// Whether operands count back from the instruction.
    relative: bool,
    values: Values<'a>,
    pub metadata: MetadataReader<'a>,
    pub(super) findings: Findings,

    body: Body,
    attachments: Vec<Attachment>,
    personality: Option<Value>,
    block_count: u64,
    /// Every instruction and debug record in order, and where each block ends among them.
    sequence: Vec<Inst>,
    block_ends: Vec<usize>,
    /// The instructions as attachments number them.
    numbered: Vec<Inst>,
    location: Option<LocationId>,

    /// The operands of the instruction being read, and their types where they decide its own.
    operands: Vec<Value>,
    operand_types: Vec<Type>,
    /// The bundles for the next call.
    bundles: Vec<Bundle>,
    bundle_inputs: Vec<Value>,
}

impl<'a> BodyReader<'a> {
    pub(super) fn new(context: Context<'a>, values: &'a [Typed], metadata: &'a ModuleMetadata, relative: bool) -> Self {
        Self {
            context,
            module: context.module,
            relative,
            values: Values::after(values),
            metadata: MetadataReader::new(context, metadata),
            findings: Findings::default(),
            body: Body::default(),
            attachments: Vec::new(),
            personality: None,
            block_count: 0,
            sequence: Vec::new(),
            block_ends: Vec::new(),
            numbered: Vec::new(),
            location: None,
            operands: Vec::new(),
            operand_types: Vec::new(),
            bundles: Vec::new(),
            bundle_inputs: Vec::new(),
        }
    }

    pub fn read(&mut self, function: Global, block: Block<'_>, info: &BlockInfo) -> Result<Definition> {
        let params = &*self.context.signature(self.module[function].content)?.params;
        self.context.spend(size_of_val(params))?;
        self.body = Body::new(params);
        let estimate = block.range().len() / 16;
        self.body.reserve(estimate, estimate * 2);
        self.values.clear();
        self.body.params.iter().for_each(|(param, &ty)| self.values.push(param.into(), ty));
        self.sequence.clear();
        self.block_ends.clear();
        self.numbered.clear();
        (self.block_count, self.location) = (0, None);

        let mut reader = block.enter(info);
        while let Some(entry) = reader.next_entry()? {
            match entry {
                Entry::Record(record) => self.record(record).map_err(|error| error.at(record.offset))?,
                Entry::Block(block) => self.inner_block(block, info)?,
            }
        }
        self.finish()?;
        self.body.shrink_to_fit();
        let (body, attachments) = (Box::new(std::mem::take(&mut self.body)), std::mem::take(&mut self.attachments));
        Ok(Definition { function, body, attachments, personality: self.personality.take() })
    }

    fn inner_block(&mut self, block: Block<'_>, info: &BlockInfo) -> Result {
        match block.id {
            block::CONSTANTS => constants::read(block, info, self.context, &mut self.values, &mut self.findings),
            block::METADATA => {
                each_record(block, info, |record| self.metadata.record(record, &mut self.values, &mut self.findings))
            }
            block::NAMES => self.names(block, info),
            block::ATTACHMENTS => each_record(block, info, |record| self.attach(record)),
            _ => Ok(()),
        }
    }

    fn finish(&mut self) -> Result {
        let complete = self.block_ends.len() as u64 == self.block_count && self.block_count > 0;
        ensure!(complete, "the body ends before its last block does");
        ensure!(self.bundles.is_empty(), "a bundle belongs to no call");
        ensure!(self.values.next_id().max(self.sequence.len()) < MAX_ENTITIES, "there are too many instructions");
        let starts = [0].iter().chain(&self.block_ends);
        self.body.blocks =
            starts.zip(&self.block_ends).map(|(&start, &end)| self.sequence[start..end].to_vec()).collect();
        self.body.order = self.body.blocks.keys().collect();
        self.values.resolve(self.body.values_mut())?;
        self.metadata.finish()
    }

    #[inline]
    fn record(&mut self, record: Record<'_>) -> Result {
        let mut operands = Operands(record.operands);
        let operands = &mut operands;
        self.operands.clear();
        let decoded = match record.code {
            code::LOCATION => return self.locate(operands),
            code::SAME_LOCATION => return self.locate_again(),
            code::DEBUG_VALUE_DIRECT => return self.debug_record(DebugRecord::Value, true, operands),
            code::BUNDLE => return self.bundle(operands),
            code::BLOCK_ADDRESS_USERS => return Ok(()),
            code::BLOCK_COUNT => {
                ensure!(self.block_count == 0, "the blocks are counted twice");
                self.block_count = operands.next()?;
                ensure!(self.block_count < MAX_ENTITIES as u64, "there are more than {MAX_ENTITIES} blocks");
                return Ok(());
            }
            code::BINARY => self.binary(operands)?,
            code::CAST => self.cast(operands)?,
            code::ATOMIC_LOAD => self.load(true, operands)?,
            code::ATOMIC_STORE | code::STORE_OLD | code::ATOMIC_STORE_OLD => self.store(record.code, operands)?,
            code::GEP_OLD | code::GEP_INBOUNDS_OLD => {
                self.gep(None, (record.code == code::GEP_INBOUNDS_OLD).into(), operands)?
            }
            code::SELECT_OLD => self.select(false, operands)?,
            code::COMPARE_OLD => self.compare(operands)?,
            code::CMPXCHG_OLD => self.old_compare_exchange(operands)?,
            code::ATOMIC_RMW_OLD => self.read_modify_write(false, operands)?,
            code::LANDING_PAD_OLD => self.landing_pad(true, operands)?,
            other => match Opcode::from_code(other.into()) {
                Some(opcode) => self.instruction(opcode, operands)?,
                None => return self.debug_record(word(other.into(), "instruction record")?, false, operands),
            },
        };
        ensure!((self.block_ends.len() as u64) < self.block_count, "an instruction is in no block");
        ensure!(self.bundles.is_empty(), "a bundle belongs to no call");
        let (ty, ends_block) = (decoded.ty, decoded.op.is_terminator());
        let inst = self.append(decoded);
        self.numbered.push(inst);
        if ty != Type::VOID {
            self.values.push(inst.into(), ty);
        }
        if ends_block {
            self.block_ends.push(self.sequence.len());
        }
        Ok(())
    }

    #[inline]
    fn instruction(&mut self, opcode: Opcode, operands: &mut Operands<'_>) -> Result<Decoded> {
        match opcode {
            Opcode::Load => self.load(false, operands),
            Opcode::Store => self.store(opcode.code(), operands),
            Opcode::Alloca => self.alloca(operands),
            Opcode::Gep => {
                let flags = operands.next()?;
                self.gep(Some(self.context.ty(operands.next()?)?), flags, operands)
            }
            Opcode::Fence => self.fence(operands),
            Opcode::CmpXchg => self.compare_exchange(operands),
            Opcode::AtomicRmw => self.read_modify_write(true, operands),
            Opcode::Call => self.call(operands),
            Opcode::Invoke => self.invoke(operands),
            Opcode::CallBr => self.call_branch(operands),
            Opcode::ICmp | Opcode::FCmp => self.compare(operands),
            Opcode::Select => self.select(true, operands),
            Opcode::FNeg => self.negate(operands),
            Opcode::Freeze => self.derived(Op::Freeze, &[None], operands),
            Opcode::ExtractElement => self.derived(Op::ExtractElement, &[None, None], operands),
            Opcode::InsertElement => {
                self.derived(Op::InsertElement, &[None, Some(|m, ty| m.types.scalar(ty)), None], operands)
            }
            Opcode::ShuffleVector => self.derived(Op::ShuffleVector, &[None, Some(|_, ty| ty), None], operands),
            Opcode::ExtractValue | Opcode::InsertValue => self.member_access(opcode == Opcode::InsertValue, operands),
            Opcode::VaArg => self.variadic_argument(operands),
            Opcode::Phi => self.phi(operands),
            Opcode::Br => self.branch(operands),
            Opcode::Switch => self.switch(operands),
            Opcode::IndirectBr => self.indirect_branch(operands),
            Opcode::Ret if operands.is_empty() => Ok(Decoded::void(Op::Ret)),
            Opcode::Ret => self.derived(Op::Ret, &[None], operands),
            Opcode::Resume => self.derived(Op::Resume, &[None], operands),
            Opcode::Unreachable => Ok(Decoded::void(Op::Unreachable)),
            Opcode::LandingPad => self.landing_pad(false, operands),
            Opcode::CleanupRet => self.leave_pad(Op::CleanupRet, operands),
            Opcode::CatchRet => self.leave_pad(Op::CatchRet, operands),
            Opcode::CatchSwitch => self.catch_switch(operands),
            Opcode::CatchPad => self.funclet_pad(Op::CatchPad, operands),
            Opcode::CleanupPad => self.funclet_pad(Op::CleanupPad, operands),
        }
    }

    /// Adds an instruction with the operands gathered so far.
    #[inline]
    fn append(&mut self, Decoded { op, ty, flags }: Decoded) -> Inst {
        note_operation(&mut self.findings.dating, op, flags);
        let inst = self.body.create(op, ty, flags, &self.operands);
        self.sequence.push(inst);
        inst
    }

    /// Adds an instruction that an old record implies, and makes it the first operand of the next.
    fn append_implied(&mut self, decoded: Decoded) {
        let inst = self.append(decoded);
        self.operands.clear();
        self.operands.push(inst.into());
    }
}

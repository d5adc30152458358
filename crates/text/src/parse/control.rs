//! Terminators other than calls, and the pads of funclets.

use pointee_ir::{Op, Type};

use super::Result;
use super::instruction::Operands;
use super::lexer::Kind;
use super::parser::Parser;

impl Parser<'_, '_> {
    pub fn control(&mut self, op: &mut Op, operands: &mut Operands) -> Result<()> {
        match op {
            Op::Ret => match self.type_or_void()? {
                Type::VOID => {}
                ty => operands.push(self.value(ty)?, ty),
            },
            Op::Br if self.word() == b"label" => self.target(operands)?,
            Op::Br => {
                self.operand(operands)?;
                self.next_target(operands)?;
                self.next_target(operands)?;
            }
            Op::Switch => {
                self.operand(operands)?;
                self.next_target(operands)?;
                self.expect(Kind::Bracket)?;
                while !self.eat(Kind::CloseBracket) {
                    self.operand(operands)?;
                    self.next_target(operands)?;
                }
            }
            Op::IndirectBr => {
                self.operand(operands)?;
                self.expect(Kind::Comma)?;
                self.targets(operands)?;
            }
            Op::Resume => _ = self.operand(operands)?,
            Op::CleanupRet => {
                self.pad("from", operands)?;
                self.unwind_target(operands)?;
            }
            Op::CatchRet => {
                self.pad("from", operands)?;
                self.expect_word("to")?;
                self.target(operands)?;
            }
            Op::CatchSwitch { unwinds_to_caller } => {
                self.pad("within", operands)?;
                self.targets(operands)?;
                *unwinds_to_caller = !self.unwind_target(operands)?;
            }
            Op::CatchPad | Op::CleanupPad => {
                self.pad("within", operands)?;
                self.expect(Kind::Bracket)?;
                self.list(Kind::CloseBracket, |p| p.input(operands))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// `label %name`
    pub fn target(&mut self, operands: &mut Operands) -> Result<()> {
        self.expect_word("label")?;
        self.value(Type::LABEL).map(|block| operands.push(block, Type::LABEL))
    }

    fn next_target(&mut self, operands: &mut Operands) -> Result<()> {
        self.expect(Kind::Comma)?;
        self.target(operands)
    }

    pub fn targets(&mut self, operands: &mut Operands) -> Result<()> {
        self.expect(Kind::Bracket)?;
        self.list(Kind::CloseBracket, |p| p.target(operands))
    }

    fn pad(&mut self, keyword: &str, operands: &mut Operands) -> Result<()> {
        self.expect_word(keyword)?;
        self.value(Type::TOKEN).map(|pad| operands.push(pad, Type::TOKEN))
    }

    /// Returns whether there is a target, rather than `to caller`.
    fn unwind_target(&mut self, operands: &mut Operands) -> Result<bool> {
        self.expect_word("unwind")?;
        if self.eat_word("to") {
            self.expect_word("caller").map(|()| false)
        } else {
            self.target(operands).map(|()| true)
        }
    }
}

//! Intrinsics on vectors and matrices.

use pointee_ir::Intrinsic::{self, *};
use pointee_ir::Type;

use super::IntrinsicCall;
use crate::fault::Check;
use crate::rule::Rule;

impl IntrinsicCall<'_> {
    pub(super) fn vector(&self, intrinsic: Intrinsic) -> Check {
        let (types, result) = (self.types, self.result);
        let last = || self.given(self.call.arguments.len().wrapping_sub(1));
        match intrinsic {
            VectorReduceAdd | VectorReduceMul | VectorReduceAnd | VectorReduceOr | VectorReduceXor
            | VectorReduceSmax | VectorReduceSmin | VectorReduceUmax | VectorReduceUmin => {
                ensure!(self.is_integral(last()), "this reduces integers")
            }
            VectorReduceFadd | VectorReduceFmul | VectorReduceFmax | VectorReduceFmin => {
                ensure!(self.is_floating(last()), "this reduces floats");
            }
            VectorPartialReduceAdd | VectorPartialReduceFadd => {
                ensure!(
                    self.length(last()).is_multiple_of(self.length(result)),
                    "the input needs a multiple of the sum's lanes"
                );
            }
            GetActiveLaneMask => self.expect_type("a lane of the mask", types.scalar(result), Type::I1)?,
            ExperimentalGetVectorLength => {
                ensure!(self.signed_literal(1) > Some(0), "the number of lanes must be positive")
            }
            Stepvector => {
                ensure!(types.int_bits(types.scalar(result)) >= Some(8), "steps need integers of at least 8 bits")
            }
            ExperimentalVectorMatch => {
                ensure!(
                    self.is_integral(self.given(0)) && !self.is_scalable(self.given(1)),
                    "this matches integers against a fixed number"
                );
                self.expect_type("a sought lane", types.scalar(self.given(1)), types.scalar(self.given(0)))?;
            }
            VectorInsert => self.subvector(result, self.given(1), self.literal(2))?,
            VectorExtract => self.subvector(self.given(0), result, self.literal(1))?,
            VectorSpliceLeft | VectorSpliceRight if self.rules.has(Rule::VariableSplices) => {}
            VectorSplice | ExperimentalVpSplice | VectorSpliceLeft | VectorSpliceRight
                if self.rules.has(Rule::SpliceOffsets) =>
            {
                self.splice(intrinsic)?
            }
            MatrixMultiply => {
                self.matrix(result, [2, 4])?;
                for (operand, shape) in [(self.given(0), [2, 3]), (self.given(1), [3, 4])] {
                    self.expect_type("an operand's element", types.scalar(operand), types.scalar(result))?;
                    if self.rules.has(Rule::MatrixOperands) {
                        self.matrix(operand, shape)?;
                    }
                }
            }
            MatrixTranspose => self.matrix(result, [1, 2])?,
            MatrixColumnMajorLoad => self.strided_matrix(result, 1)?,
            MatrixColumnMajorStore => self.strided_matrix(self.given(0), 2)?,
            _ => {}
        }
        Ok(())
    }

    /// The lanes of a vector, or for a scalable one the lanes per `vscale`.
    fn length(&self, vector: Type) -> u64 {
        self.types.lanes(vector).map_or(1, |(lanes, _)| lanes.into())
    }

    fn subvector(&self, whole: Type, part: Type, start: Option<u64>) -> Check {
        self.expect_type("a lane of the part", self.types.scalar(part), self.types.scalar(whole))?;
        let Some(start) = start.filter(|_| self.rules.has(Rule::SubvectorStarts)) else { return Ok(()) };
        ensure!(start.is_multiple_of(self.length(part)), "the part must start at a multiple of its length");
        let overruns = start.saturating_add(self.length(part)) > self.length(whole);
        forbid!(
            overruns && self.is_scalable(part) == self.is_scalable(whole),
            "the part reaches past the vector's end"
        );
        Ok(())
    }

    fn splice(&self, intrinsic: Intrinsic) -> Check {
        let scales = self.is_scalable(self.result)
            || matches!(intrinsic, VectorSplice | ExperimentalVpSplice)
                && self.rules.lacks(Rule::FixedSplicesDoNotScale);
        let scale = if scales { self.least_vscale(self.module.attrs[self.function.attrs].function) } else { 1 };
        let lanes = self.length(self.result).saturating_mul(scale).min(u32::MAX.into()) as i64;
        let offsets = match intrinsic {
            VectorSpliceLeft => 0..lanes,
            VectorSpliceRight => 0..lanes + 1,
            _ => -lanes..lanes,
        };
        ensure!(
            self.signed_literal(2).is_none_or(|offset| offsets.contains(&offset)),
            "the offset must be in {offsets:?}"
        );
        Ok(())
    }

    /// Checks a vector against the arguments that give its rows and columns.
    fn matrix(&self, vector: Type, shape: [usize; 2]) -> Check {
        let [rows, columns] = shape.map(|index| self.literal(index).unwrap_or(0));
        let fits = self.lane_bits(vector).is_some() && self.length(vector) == rows * columns;
        ensure!(
            fits || self.rules.lacks(Rule::MatrixShapes),
            "{} is no matrix of {rows} by {columns} numbers",
            self.spell(vector)
        );
        Ok(())
    }

    fn strided_matrix(&self, vector: Type, stride: usize) -> Check {
        self.matrix(vector, [stride + 2, stride + 3])?;
        if self.is_int_literal(self.call.arguments[stride]) {
            forbid!(
                self.rules.has(Rule::MatrixStrides) && self.lane_bits(self.given(stride)) > Some(64),
                "the stride can have at most 64 bits"
            );
            forbid!(
                self.literal(stride).is_some_and(|bytes| Some(bytes) < self.literal(stride + 2)),
                "the stride is less than a column"
            );
        }
        Ok(())
    }
}

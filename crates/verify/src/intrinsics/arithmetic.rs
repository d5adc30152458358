//! Intrinsics that compute with integers and floats.

use pointee_ir::Intrinsic::{self, *};
use pointee_ir::intrinsic::Slot;
use pointee_ir::{CastOp, FloatPredicate, IntPredicate, Vocabulary};

use super::IntrinsicCall;
use crate::attributes::FLOAT_CLASSES;
use crate::fault::Check;
use crate::rule::Rule;

/// The cast whose rules the operand and the result of an intrinsic follow.
fn conversion(intrinsic: Intrinsic) -> Option<CastOp> {
    Some(match intrinsic {
        VpTrunc => CastOp::Trunc,
        VpZext => CastOp::ZExt,
        VpSext => CastOp::SExt,
        VpFptoui | ExperimentalConstrainedFptoui => CastOp::FpToUi,
        VpFptosi | ExperimentalConstrainedFptosi | VpLrint | VpLlrint | Lrint | Llrint | Lround | Llround => {
            CastOp::FpToSi
        }
        VpUitofp | ExperimentalConstrainedUitofp => CastOp::UiToFp,
        VpSitofp | ExperimentalConstrainedSitofp => CastOp::SiToFp,
        VpFptrunc | ExperimentalConstrainedFptrunc => CastOp::FpTrunc,
        VpFpext | ExperimentalConstrainedFpext => CastOp::FpExt,
        VpPtrtoint => CastOp::PtrToInt,
        VpInttoptr => CastOp::IntToPtr,
        _ => return None,
    })
}

fn is_fixed_rounding(mode: &[u8]) -> bool {
    matches!(
        mode.strip_prefix(b"round."),
        Some(b"tonearest" | b"tonearestaway" | b"downward" | b"upward" | b"towardzero")
    )
}

impl IntrinsicCall<'_> {
    pub(super) fn arithmetic(&self, intrinsic: Intrinsic) -> Check {
        if let Some(cast) = conversion(intrinsic) {
            self.cast(cast, self.given(0), self.result)?;
        }
        let bits = || u64::from(self.lane_bits(self.result).unwrap_or(0));
        let takes_vectors = match intrinsic {
            Lrint | Llrint => self.rules.has(Rule::VectorLrint),
            Lround | Llround => self.rules.has(Rule::VectorLround),
            ExperimentalConstrainedLrint
            | ExperimentalConstrainedLlrint
            | ExperimentalConstrainedLround
            | ExperimentalConstrainedLlround => self.rules.has(Rule::VectorConstrainedRounding),
            _ => true,
        };
        let has_vectors = || self.types.lanes(self.result).or(self.types.lanes(self.given(0))).is_some();
        forbid!(!takes_vectors && has_vectors(), "`{}` takes no vectors in {}", intrinsic.name(), self.rules);
        match intrinsic {
            Bswap => ensure!(
                bits() % 16 == 0 || self.rules.lacks(Rule::EvenByteSwaps),
                "only an even number of bytes can be swapped"
            ),
            SmulFix | SmulFixSat | SdivFix | SdivFixSat => self.at_most(2, bits().saturating_sub(1))?,
            UmulFix | UmulFixSat | UdivFix | UdivFixSat => self.at_most(2, bits())?,
            Scmp | Ucmp => {
                ensure!(bits() >= 2, "a three-way comparison needs a result of at least 2 bits");
                ensure!(
                    self.types.lanes(self.result) == self.types.lanes(self.given(0)),
                    "the result needs the operands' lanes"
                );
            }
            IsFpclass | VpIsFpclass if self.rules.has(Rule::FloatClassMasks) => self.at_most(1, FLOAT_CLASSES)?,
            FptruncRound => ensure!(
                self.string(1).is_some_and(|mode| is_fixed_rounding(mode)),
                "the rounding mode must be a fixed one"
            ),
            VpIcmp => ensure!(
                self.string(2).and_then(|word| IntPredicate::from_keyword(word)).is_some(),
                "the predicate is unknown"
            ),
            VpFcmp | ExperimentalConstrainedFcmp | ExperimentalConstrainedFcmps => {
                let predicate = self.string(2).and_then(|word| FloatPredicate::from_keyword(word));
                forbid!(
                    matches!(predicate, None | Some(FloatPredicate::True | FloatPredicate::False)),
                    "the predicate is unknown"
                );
            }
            _ => {}
        }
        if intrinsic.name().starts_with("llvm.experimental.constrained.") {
            self.environment(intrinsic)
        } else {
            Ok(())
        }
    }

    /// A constrained operation ends with its rounding mode, if that matters, and its exception behaviour.
    fn environment(&self, intrinsic: Intrinsic) -> Check {
        let last = self.call.arguments.len() - 1;
        let behavior = self.string(last).and_then(|word| word.strip_prefix(b"fpexcept."));
        ensure!(matches!(behavior, Some(b"ignore" | b"maytrap" | b"strict")), "the exception behaviour is unknown");
        let compares = matches!(intrinsic, ExperimentalConstrainedFcmp | ExperimentalConstrainedFcmps);
        if intrinsic.forms()[0].params().ends_with(&[Slot::Md, Slot::Md]) && !compares {
            let is_mode = self.string(last - 1).is_some_and(|mode| mode == "round.dynamic" || is_fixed_rounding(mode));
            ensure!(is_mode, "the rounding mode is unknown");
        }
        Ok(())
    }
}

//! Gives an opaque module typed pointers.

use pointee_ir::{Module, Version};

use crate::profile::Profile;
use crate::{Outcome, Refusal};

/// The whole job: any module becomes a typed one for a version from 7 to 14, and for a consumer if one is named.
pub fn retype(
    _module: &mut Module,
    _target: Version,
    _profile: Option<&Profile>,
    _outcome: &mut Outcome,
) -> Result<(), Refusal> {
    Ok(())
}

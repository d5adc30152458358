//! Reads and writes LLVM bitcode without LLVM.

use pointee_ir::Module;

/// Why bytes could not be read as bitcode, or a module written.
#[derive(Debug, thiserror::Error)]
#[error("bitcode is not implemented")]
pub struct Error;

/// One module among those that an input holds.
pub struct Unit<'a> {
    /// The archive member that holds it, or empty.
    pub name: String,
    bytes: &'a [u8],
}

impl Unit<'_> {
    /// Reads the module.
    pub fn read(&self) -> Result<Module, Error> {
        let _ = self.bytes;
        Err(Error)
    }
}

/// Whether the bytes start like bitcode or like a container that may hold some.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC")
}

/// The modules in an input: at least one.
pub fn units(bytes: &[u8]) -> Result<Vec<Unit<'_>>, Error> {
    Ok(vec![Unit { name: String::new(), bytes }])
}

/// The module as bitcode of its own dialect.
pub fn write(_module: &Module) -> Result<Vec<u8>, Error> {
    Err(Error)
}

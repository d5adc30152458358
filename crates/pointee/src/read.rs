//! From bytes to verified modules.

use std::borrow::Cow;
use std::path::Path;

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8};
use pointee_bitcode::{ErrorKind, Unit};
use pointee_ir::{self as ir, Version};
use pointee_transform::upgrade::strip_debug_info_as;
use pointee_verify::{Findings, verify, verify_as_written};
use rayon::prelude::*;

use crate::target::version_in;
use crate::{Error, Excerpt, Log, Module, Result};

const HOW_TO_COMPILE: &str = "get IR with `clang -c -emit-llvm -g` or `rustc --emit=llvm-bc -g`";

/// Reads text, bitcode, and the object files, archives and containers that hold bitcode, each known by its content.
///
/// [`Module::read`] and [`Module::open`] use the default.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    rules: Option<Version>,
    destination: Option<Version>,
    pick: Option<String>,
}

impl Reader {
    /// Accepts only what this version of LLVM accepts, rather than what is valid in the input's own dialect.
    pub fn with_rules_of(self, llvm: u8) -> Result<Self> {
        let rules = version_in(Version::OLDEST..=Version::NEWEST, llvm, "the known rules are those of")?;
        Ok(Self { rules: Some(rules), ..self })
    }

    /// Also accepts what this version accepts, if it is newer than the input, and keeps the debug info that it keeps.
    pub fn converting_to(self, llvm: u8) -> Self {
        Self { destination: Some(Version(llvm).min(Version::NEWEST)), ..self }
    }

    /// Takes one module of an input that holds several, by its member's name or by its number from 0.
    pub fn picking(self, module: impl Into<String>) -> Self {
        Self { pick: Some(module.into()), ..self }
    }

    /// The bytes of a file, or of standard input for `-`.
    pub fn load(path: impl AsRef<Path>) -> Result<Vec<u8>> {
        let path = path.as_ref();
        crate::input::load(path).map_err(|source| Error::Read { path: path.into(), source })
    }

    /// Reads and verifies the one module of an input, or the one that was picked.
    pub fn read(&self, bytes: &[u8]) -> Result<Module> {
        if !pointee_bitcode::is_binary(bytes) {
            return self.parse(bytes);
        }
        match self.units(bytes)?.as_slice() {
            [unit] => self.decode(unit),
            units => Err(Error::SeveralModules(units.iter().map(|unit| unit.name.clone()).collect())),
        }
    }

    /// As [`read`](Self::read), from a file.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Module> {
        Ok(Module { file: Some(path.as_ref().display().to_string()), ..self.read(&Self::load(&path)?)? })
    }

    /// As [`read_all`](Self::read_all), from a file.
    pub fn open_all(&self, path: impl AsRef<Path>) -> Result<Vec<Module>> {
        let (modules, file) = (self.read_all(&Self::load(&path)?)?, Some(path.as_ref().display().to_string()));
        Ok(modules.into_iter().map(|module| Module { file: file.clone(), ..module }).collect())
    }

    /// Reads and verifies every module of an input, or the one that was picked.
    pub fn read_all(&self, bytes: &[u8]) -> Result<Vec<Module>> {
        if !pointee_bitcode::is_binary(bytes) {
            return Ok(vec![self.parse(bytes)?]);
        }
        // Collected in two steps so that the error, if any, is always the first one.
        let modules: Vec<_> = self.units(bytes)?.par_iter().map(|unit| self.decode(unit)).collect();
        modules.into_iter().collect()
    }

    fn units<'a>(&self, bytes: &'a [u8]) -> Result<Vec<Unit<'a>>> {
        let units = pointee_bitcode::units(bytes).map_err(unopened)?;
        let Some(pick) = &self.pick else { return Ok(units) };
        let names = units.iter().map(|unit| unit.name.clone()).collect();
        let picked = |(number, unit): &(usize, Unit)| unit.name == *pick || pick.parse() == Ok(*number);
        let units: Vec<_> = units.into_iter().enumerate().filter(picked).map(|(_, unit)| unit).collect();
        if units.len() == 1 { Ok(units) } else { Err(Error::SeveralModules(names)) }
    }

    fn decode(&self, unit: &Unit) -> Result<Module> {
        let member = if unit.name.is_empty() { String::new() } else { format!("in {}: ", unit.name) };
        let ir = unit.read().map_err(|error| Error::Bitcode(format!("{member}{error}")))?;
        let findings = self.verify(&ir, self.rules)?;
        Ok(Module { member: (!unit.name.is_empty()).then(|| unit.name.clone()), ..self.accept(ir, findings)? })
    }

    fn parse(&self, bytes: &[u8]) -> Result<Module> {
        if bytes.is_empty() {
            return Err(Error::NotIr {
                what: "it is empty".into(),
                advice: "see whether the step that made it failed",
            });
        }
        // PowerShell redirects output as UTF-16.
        let source = match Encoding::for_bom(bytes) {
            Some((encoding, _)) if encoding != UTF_8 => Cow::Owned(encoding.decode(bytes).0.into_owned().into_bytes()),
            _ => Cow::Borrowed(bytes),
        };
        let parse = |rules| {
            let ir = pointee_text::parse(&source, rules).map_err(|error| diagnose(&source, error))?;
            let findings = self.verify(&ir, rules)?;
            Ok::<_, Error>((ir, findings))
        };
        let (ir, findings) = match parse(self.rules)? {
            // Text can pass for older than it is, and then the newer grammar must accept it too.
            (ir, Findings { rules, .. }) if rules > ir.dialect.version => parse(Some(rules))?,
            parsed => parsed,
        };
        self.accept(ir, findings)
    }

    fn verify(&self, ir: &ir::Module, rules: Option<Version>) -> Result<Findings> {
        let own = ir.dialect.version;
        if let Some(destination) = self.destination.filter(|&version| rules.is_none() && version > own)
            && let Ok(findings) = verify(ir, destination)
        {
            return Ok(Findings { rules: own, ..findings });
        }
        let verdict = rules.map_or_else(|| verify_as_written(ir), |rules| verify(ir, rules));
        verdict.map_err(|fault| Error::invalid(ir, fault))
    }

    fn accept(&self, mut ir: ir::Module, findings: Findings) -> Result<Module> {
        let mut log = Log::default();
        if self.rules.is_none() && findings.rules < ir.dialect.version {
            let fault = verify(&ir, ir.dialect.version).expect_err("older rules are tried only after a fault");
            let (older, own, fault) = (findings.rules, ir.dialect.version, Error::invalid(&ir, fault));
            log.warnings.push(format!("the module is read as {older}, since {own} rejects it: {fault}"));
            ir.dialect.version = older;
        }
        if let Some(fault) = findings.debug_info {
            log.warnings.push(format!("the debug info is dropped: {}", Error::invalid(&ir, fault)));
            strip_debug_info_as(&mut ir, self.destination.unwrap_or(findings.rules).max(findings.rules));
            if let Some(fault) = self.verify(&ir, self.rules)?.debug_info {
                return Err(Error::invalid(&ir, fault));
            }
        }
        let is_repaired = self.rules.is_none() && findings.rules > ir.dialect.version;
        let module = Module::new(ir, log);
        // Bitcode that is valid only as a newer reader repairs it becomes what that reader makes of it.
        if is_repaired { module.convert(findings.rules.0) } else { Ok(module) }
    }
}

fn unopened(error: pointee_bitcode::Error) -> Error {
    match error.kind() {
        ErrorKind::NoBitcode { container } => Error::NotIr {
            what: format!("this {container} holds no bitcode"),
            advice: "build it with `clang -flto`, `clang -fembed-bitcode` or `rustc -Cembed-bitcode=yes`",
        },
        _ => Error::Bitcode(error.to_string()),
    }
}

/// Tells input that was never IR from IR with a mistake in it.
fn diagnose(source: &[u8], error: pointee_text::Error) -> Error {
    const SOURCE_CODE: [&str; 10] =
        ["#include", "#define", "#pragma", "//", "/*", "int ", "void ", "use ", "fn ", "pub "];
    let excerpt = Excerpt::new(source, error.span, 0);
    let what = if source[..source.len().min(256)].contains(&0) || source.len() < 4 {
        "it is neither text nor bitcode"
    } else if excerpt.column() == 1
        && SOURCE_CODE.iter().any(|start| excerpt.text.starts_with(start))
        && !has_ir(source)
    {
        "it looks like a program's source"
    } else {
        return Error::Syntax { message: error.message, excerpt };
    };
    Error::NotIr { what: what.into(), advice: HOW_TO_COMPILE }
}

fn has_ir(source: &[u8]) -> bool {
    source
        .lines()
        .any(|line| ["define ", "declare ", "target ", "@", "%", "!"].iter().any(|start| line.starts_with_str(start)))
}

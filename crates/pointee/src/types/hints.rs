//! Types that the user fixes.

use std::path::Path;

use pointee_analysis::pointee::{Hint, HintError, HintType, Pointees, recover, recover_with};
use pointee_ir as ir;

use super::Analysis;
use crate::{Error, Module, Reader, Result};

/// Types for some parameters, results, globals and fields. They outrank all evidence and spread like it.
///
/// ```text
/// # One to a line, with the type as C writes it.
/// on_event:context = struct session *
/// make_node:return = struct node *
/// registry         = struct plugin **
/// struct node:data = double *
/// ```
#[derive(Clone, Debug, Default)]
pub struct Hints(Vec<Line>);

#[derive(Clone, Debug)]
struct Line {
    number: usize,
    path: String,
    ty: String,
}

/// The hints that apply to one module, each with its place among all of them.
#[derive(Default)]
struct Resolved {
    pub hints: Vec<Hint>,
    origins: Vec<usize>,
}

impl Hints {
    /// Reads lines of `PATH = TYPE`. A path is one that [`Analysis::explain`] takes.
    pub fn parse(text: &str) -> Result<Self> {
        let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
        let lines = (1..).zip(lines).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let parse =
            |(number, line): (usize, &str)| match line.rsplit_once('=').map(|(path, ty)| [path, ty].map(str::trim)) {
                Some([path, ty]) if !path.is_empty() && !ty.is_empty() => {
                    Ok(Line { number, path: path.into(), ty: ty.into() })
                }
                _ => Err(Error::Hint {
                    line: number,
                    message: "expected `PATH = TYPE`, as in `main:argv = char **`".into(),
                }),
            };
        lines.map(parse).collect::<Result<_>>().map(Self)
    }

    /// Reads a file of hints.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&encoding_rs::UTF_8.decode(&Reader::load(path)?).0)
    }

    /// Finds what each hint names in each module. Every hint must name something in at least one.
    fn resolve(&self, modules: &[&ir::Module]) -> Result<Vec<Resolved>> {
        let mut resolved: Vec<_> = modules.iter().map(|_| Resolved::default()).collect();
        // The names of fields are themselves recovered.
        let analyses: Vec<_> = modules
            .iter()
            .filter(|_| !self.0.is_empty())
            .map(|&module| Analysis::new(module, recover(module)))
            .collect();
        for (origin, line) in self.0.iter().enumerate() {
            let (mut applies, mut first_error) = (false, None);
            for (analysis, own) in analyses.iter().zip(&mut resolved) {
                match analysis.pointer_at(&line.path) {
                    Ok(slot) => {
                        if let Some(earlier) = own.hints.iter().position(|hint| hint.slot == slot) {
                            return Err(line.error(format!(
                                "line {} has a hint for the same pointer",
                                self.0[own.origins[earlier]].number
                            )));
                        }
                        own.hints.push(Hint { slot, ty: HintType::Written(line.ty.clone()) });
                        own.origins.push(origin);
                        applies = true;
                    }
                    Err(error) => first_error = first_error.or(Some(error)),
                }
            }
            if let Some(error) = first_error.filter(|_| !applies) {
                return Err(line.error(error));
            }
        }
        Ok(resolved)
    }

    /// The hints for one module, known to be ones that can be followed.
    pub(crate) fn checked_for(&self, module: &Module) -> Result<Vec<Hint>> {
        let resolved = self.resolve(&[&module.ir])?.remove(0);
        if !resolved.hints.is_empty() {
            recover_with(&module.ir, &resolved.hints).map_err(|error| self.blame(&resolved, error))?;
        }
        Ok(resolved.hints)
    }

    /// Recovers the types of some modules, each with the hints that name something in it.
    pub(crate) fn recover_in(&self, modules: &[&ir::Module]) -> Result<Vec<Pointees>> {
        let recover = |(module, own): (&&ir::Module, Resolved)| {
            recover_with(module, &own.hints).map_err(|error| self.blame(&own, error))
        };
        modules.iter().zip(self.resolve(modules)?).map(recover).collect()
    }

    fn blame(&self, resolved: &Resolved, error: HintError) -> Error {
        self.0[resolved.origins[error.index]].error(error)
    }
}

impl Line {
    fn error(&self, message: impl ToString) -> Error {
        Error::Hint { line: self.number, message: message.to_string() }
    }
}

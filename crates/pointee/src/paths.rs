//! From the inputs that a build system names to files.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::{Error, Reader, Result};

/// The files of a folder that are taken.
const EXTENSIONS: [&str; 4] = ["o", "obj", "bc", "ll"];

/// One file among the inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputPath {
    /// Where it is.
    pub path: PathBuf,
    /// Its path within the folder that was named, or else its file name.
    pub name: PathBuf,
}

/// The files that some inputs stand for, in order.
///
/// A folder stands for each `.o`, `.obj`, `.bc` and `.ll` file below it. `@list` stands for the files and folders that
/// `list` names, separated by white space and quoted as in a shell.
pub fn input_paths(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<InputPath>> {
    let mut files = Vec::new();
    for input in inputs {
        let input = input.as_ref();
        match input.to_str().and_then(|name| name.strip_prefix('@')) {
            Some(list) if !input.exists() => {
                listed(list.as_ref())?.iter().try_for_each(|it| add(it.as_ref(), &mut files))?
            }
            _ => add(input, &mut files)?,
        }
    }
    Ok(files)
}

fn listed(list: &Path) -> Result<Vec<String>> {
    let text = encoding_rs::UTF_8.decode(&Reader::load(list)?).0.replace('\r', "\n");
    match shlex::split(&text) {
        Some(words) if !words.is_empty() => Ok(words),
        Some(_) => Err(Error::NotFound(format!("{} lists no file", list.display()))),
        None => Err(Error::NotFound(format!("{} has a quote that is not closed", list.display()))),
    }
}

fn add(input: &Path, files: &mut Vec<InputPath>) -> Result<()> {
    if !input.is_dir() {
        files.push(InputPath { path: input.into(), name: input.file_name().unwrap_or_default().into() });
        return Ok(());
    }
    let before = files.len();
    for entry in WalkDir::new(input).sort_by_file_name() {
        let path = entry.map_err(|error| Error::Read { path: input.into(), source: error.into() })?.into_path();
        if path.extension().is_some_and(|own| EXTENSIONS.iter().any(|it| own == *it)) && !path.is_dir() {
            let name = path.strip_prefix(input).expect("it was found in the folder").into();
            files.push(InputPath { path, name });
        }
    }
    if files.len() == before {
        return Err(Error::NotFound(format!("{} holds no .o, .obj, .bc or .ll file", input.display())));
    }
    Ok(())
}

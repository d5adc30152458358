//! The commands that ask about one pointer, field or global.

use std::fmt::Display;

use pointee::Result;
use pointee::types::Analysis;
use serde::Serialize;

use crate::console::{Console, Status};
use crate::input::{HintsFile, Inputs};
use crate::output;

/// List the objects that a pointer may point into, with offset, type and source line
#[derive(clap::Args)]
pub struct PointsTo {
    #[command(flatten)]
    question: Question,
}

/// List the code that may read or write a field or a global
#[derive(clap::Args)]
pub struct Accesses {
    #[command(flatten)]
    question: Question,
}

#[derive(clap::Args)]
struct Question {
    #[command(flatten)]
    inputs: Inputs,

    /// A global or STRUCT:field; for points-to also FUNCTION:%5, FUNCTION:variable, FUNCTION:0 or FUNCTION:return
    #[arg(required = true)]
    path: String,

    /// Write JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    hints: HintsFile,
}

impl Question {
    fn ask<T: Display + Serialize>(
        self,
        console: &Console,
        ask: impl Fn(&Analysis<'_>, &str) -> Result<T>,
    ) -> Result<Status> {
        let hints = self.hints.open()?;
        self.inputs.with_module(console, |module| {
            let answer = ask(&module.analyse_with(&hints)?, &self.path)?;
            let text = if self.json {
                serde_json::to_string(&answer).expect("an answer is plain data") + "\n"
            } else {
                answer.to_string()
            };
            output::write(console, None, |out| out.write_all(text.as_bytes()).map_err(output::failed))
        })
    }
}

impl PointsTo {
    pub fn run(self, console: &Console) -> Result<Status> {
        self.question.ask(console, |analysis, path| analysis.points_to(path))
    }
}

impl Accesses {
    pub fn run(self, console: &Console) -> Result<Status> {
        self.question.ask(console, |analysis, path| analysis.accesses(path))
    }
}

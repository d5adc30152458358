//! What the user sees on standard error: errors, warnings and progress.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use indicatif::{ProgressBar, ProgressStyle};
use pointee::{Error, Log, Module, catching_bugs};
use rayon::prelude::*;

/// Below this many bytes of input, starting threads costs more than they save.
const WORTH_THREADS: u64 = 32 << 10;
/// Above this many, the job lasts long enough to show that it is alive.
const WORTH_PROGRESS: u64 = 32 << 20;
/// How many modules of an archive a message lists.
const LISTED_MODULES: usize = 20;

/// The exit status. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done = 0,
    BadInput = 1,
    BadUsage = 2,
    Bug = 3,
}

pub struct Console {
    jobs: Option<NonZeroUsize>,
    verbose: bool,
    progress: ProgressBar,
}

impl Console {
    pub fn new(jobs: Option<NonZeroUsize>, verbose: bool) -> Self {
        Self { jobs, verbose, progress: ProgressBar::hidden() }
    }

    /// Starts as many threads, and as much of a progress bar, as these inputs deserve.
    pub fn prepare_for(&self, inputs: &[PathBuf]) {
        let size = |path: &PathBuf| {
            path.metadata().ok().filter(|file| file.is_file()).map_or(WORTH_THREADS, |file| file.len())
        };
        let bytes: u64 = inputs.iter().map(size).sum();
        let threads = self.jobs.map_or(usize::from(bytes < WORTH_THREADS), NonZeroUsize::get);
        // This fails only if the process has a pool already, and that one serves as well.
        let _ = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global();
        if (inputs.len() > 1 || bytes > WORTH_PROGRESS) && io::stderr().is_terminal() {
            let template = if inputs.len() > 1 { "{bar:30} {pos}/{len} {elapsed}" } else { "{spinner} {elapsed}" };
            self.progress.set_style(ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar()));
            self.progress.set_length(inputs.len() as u64);
            self.progress.set_draw_target(indicatif::ProgressDrawTarget::stderr());
            self.progress.enable_steady_tick(Duration::from_millis(100));
        }
    }

    /// Runs a job on each input in parallel, and returns the results in order.
    pub fn map<T: Send>(
        &self,
        inputs: &[PathBuf],
        job: impl Fn(&Path) -> pointee::Result<T> + Sync,
    ) -> Vec<pointee::Result<T>> {
        self.prepare_for(inputs);
        // The largest go first, so that no thread is left alone with one at the end.
        let mut queue: Vec<_> = inputs.iter().enumerate().collect();
        queue.sort_by_cached_key(|(_, input)| Reverse(input.metadata().map_or(0, |file| file.len())));
        let run = |(position, input): (usize, &PathBuf)| (position, self.counting(|| job(input)));
        let results: BTreeMap<_, _> = queue.into_iter().par_bridge().map(run).collect();
        results.into_values().collect()
    }

    /// Runs the job for one input, and moves the progress bar on.
    pub fn counting<T>(&self, job: impl FnOnce() -> pointee::Result<T>) -> pointee::Result<T> {
        let result = catching_bugs(job);
        self.progress.inc(1);
        result
    }

    /// Runs a job on each input, and reports on each. One that fails does not stop the others.
    pub fn for_each(&self, inputs: &[PathBuf], job: impl Fn(&Path) -> pointee::Result<Log> + Sync) -> Status {
        let report = |(input, result): (&PathBuf, pointee::Result<Log>)| match result {
            Ok(log) => self.log(Some(input), &log),
            Err(error) => self.error(Some(input), &error),
        };
        inputs.iter().zip(self.map(inputs, job)).map(report).max().unwrap_or(Status::Done)
    }

    /// Takes the progress bar off the terminal for good.
    pub fn end_progress(&self) {
        self.progress.finish_and_clear();
    }

    /// The messages of a linked module name their own files.
    pub fn log_of(&self, module: &Module) {
        self.log(module.file().map(Path::new), module.log());
    }

    pub fn log(&self, input: Option<&Path>, log: &Log) -> Status {
        let place = input.map_or(String::new(), |input| name(input) + ": ");
        let titled =
            |level: Level<'static>, text: &str| Group::with_title(level.primary_title(format!("{place}{text}")));
        log.warnings.iter().for_each(|warning| self.show(titled(Level::WARNING, warning)));
        log.notes.iter().for_each(|note| self.show(titled(Level::NOTE, note)));
        if self.verbose && !log.changes.is_empty() {
            let lines: Vec<_> = log
                .changes
                .iter()
                .map(|(change, count)| format!("{count:>8}  {}", plain(&change.to_string())))
                .collect();
            self.show(titled(Level::NOTE, &format!("what changed\n{}", lines.join("\n"))));
        }
        Status::Done
    }

    pub fn error(&self, input: Option<&Path>, error: &Error) -> Status {
        let input = input.map(name);
        let status = match error {
            Error::Write { source, .. } if source.kind() == io::ErrorKind::BrokenPipe => return Status::Done,
            Error::Argument(_) => Status::BadUsage,
            _ if error.is_bug() => Status::Bug,
            _ => Status::BadInput,
        };
        let title = match (error, &input) {
            (Error::Syntax { message, .. }, _) => message.clone(),
            (Error::Read { .. } | Error::Write { .. } | Error::Argument(_) | Error::Clash(_), _) | (_, None) => {
                error.to_string()
            }
            (_, Some(input)) => format!("{input}: {error}"),
        };
        let mut group = Group::with_title(Level::ERROR.primary_title(title));
        if let Some(excerpt) = error.excerpt() {
            let snippet = Snippet::source(&excerpt.text).line_start(excerpt.first_line).fold(false);
            let path = input.filter(|_| matches!(error, Error::Syntax { .. }));
            group = group.element(snippet.path(path).annotation(AnnotationKind::Primary.span(excerpt.span.clone())));
        }
        self.show(group.elements(advice(error).map(|advice| Level::HELP.message(advice))));
        status
    }

    fn show(&self, group: Group<'_>) {
        self.end_progress();
        let _ = writeln!(anstream::stderr(), "{}", Renderer::styled().render(&[group]));
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.end_progress();
    }
}

/// The next step that an error suggests.
fn advice(error: &Error) -> Option<String> {
    Some(match error {
        Error::NotIr { advice, .. } => (*advice).into(),
        Error::NeedsRetyping(llvm) => format!("run `pointee retype --llvm {llvm}` instead"),
        Error::AlreadyTyped => "make it opaque first, with `pointee convert --llvm 22`".into(),
        Error::SeveralModules(names) => {
            let listed = names.iter().take(LISTED_MODULES).enumerate();
            let lines: String = listed.map(|(number, name)| format!("\n{number:>4}  {}", plain(name))).collect();
            let rest = if names.len() > LISTED_MODULES { "\n   …" } else { "" };
            format!(
                "join them with `pointee link`, or pick one with `--module`, by its number or its name:{lines}{rest}"
            )
        }
        _ if error.is_bug() => "please report it, with the input and the command".into(),
        _ => return None,
    })
}

fn name(input: &Path) -> String {
    if input == "-" { "<stdin>".into() } else { plain(&input.to_string_lossy()) }
}

/// Text of the user's that cannot steer the terminal.
fn plain(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

//! Times the library's jobs on one module in memory, for `python3 -m bench` to set beside Python's and C's.
//!
//! Arguments: the job, the file and the number of runs. Prints the best time in seconds.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use pointee::types::{self, Filter};
use pointee::{Module, Target};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [job, file, runs, ..] = &arguments[..] else { return Err("usage: calls JOB FILE RUNS".into()) };
    let bytes = std::fs::read(file)?;
    let mut best = f64::INFINITY;
    for _ in 0..runs.parse()? {
        let start = Instant::now();
        match job.as_str() {
            "retype" => _ = black_box(Module::read(&bytes)?.retype(Target::default())?.to_text()),
            "types" => {
                types::write_json(&[Module::read(&bytes)?.analyse()], &Filter::default(), black_box(&mut Vec::new()))?
            }
            _ => return Err("the jobs are retype and types".into()),
        }
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!("{best}");
    Ok(())
}

//! Random programs from csmith, each for one machine, set of options and version.

use std::process::Command;

use pointee_oracle::{MACHINES, run};

use crate::trial::{self, Trial};
use crate::{Group, VERSIONS, flags, judge};

const PROGRAMS: usize = 2000;

#[test]
fn random_programs() {
    let machines: Vec<_> = MACHINES.iter().filter(|machine| machine.runs()).collect();
    let group = |seed: usize| {
        let machine = machines[seed % machines.len()];
        let versions: Vec<_> = VERSIONS.filter(|&version| version >= machine.since).collect();
        // A sanitizer would only report on csmith's own liberties.
        let is_suited = |flags: &&flags::Flags| flags.are_for(machine.name) && flags.for_linking().is_empty();
        let suited: Vec<_> = flags::CLANG.iter().filter(is_suited).collect();
        let round = seed / machines.len();
        let (flags, version) =
            (suited[(round + round / suited.len()) % suited.len()], versions[round % versions.len()]);
        Group { source: seed, name: format!("csmith-{seed}"), machine, flags, versions: vec![version] }
    };
    judge((0..PROGRAMS).map(group).collect(), 160, |group, scratch| {
        let source = scratch.path("random.c");
        // Some programs do not end. They give way to a seed from another range.
        for seed in (group.source..).step_by(1_000_000) {
            let mut csmith = Command::new("csmith");
            csmith.args(["--max-funcs", "6", "--seed", &seed.to_string(), "-o"]).arg(&source);
            // It takes pointers into packed structs, on which Arm's wider loads fault.
            csmith.args((seed % 3 > 0 || group.machine.name == "armv7").then_some("--no-packed-struct"));
            run(csmith.current_dir(scratch.path("")))?;
            let program = scratch.path("quick");
            run!("clang-22", "-w", "-I/usr/include/csmith", &source, "-o", &program)?;
            if run!("timeout", "0.3", &program).is_ok() {
                break;
            }
        }
        let module = trial::clang(group.machine, group.flags, &source, &["-I/usr/include/csmith"], scratch)?;
        Trial::new(group.machine, group.flags, module, Vec::new(), scratch)
    });
}

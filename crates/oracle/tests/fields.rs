//! The fields that clang's accesses are said to reach.

use pointee_oracle::{Checked, Scratch, programs, require, run};

#[test]
fn fields_are_named_as_the_source_names_them() -> Checked {
    for level in ["-O0", "-O1"] {
        let scratch = Scratch::default();
        let file = scratch.path("fields.bc");
        run!("clang-22", level, "-g", "-c", "-emit-llvm", programs("recovery").join("fields.c"), "-o", &file)?;
        let module = pointee::Module::open(file).unwrap();
        let analysis = module.analyse();
        let fields = analysis.function("set").unwrap().facts().fields;
        let written = fields.iter().filter(|entry| entry.fact.writes);
        let found: Vec<_> =
            written.map(|it| (it.line.as_ref().unwrap().line, &*it.fact.path, it.fact.size.unwrap())).collect();
        let expected = [
            (10, "u.f", 8),
            (11, "ready|kind", 1),
            (12, "stats[?].misses", 8),
            (13, "total", 16),
            (14, "", 16),
            (15, "users", 4),
        ];
        require!(found == expected, "at {level}: {found:?}");
    }
    Ok(())
}

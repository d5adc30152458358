//! Modules that between them need every record. A line that ends in `; FIRST..LAST` is only for those versions.

pub const MODULES: [(&str, &str); 3] = [
    ("globals", include_str!("globals.ll")),
    ("instructions", include_str!("instructions.ll")),
    ("debug", include_str!("debug.ll")),
];

/// The lines of a module that are for a version.
pub fn text_for(module: &str, version: u8) -> String {
    let applies = |line: &&str| {
        let Some((first, last)) = line.rsplit_once(" ; ").and_then(|(_, range)| range.split_once("..")) else {
            return true;
        };
        (first.parse().unwrap_or(0)..=last.parse().unwrap_or(u8::MAX)).contains(&version)
    };
    module.lines().filter(applies).flat_map(|line| [line, "\n"]).collect()
}

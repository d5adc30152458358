use pointee_ir::Version;

use super::{lowered, parse};
use crate::lower::defect::Defect;

fn check(defect: Defect) -> Result<(), String> {
    let name = format!("{defect:?} | ");
    let row = include_str!("defects.txt").lines().find_map(|row| row.strip_prefix(&name)).ok_or("it has no example")?;
    let [triple, sign, text] = row.splitn(3, " | ").collect::<Vec<_>>()[..] else { panic!("malformed: {row}") };
    let module = parse(triple, &text.replace(";;", "\n"))?;
    let last = defect.versions(module.triple.arch).ok_or("it is not for this machine")?.last;
    for (version, is_repaired) in [(last, true), (Version(last.0 + 1), false)] {
        let (Ok(result) | Err(result)) = lowered(&module, version);
        if result.contains(sign) != is_repaired {
            return Err(format!("for {version}:\n{result}"));
        }
    }
    Ok(())
}

#[test]
fn each_defect_is_seen_to_until_it_ends() {
    let faults = Defect::ALL.iter().filter_map(|&defect| Some(format!("{defect:?}: {}\n", check(defect).err()?)));
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "{faults}");
}

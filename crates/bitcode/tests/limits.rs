//! The table in the docs has the limits of the code.

#[test]
fn the_docs_list_every_limit_with_its_value() {
    let row = |line: &str| {
        let (name, rest) = line.strip_prefix("pub const ")?.split_once(':')?;
        Some(format!("| `{name}` | `{}` |", rest.split_once("= ")?.1.trim_end_matches(';')))
    };
    let limits: Vec<_> = include_str!("../../ir/src/limits.rs").lines().filter_map(row).collect();
    let rows: Vec<_> = include_str!("../../../docs/limits.md").lines().filter(|line| line.starts_with("| `")).collect();
    assert_eq!(limits.len(), rows.len());
    for (limit, row) in limits.iter().zip(rows) {
        assert!(row.starts_with(limit), "expected {limit} but found {row}");
    }
}

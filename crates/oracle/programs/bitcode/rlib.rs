// build: rustc --crate-type=rlib -g -Cembed-bitcode=yes -Ccodegen-units=1 $IN -o $OUT
// expect: @triple(|DW_LANG_Rust
#[unsafe(no_mangle)]
pub fn triple(n: Option<u128>) -> u128 {
    n.map_or(0, |n| n.wrapping_mul(3))
}

// build: clang-22 --target=x86_64-windows-msvc -c -fembed-bitcode $IN -o $OUT
// expect: @triple(
int triple(int n) { return 3 * n; }

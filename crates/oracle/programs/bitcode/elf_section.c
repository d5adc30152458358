// build: clang-22 -c -fembed-bitcode $IN -o $OUT
// expect: @triple(
int triple(int n) { return 3 * n; }

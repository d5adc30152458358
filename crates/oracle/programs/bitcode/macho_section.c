// build: clang-22 --target=arm64-apple-macos -c -fembed-bitcode $IN -o $OUT
// expect: @triple(
int triple(int n) { return 3 * n; }

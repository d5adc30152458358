// build: clang-22 --target=x86_64-apple-macos -c -g -emit-llvm $IN -o $OUT
// expect: @triple(
int triple(int n) { return 3 * n; }

// build: clang-22 -c -O1 -flto -ffat-lto-objects $IN -o $OUT
// expect: @triple(
int triple(int n) { return 3 * n; }

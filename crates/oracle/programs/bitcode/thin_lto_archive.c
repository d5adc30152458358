// build: clang-22 -c -O1 -flto=thin $IN -o a.o && llvm-ar-22 rcs $OUT a.o
// expect: @triple(
int triple(int n) { return 3 * n; }

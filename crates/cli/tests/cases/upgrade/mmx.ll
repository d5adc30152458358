; pointee convert -v --llvm 20
define x86_mmx @f(x86_mmx* %p) {
  %x = load x86_mmx, x86_mmx* %p
  ret x86_mmx %x
}

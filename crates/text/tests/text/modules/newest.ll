module asm "nop"
module asm(target_features: "+avx", target_cpu: "znver1") "vzeroall" "nop"

@bytes = global { b8, [2 x b8], <2 x b16> } { b8 -3, [2 x b8] c"ab", <2 x b16> splat (b16 7) }
@floats = global { float, half, double, double, x86_fp80, ppc_fp128 } { float 0.1, half f0x3C01, double -nan(0x5), double 0x1.8p+1, x86_fp80 +inf, ppc_fp128 0.1 }

define void @f(ptr dead_on_return(8) %p) flatten noipa denormal_fpenv(ieee|dynamic, float: preservesign) memory(read, target_mem: none) prefalign(16) {
  %a = atomicrmw fmaximumnum ptr %p, float 1.0 monotonic, align 4
  %b = uitofp nsz nneg i32 1 to float
  ret void
}

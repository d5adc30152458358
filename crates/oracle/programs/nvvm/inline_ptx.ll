; build: llvm-as-22 $IN -o $OUT
; arch: sm_90
; expect: barrier.red.and.aligned.pred|dp2a.lo.s32.s32|ldmatrix.sync.aligned.m8n8.x4|shf.l.clamp.b32|szext.clamp.s32|elect.sync
; An intrinsic of each shape that becomes inline PTX, which only the assembler can judge.
target triple = "nvptx64-nvidia-cuda"

define void @all(i1 %flag, i16 %short, i32 %int, i64 %long, float %float, double %double, half %half, bfloat %bfloat,
                 <2 x half> %halves, <2 x bfloat> %bfloats, ptr %generic, ptr addrspace(1) %global,
                 ptr addrspace(3) %shared, ptr addrspace(5) %local) {
  %r1 = call i32 @llvm.nvvm.activemask()
  store volatile i32 %r1, ptr %generic
  %r2 = call float @llvm.nvvm.add.rm.ftz.sat.f(float %float, float %float)
  store volatile float %r2, ptr %generic
  call void @llvm.nvvm.barrier.cluster.arrive()
  call void @llvm.nvvm.barrier.cluster.arrive.aligned()
  call void @llvm.nvvm.barrier.cluster.arrive.relaxed()
  call void @llvm.nvvm.barrier.cluster.wait()
  call void @llvm.nvvm.barrier.cluster.wait.aligned()
  call void @llvm.nvvm.barrier.cta.arrive.aligned.count(i32 %int, i32 %int)
  call void @llvm.nvvm.barrier.cta.arrive.count(i32 %int, i32 %int)
  %r3 = call i1 @llvm.nvvm.barrier.cta.red.and.aligned.all(i32 %int, i1 %flag)
  store volatile i1 %r3, ptr %generic
  %r4 = call i1 @llvm.nvvm.barrier.cta.red.and.aligned.count(i32 %int, i32 %int, i1 %flag)
  store volatile i1 %r4, ptr %generic
  %r5 = call i1 @llvm.nvvm.barrier.cta.red.or.aligned.all(i32 %int, i1 %flag)
  store volatile i1 %r5, ptr %generic
  %r6 = call i1 @llvm.nvvm.barrier.cta.red.or.aligned.count(i32 %int, i32 %int, i1 %flag)
  store volatile i1 %r6, ptr %generic
  %r7 = call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32 %int, i1 %flag)
  store volatile i32 %r7, ptr %generic
  %r8 = call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.count(i32 %int, i32 %int, i1 %flag)
  store volatile i32 %r8, ptr %generic
  call void @llvm.nvvm.barrier.cta.sync.aligned.count(i32 %int, i32 %int)
  %r9 = call i32 @llvm.nvvm.bmsk.clamp(i32 %int, i32 %int)
  store volatile i32 %r9, ptr %generic
  call void @llvm.nvvm.cp.async.ca.shared.global.16(ptr addrspace(3) %shared, ptr addrspace(1) %global)
  call void @llvm.nvvm.cp.async.ca.shared.global.16.s(ptr addrspace(3) %shared, ptr addrspace(1) %global, i32 %int)
  call void @llvm.nvvm.cp.async.cg.shared.global.16(ptr addrspace(3) %shared, ptr addrspace(1) %global)
  call void @llvm.nvvm.cp.async.cg.shared.global.16.s(ptr addrspace(3) %shared, ptr addrspace(1) %global, i32 %int)
  call void @llvm.nvvm.cp.async.commit.group()
  call void @llvm.nvvm.cp.async.mbarrier.arrive(ptr %generic)
  call void @llvm.nvvm.cp.async.wait.all()
  call void @llvm.nvvm.cp.async.wait.group(i32 1)
  %r10 = call float @llvm.nvvm.div.full(float %float, float %float)
  store volatile float %r10, ptr %generic
  %r11 = call { i32, i1 } @llvm.nvvm.elect.sync(i32 %int)
  store volatile { i32, i1 } %r11, ptr %generic
  %r12 = call bfloat @llvm.nvvm.f2bf16.rn(float %float)
  store volatile bfloat %r12, ptr %generic
  %r13 = call half @llvm.nvvm.f2f16.rn(float %float)
  store volatile half %r13, ptr %generic
  %r14 = call i32 @llvm.nvvm.f2tf32.rn(float %float)
  store volatile i32 %r14, ptr %generic
  call void @llvm.nvvm.fence.proxy.alias()
  call void @llvm.nvvm.fence.sc.cluster()
  %r15 = call <2 x bfloat> @llvm.nvvm.ff2bf16x2.rn(float %float, float %float)
  store volatile <2 x bfloat> %r15, ptr %generic
  %r16 = call <2 x half> @llvm.nvvm.ff2f16x2.rn(float %float, float %float)
  store volatile <2 x half> %r16, ptr %generic
  %r17 = call float @llvm.nvvm.fma.rm.ftz.sat.f(float %float, float %float, float %float)
  store volatile float %r17, ptr %generic
  %r18 = call bfloat @llvm.nvvm.fma.rn.bf16(bfloat %bfloat, bfloat %bfloat, bfloat %bfloat)
  store volatile bfloat %r18, ptr %generic
  %r19 = call <2 x bfloat> @llvm.nvvm.fma.rn.bf16x2(<2 x bfloat> %bfloats, <2 x bfloat> %bfloats, <2 x bfloat> %bfloats)
  store volatile <2 x bfloat> %r19, ptr %generic
  %r20 = call half @llvm.nvvm.fma.rn.f16(half %half, half %half, half %half)
  store volatile half %r20, ptr %generic
  %r21 = call <2 x half> @llvm.nvvm.fma.rn.f16x2(<2 x half> %halves, <2 x half> %halves, <2 x half> %halves)
  store volatile <2 x half> %r21, ptr %generic
  %r22 = call bfloat @llvm.nvvm.fmax.bf16(bfloat %bfloat, bfloat %bfloat)
  store volatile bfloat %r22, ptr %generic
  %r23 = call <2 x bfloat> @llvm.nvvm.fmax.bf16x2(<2 x bfloat> %bfloats, <2 x bfloat> %bfloats)
  store volatile <2 x bfloat> %r23, ptr %generic
  %r24 = call half @llvm.nvvm.fmax.f16(half %half, half %half)
  store volatile half %r24, ptr %generic
  %r25 = call <2 x half> @llvm.nvvm.fmax.f16x2(<2 x half> %halves, <2 x half> %halves)
  store volatile <2 x half> %r25, ptr %generic
  %r26 = call float @llvm.nvvm.fmax.ftz.nan.f(float %float, float %float)
  store volatile float %r26, ptr %generic
  %r27 = call bfloat @llvm.nvvm.fmin.bf16(bfloat %bfloat, bfloat %bfloat)
  store volatile bfloat %r27, ptr %generic
  %r28 = call <2 x bfloat> @llvm.nvvm.fmin.bf16x2(<2 x bfloat> %bfloats, <2 x bfloat> %bfloats)
  store volatile <2 x bfloat> %r28, ptr %generic
  %r29 = call half @llvm.nvvm.fmin.f16(half %half, half %half)
  store volatile half %r29, ptr %generic
  %r30 = call <2 x half> @llvm.nvvm.fmin.f16x2(<2 x half> %halves, <2 x half> %halves)
  store volatile <2 x half> %r30, ptr %generic
  %r31 = call float @llvm.nvvm.fmin.ftz.nan.f(float %float, float %float)
  store volatile float %r31, ptr %generic
  %r32 = call i32 @llvm.nvvm.fshl.clamp.i32(i32 %int, i32 %int, i32 %int)
  store volatile i32 %r32, ptr %generic
  %r33 = call i32 @llvm.nvvm.fshr.clamp.i32(i32 %int, i32 %int, i32 %int)
  store volatile i32 %r33, ptr %generic
  %r34 = call i32 @llvm.nvvm.getctarank(ptr %generic)
  store volatile i32 %r34, ptr %generic
  call void @llvm.nvvm.griddepcontrol.launch.dependents()
  %r35 = call i32 @llvm.nvvm.idp2a.s.s(i32 %int, i32 %int, i1 1, i32 %int)
  store volatile i32 %r35, ptr %generic
  %r36 = call i32 @llvm.nvvm.idp4a.s.s(i32 %int, i32 %int, i32 %int)
  store volatile i32 %r36, ptr %generic
  %r37 = call i1 @llvm.nvvm.is_explicit_cluster()
  store volatile i1 %r37, ptr %generic
  %r38 = call i32 @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x1.b16.p0(ptr %generic)
  store volatile i32 %r38, ptr %generic
  %r39 = call { i32, i32 } @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x2.b16.p0(ptr %generic)
  store volatile { i32, i32 } %r39, ptr %generic
  %r40 = call { i32, i32, i32, i32 } @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x4.b16.p0(ptr %generic)
  store volatile { i32, i32, i32, i32 } %r40, ptr %generic
  %r41 = call ptr @llvm.nvvm.mapa(ptr %generic, i32 %int)
  store volatile ptr %r41, ptr %generic
  %r42 = call i64 @llvm.nvvm.mbarrier.arrive(ptr %generic)
  store volatile i64 %r42, ptr %generic
  %r43 = call i64 @llvm.nvvm.mbarrier.arrive.drop.noComplete(ptr %generic, i32 %int)
  store volatile i64 %r43, ptr %generic
  call void @llvm.nvvm.mbarrier.init(ptr %generic, i32 %int)
  call void @llvm.nvvm.mbarrier.inval(ptr %generic)
  %r44 = call i32 @llvm.nvvm.mbarrier.pending.count(i64 %long)
  store volatile i32 %r44, ptr %generic
  %r45 = call i1 @llvm.nvvm.mbarrier.test.wait(ptr %generic, i64 %long)
  store volatile i1 %r45, ptr %generic
  call void @llvm.nvvm.nanosleep(i32 %int)
  %r46 = call bfloat @llvm.nvvm.neg.bf16(bfloat %bfloat)
  store volatile bfloat %r46, ptr %generic
  %r47 = call <2 x bfloat> @llvm.nvvm.neg.bf16x2(<2 x bfloat> %bfloats)
  store volatile <2 x bfloat> %r47, ptr %generic
  call void @llvm.nvvm.prefetch.L1(ptr %generic)
  call void @llvm.nvvm.prefetch.L2(ptr %generic)
  call void @llvm.nvvm.prefetch.global.L1(ptr addrspace(1) %global)
  call void @llvm.nvvm.prefetch.local.L1(ptr addrspace(5) %local)
  call void @llvm.nvvm.prefetchu.L1(ptr %generic)
  %r48 = call i32 @llvm.nvvm.prmt.b4e(i32 %int, i32 %int, i32 %int)
  store volatile i32 %r48, ptr %generic
  %r49 = call i32 @llvm.nvvm.prmt.ecl(i32 %int, i32 %int)
  store volatile i32 %r49, ptr %generic
  %r50 = call float @llvm.nvvm.rcp.approx.ftz.f(float %float)
  store volatile float %r50, ptr %generic
  %r51 = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctaid.x()
  store volatile i32 %r51, ptr %generic
  %r52 = call i32 @llvm.nvvm.read.ptx.sreg.clusterid.x()
  store volatile i32 %r52, ptr %generic
  %r53 = call i32 @llvm.nvvm.read.ptx.sreg.dynamic_smem_size()
  store volatile i32 %r53, ptr %generic
  %r54 = call i64 @llvm.nvvm.read.ptx.sreg.globaltimer()
  store volatile i64 %r54, ptr %generic
  %r55 = call i32 @llvm.nvvm.read.ptx.sreg.globaltimer.lo()
  store volatile i32 %r55, ptr %generic
  %r56 = call i32 @llvm.nvvm.read.ptx.sreg.nclusterid.x()
  store volatile i32 %r56, ptr %generic
  %r57 = call i32 @llvm.nvvm.read.ptx.sreg.total_smem_size()
  store volatile i32 %r57, ptr %generic
  %r58 = call i32 @llvm.nvvm.redux.sync.add(i32 %int, i32 %int)
  store volatile i32 %r58, ptr %generic
  %r59 = call double @llvm.nvvm.rsqrt.approx.ftz.d(double %double)
  store volatile double %r59, ptr %generic
  %r60 = call i32 @llvm.nvvm.sext.clamp(i32 %int, i32 %int)
  store volatile i32 %r60, ptr %generic
  %r61 = call { float, i1 } @llvm.nvvm.shfl.sync.bfly.f32p(i32 %int, float %float, i32 %int, i32 %int)
  store volatile { float, i1 } %r61, ptr %generic
  %r62 = call { i32, i1 } @llvm.nvvm.shfl.sync.bfly.i32p(i32 %int, i32 %int, i32 %int, i32 %int)
  store volatile { i32, i1 } %r62, ptr %generic
  call void @llvm.nvvm.stmatrix.sync.aligned.m8n8.x1.b16.p0(ptr %generic, i32 %int)
  call void @llvm.nvvm.stmatrix.sync.aligned.m8n8.x2.b16.p0(ptr %generic, i32 %int, i32 %int)
  call void @llvm.nvvm.stmatrix.sync.aligned.m8n8.x4.b16.p0(ptr %generic, i32 %int, i32 %int, i32 %int, i32 %int)
  %r63 = call i32 @llvm.nvvm.zext.clamp(i32 %int, i32 %int)
  store volatile i32 %r63, ptr %generic
  ret void
}

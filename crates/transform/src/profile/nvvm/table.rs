//! What becomes of each `llvm.nvvm.*` intrinsic. One without a row is refused, since libnvvm would leave it as a
//! call of a function that does not exist.

use Rule::*;

/// How libnvvm is given an intrinsic.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    Keep,
    /// It has the same signature under this name.
    Rename(&'static str),
    /// It is an `addrspacecast`.
    Cast,
    /// `barrier0`, or else `barrier.n`.
    Barrier,
    /// `barrier0.popc` and its kin on barrier 0, and else this PTX.
    Reduction(&'static str),
    /// PTX that [`matrix::template`](super::matrix::template) makes.
    Matrix,
    /// PTX that only computes its result. See [`ptx::inline`](super::ptx::inline) for the notation.
    Pure(&'static str),
    /// PTX that touches memory or other threads, or whose result changes with time.
    Effect(&'static str),
}

/// The rule for a name that lacks `llvm.nvvm.` and any pointer types, and what the `*` in its pattern stands for.
pub(super) fn rule(name: &str) -> Option<(Rule, &str)> {
    let matches = |pattern: &str| match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start)?.strip_suffix(end),
        None => (name == pattern).then_some(""),
    };
    ROWS.iter().find_map(|&(patterns, rule)| Some((rule, patterns.split_whitespace().find_map(matches)?)))
}

/// Patterns with their rule. The first that matches counts.
#[rustfmt::skip]
const ROWS: &[(&str, Rule)] = &[
    // Special registers
    ("read.ptx.sreg.cluster.*", Pure("mov.u32 $0, %cluster_*;")),
    ("read.ptx.sreg.clusterid.*", Pure("mov.u32 $0, %clusterid.*;")),
    ("read.ptx.sreg.nclusterid.*", Pure("mov.u32 $0, %nclusterid.*;")),
    ("read.ptx.sreg.*_smem_size", Pure("mov.u32 $0, %*_smem_size;")),
    ("read.ptx.sreg.globaltimer", Effect("mov.u64 $0, %globaltimer;")),
    ("read.ptx.sreg.globaltimer.lo", Effect("mov.u32 $0, %globaltimer_lo;")),
    ("is_explicit_cluster", Pure("{ .reg .pred p; mov.pred p, %is_explicit_cluster; selp.u32 $0, 1, 0, p; }")),
    ("read.ptx.sreg.tid.* read.ptx.sreg.ntid.* read.ptx.sreg.ctaid.* read.ptx.sreg.nctaid.* read.ptx.sreg.gridid
      read.ptx.sreg.lane* read.ptx.sreg.warp* read.ptx.sreg.nwarpid read.ptx.sreg.*smid read.ptx.sreg.clock*
      read.ptx.sreg.envreg* read.ptx.sreg.pm*", Keep),

    // Barriers and fences
    ("barrier.cta.sync.aligned.all bar.sync", Barrier),
    ("barrier.cta.sync.all", Rename("llvm.nvvm.barrier.sync")),
    ("barrier.cta.sync.count", Rename("llvm.nvvm.barrier.sync.cnt")),
    ("barrier.cta.sync.aligned.count barrier", Effect("bar.sync $0, $1;")),
    ("barrier.cta.arrive*.count", Effect("barrier.arrive* $0, $1;")),
    ("barrier.cta.red.popc*.all",
        Reduction("{ .reg .pred p; setp.ne.u32 p, $2, 0; barrier.red.popc*.u32 $0, $1, p; }")),
    ("barrier.cta.red.popc*.count",
        Effect("{ .reg .pred p; setp.ne.u32 p, $3, 0; barrier.red.popc*.u32 $0, $1, $2, p; }")),
    ("barrier.cta.red.*.all",
        Reduction("{ .reg .pred p; setp.ne.u32 p, $2, 0; barrier.red.*.pred p, $1, p; selp.u32 $0, 1, 0, p; }")),
    ("barrier.cta.red.*.count",
        Effect("{ .reg .pred p; setp.ne.u32 p, $3, 0; barrier.red.*.pred p, $1, $2, p; selp.u32 $0, 1, 0, p; }")),
    ("barrier.cluster.*", Effect("barrier.cluster.*;")),
    ("fence.sc.cluster", Effect("fence.sc.cluster;")),
    ("fence.proxy.alias", Effect("fence.proxy.alias;")),
    ("fence.proxy.async.shared_*", Effect("fence.proxy.async.shared::*;")),
    ("fence.proxy.async", Effect("fence.proxy.async;")),
    ("fence.proxy.async.global", Effect("fence.proxy.async.global;")),
    ("griddepcontrol.wait", Effect("griddepcontrol.wait;")),
    ("griddepcontrol.launch.dependents", Effect("griddepcontrol.launch_dependents;")),
    ("mbarrier.init mbarrier.init.shared", Effect("mbarrier.init~.b64 [$0], $1;")),
    ("mbarrier.inval mbarrier.inval.shared", Effect("mbarrier.inval~.b64 [$0];")),
    ("mbarrier.arrive mbarrier.arrive.shared", Effect("mbarrier.arrive~.b64 $0, [$1];")),
    ("mbarrier.arrive.drop mbarrier.arrive.drop.shared", Effect("mbarrier.arrive_drop~.b64 $0, [$1];")),
    ("mbarrier.arrive.noComplete*", Effect("mbarrier.arrive.noComplete~.b64 $0, [$1], $2;")),
    ("mbarrier.arrive.drop.noComplete*", Effect("mbarrier.arrive_drop.noComplete~.b64 $0, [$1], $2;")),
    ("mbarrier.test.wait mbarrier.test.wait.shared",
        Effect("{ .reg .pred p; mbarrier.test_wait~.b64 p, [$1], $2; selp.u32 $0, 1, 0, p; }")),
    ("mbarrier.pending.count", Pure("mbarrier.pending_count.b64 $0, $1;")),
    ("barrier0* barrier.n barrier.sync* bar.warp.sync membar.*", Keep),

    // Warps
    ("activemask", Effect("activemask.b32 $0;")),
    ("elect.sync", Effect("{ .reg .pred p; elect.sync $0|p, $2; selp.u32 $1, 1, 0, p; }")),
    ("shfl.sync.*.i32p shfl.sync.*.f32p",
        Effect("{ .reg .pred p; shfl.sync.*.b32 $0|p, $3, $4, $5, $2; selp.u32 $1, 1, 0, p; }")),
    ("redux.sync.add", Effect("redux.sync.add.s32 $0, $1, $2;")),
    ("redux.sync.u*", Effect("redux.sync.*.u32 $0, $1, $2;")),
    ("redux.sync.m*", Effect("redux.sync.m*.s32 $0, $1, $2;")),
    ("redux.sync.and", Effect("redux.sync.and.b32 $0, $1, $2;")),
    ("redux.sync.*or", Effect("redux.sync.*or.b32 $0, $1, $2;")),
    ("shfl.*32 vote.* match.*", Keep),

    // Memory
    ("cp.async.c*.shared.global.4", Effect("cp.async.c*.shared.global [$0], [$1], 4;")),
    ("cp.async.c*.shared.global.8", Effect("cp.async.c*.shared.global [$0], [$1], 8;")),
    ("cp.async.c*.shared.global.16", Effect("cp.async.c*.shared.global [$0], [$1], 16;")),
    ("cp.async.c*.shared.global.4.s", Effect("cp.async.c*.shared.global [$0], [$1], 4, $2;")),
    ("cp.async.c*.shared.global.8.s", Effect("cp.async.c*.shared.global [$0], [$1], 8, $2;")),
    ("cp.async.c*.shared.global.16.s", Effect("cp.async.c*.shared.global [$0], [$1], 16, $2;")),
    ("cp.async.commit.group", Effect("cp.async.commit_group;")),
    ("cp.async.wait.group", Effect("cp.async.wait_group #0;")),
    ("cp.async.wait.all", Effect("cp.async.wait_all;")),
    ("cp.async.mbarrier.arrive*.shared cp.async.mbarrier.arrive*", Effect("cp.async.mbarrier.arrive*~.b64 [$0];")),
    ("prefetch.L1 prefetch.global.L1 prefetch.local.L1", Effect("prefetch~.L1 [$0];")),
    ("prefetch.L2 prefetch.global.L2 prefetch.local.L2", Effect("prefetch~.L2 [$0];")),
    ("prefetch.global.L2.evict.*", Effect("prefetch.global.L2::evict_* [$0];")),
    ("prefetchu.L1", Effect("prefetchu.L1 [$0];")),
    ("mapa", Pure("mapa.u64 $0, $1, $2;")),
    ("getctarank", Pure("getctarank.u64 $0, $1;")),
    ("ptr.gen.to.param", Keep),
    ("ptr.gen.to.* ptr.*.to.gen", Cast),
    ("atomic.* ldg.global.* ldu.global.* isspacep.* istypep.* texsurf.handle.internal", Keep),
    ("tex.* tld4.* txq.* suld.* sust.* suq.*", Keep),

    // Matrices
    ("ldmatrix.sync.aligned.m8n8.x1*.b16", Effect("ldmatrix.sync.aligned.m8n8.x1*~.b16 {$0}, [$1];")),
    ("ldmatrix.sync.aligned.m8n8.x2*.b16", Effect("ldmatrix.sync.aligned.m8n8.x2*~.b16 {$0, $1}, [$2];")),
    ("ldmatrix.sync.aligned.m8n8.x4*.b16", Effect("ldmatrix.sync.aligned.m8n8.x4*~.b16 {$0, $1, $2, $3}, [$4];")),
    ("stmatrix.sync.aligned.m8n8.x1*.b16", Effect("stmatrix.sync.aligned.m8n8.x1*~.b16 [$0], {$1};")),
    ("stmatrix.sync.aligned.m8n8.x2*.b16", Effect("stmatrix.sync.aligned.m8n8.x2*~.b16 [$0], {$1, $2};")),
    ("stmatrix.sync.aligned.m8n8.x4*.b16", Effect("stmatrix.sync.aligned.m8n8.x4*~.b16 [$0], {$1, $2, $3, $4};")),
    ("wmma.*", Matrix),
    ("hmma.* imma.* bmma.* dmma.*", Keep),

    // Integers
    ("idp4a.*.s", Pure("dp4a.*32.s32 $0, $1, $2, $3;")),
    ("idp4a.*.u", Pure("dp4a.*32.u32 $0, $1, $2, $3;")),
    ("idp2a.*.s", Pure("{ .reg .b32 b; shr.b32 b, $2, #3 << 4; dp2a.lo.*32.s32 $0, $1, b, $4; }")),
    ("idp2a.*.u", Pure("{ .reg .b32 b; shr.b32 b, $2, #3 << 4; dp2a.lo.*32.u32 $0, $1, b, $4; }")),
    ("fsh*.clamp.i32", Pure("shf.*.clamp.b32 $0, $2, $1, $3;")),
    ("bmsk.*", Pure("bmsk.*.b32 $0, $1, $2;")),
    ("sext.*", Pure("szext.*.s32 $0, $1, $2;")),
    ("zext.*", Pure("szext.*.u32 $0, $1, $2;")),
    ("prmt.*4e", Pure("prmt.b32.*4e $0, $1, $2, $3;")),
    ("prmt.*", Pure("prmt.b32.* $0, $1, 0, $2;")),
    ("prmt fns flo.* sad.* mul24.* mulhi.* rotate.* swap.lo.hi.b64 brev32 brev64 clz.* popc.* abs.i abs.ll
      min.* max.* move.i* move.ptr", Keep),

    // Floating point
    ("fabs.f32", Rename("llvm.nvvm.fabs.f")),
    ("fabs.f64", Rename("llvm.nvvm.fabs.d")),
    ("fabs.ftz.f32", Rename("llvm.nvvm.fabs.ftz.f")),
    ("ex2.approx.f32", Rename("llvm.nvvm.ex2.approx.f")),
    ("ex2.approx.f64", Rename("llvm.nvvm.ex2.approx.d")),
    ("ex2.approx.ftz.f32", Rename("llvm.nvvm.ex2.approx.ftz.f")),
    ("fabs.v2*", Pure("abs.*x2 $0, $1;")),
    ("fabs.ftz.v2*", Pure("abs.ftz.*x2 $0, $1;")),
    ("fabs.*16", Pure("abs.*16 $0, $1;")),
    ("neg.*", Pure("neg.* $0, $1;")),
    ("ex2.approx.v2*", Pure("ex2.approx.*x2 $0, $1;")),
    ("ex2.approx.ftz.v2*", Pure("ex2.approx.ftz.*x2 $0, $1;")),
    ("ex2.approx.*16", Pure("ex2.approx.*16 $0, $1;")),
    ("ex2.approx.f16x2", Pure("ex2.approx.f16x2 $0, $1;")),
    ("tanh.approx.f32", Pure("tanh.approx.f32 $0, $1;")),
    ("div.full*", Pure("div.full*.f32 $0, $1, $2;")),
    ("rcp.approx.ftz.f", Pure("rcp.approx.ftz.f32 $0, $1;")),
    ("rsqrt.approx.ftz.d", Pure("rsqrt.approx.ftz.f64 $0, $1;")),
    ("add.*.sat.f", Pure("add.*.sat.f32 $0, $1, $2;")),
    ("fma.*.sat.f", Pure("fma.*.sat.f32 $0, $1, $2, $3;")),
    ("fmin.f fmin.d fmin.ftz.f fmax.f fmax.d fmax.ftz.f", Keep),
    ("fma.*.f fma.*.d", Keep),
    ("fma.*", Pure("fma.* $0, $1, $2, $3;")),
    ("fm*.f", Pure("m*.f32 $0, $1, $2;")),
    ("fm*", Pure("m* $0, $1, $2;")),
    ("f2bf16.*", Pure("cvt.*.bf16.f32 $0, $1;")),
    ("f2f16.*", Pure("cvt.*.f16.f32 $0, $1;")),
    ("f2tf32.*", Pure("cvt.*.tf32.f32 $0, $1;")),
    ("ff2bf16x2.*", Pure("cvt.*.bf16x2.f32 $0, $1, $2;")),
    ("ff2f16x2.*", Pure("cvt.*.f16x2.f32 $0, $1, $2;")),
    ("add.*.f add.*.d mul.*.f mul.*.d div.*.f div.*.d rcp.* sqrt.* rsqrt.* ex2.* lg2.* sin.* cos.* fabs.* floor.* ceil.*
      trunc.* round.* saturate.* d2* f2h.* f2i.* f2ui.* f2ll.* f2ull.* h2f i2d.* i2f.* ui2* ll2* ull2* lohi.i2d
      bitcast.*", Keep),

    // The rest
    ("readcyclecounter", Rename("llvm.nvvm.read.ptx.sreg.clock64")),
    ("nanosleep", Effect("nanosleep.u32 $0;")),
    ("reflect", Rename("__nvvm_reflect")),
    ("exit compiler.* setmaxnreg.*", Keep),
];

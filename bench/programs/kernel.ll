; One step of a particle simulation, as a front end for GPUs writes it.
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.particle = type { [3 x float], [3 x float], i32 }
%struct.world = type { ptr, ptr, i32, float }

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
declare i32 @llvm.smax.i32(i32, i32)

define ptx_kernel void @advance(ptr noundef readonly captures(none) %world) nounwind {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %width = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %first = mul i32 %block, %width
  %index = add i32 %first, %thread
  %count.field = getelementptr inbounds nuw %struct.world, ptr %world, i64 0, i32 2
  %count = load i32, ptr %count.field, align 8
  %inside = icmp ult i32 %index, %count
  br i1 %inside, label %move, label %done

move:
  %particles = load ptr, ptr %world, align 8
  %wide = zext nneg i32 %index to i64
  %particle = getelementptr inbounds nuw %struct.particle, ptr %particles, i64 %wide
  %step.field = getelementptr inbounds nuw i8, ptr %world, i64 20
  %step = load float, ptr %step.field, align 4
  %speed.field = getelementptr inbounds nuw i8, ptr %particle, i64 12
  %speed = load float, ptr %speed.field, align 4
  %position = load float, ptr %particle, align 4
  %distance = fmul contract float %speed, %step
  %moved = fadd contract float %position, %distance
  store float %moved, ptr %particle, align 4
  %life.field = getelementptr inbounds nuw i8, ptr %particle, i64 24
  %life = load i32, ptr %life.field, align 4
  %older = add nsw i32 %life, -1
  %left = call i32 @llvm.smax.i32(i32 %older, i32 0)
  store i32 %left, ptr %life.field, align 4
  %total.field = getelementptr inbounds nuw i8, ptr %world, i64 8
  %total = load ptr, ptr %total.field, align 8
  %before = atomicrmw add ptr %total, i32 %left monotonic, align 4
  br label %done

done:
  ret void
}

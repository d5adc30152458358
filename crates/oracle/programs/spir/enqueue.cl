// build: clang-22 -x cl -target spir64 -cl-std=CL2.0 -O1 -g -c -emit-llvm $IN -o $OUT
// expect: OpTypeQueue|OpTypeDeviceEvent|OpEnqueueKernel|OpEnqueueMarker|OpBuildNDRange|OpReleaseEvent|OpGetKernelWorkGroupSize
// Kernels enqueued from the device, with events and local memory.
kernel void parent(global int *data, uint count) {
  queue_t queue = get_default_queue();
  ndrange_t range = ndrange_1D(count);
  clk_event_t first, second;
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, range, ^{ data[get_global_id(0)] = count; });
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, range, 0, 0, &first, ^{ data[0] += 1; });
  enqueue_marker(queue, 1, &first, &second);
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, range, ^(local void *scratch) { data[1] = *(local int *)scratch; }, count);
  data[2] = get_kernel_work_group_size(^{ data[3] = 0; });
  release_event(first);
  release_event(second);
}

// build: clang-22 -x cl -target spir64 -cl-std=CL2.0 -O2 -c -emit-llvm $IN -o $OUT
// expect: OpTypePipe ReadOnly|OpTypePipe WriteOnly|OpTypeReserveId|OpReadPipe|OpReservedWritePipe|OpCommitWritePipe|OpGetNumPipePackets|OpGenericCastToPtrExplicit
// Pipes of both directions, reservations, and casts from the generic address space.
typedef struct {
  int key;
  float2 at;
} Packet;

kernel void relay(read_only pipe Packet in, write_only pipe int out, global uint *left) {
  Packet packet;
  if (read_pipe(in, &packet))
    return;
  reserve_id_t place = reserve_write_pipe(out, 1);
  if (is_valid_reserve_id(place)) {
    write_pipe(out, place, 0, &packet.key);
    commit_write_pipe(out, place);
  }
  *to_global((uint *)left) = get_pipe_num_packets(in);
}

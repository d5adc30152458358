const Node = struct { weight: f32, next: ?*Node, kind: enum { leaf, branch } };

var first: Node = .{ .weight = 1, .next = null, .kind = .branch };

export fn total(start: *anyopaque, limit: usize) f32 {
    var node: ?*Node = @ptrCast(@alignCast(start));
    var sum: f32 = first.weight;
    var count: usize = 0;
    while (node) |current| : (count += 1) {
        sum += current.weight;
        node = if (count < limit) current.next else null;
    }
    return @atomicRmw(f32, &first.weight, .Add, sum, .seq_cst);
}

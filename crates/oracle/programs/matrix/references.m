// needs: Apple
// Objective-C with automatic reference counting.
__attribute__((objc_root_class))
@interface Node
+ (instancetype)alloc;
- (instancetype)init;
- (Node *)child;
@property(strong) Node *next;
@property(weak) Node *parent;
@end

Node *find(int key);

Node *walk(Node *start, void (^visit)(Node *)) {
  @autoreleasepool {
    Node *node = [[Node alloc] init];
    __weak Node *seen = find(1);
    @try {
      node.next = [start child];
      visit(seen);
    } @finally {
      node.parent = find(2);
    }
    return node.next;
  }
}

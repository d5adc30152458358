; build: llvm-as-22 $IN -o $OUT
; expect: <2 x %struct.item*> @first(%struct.item* %items|<2 x i32*> @later(%struct.item* %item|<2 x double*> @splat(<2 x %struct.item*> %items
; A vector base, or a vector index in any position, makes the result a vector of pointers.
%struct.item = type { [4 x i32], double }

define <2 x ptr> @first(ptr %items, <2 x i64> %i) {
  %p = getelementptr %struct.item, ptr %items, <2 x i64> %i
  ret <2 x ptr> %p
}

define <2 x ptr> @later(ptr %item, <2 x i64> %i) {
  %p = getelementptr %struct.item, ptr %item, i64 0, i32 0, <2 x i64> %i
  ret <2 x ptr> %p
}

define <2 x ptr> @splat(<2 x ptr> %items) {
  %p = getelementptr %struct.item, <2 x ptr> %items, i64 0, <2 x i32> splat (i32 1)
  ret <2 x ptr> %p
}

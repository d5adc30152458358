; pointee convert --llvm 22
@g = global i64 and (i64 ptrtoint (i64* @g to i64), i64 7)

; pointee convert -v --llvm 14
declare signext i8* @f(i32 nonnull, i8* byval)

; pointee retype --llvm 15

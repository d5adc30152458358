; pointee convert -v --llvm 16
@g = internal dllexport global i8* null

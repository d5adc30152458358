; pointee check
!0 = metadata !{i32 1}

; pointee check
!0 = !DIBasicType(name: "int", encoding: DW_ATE_singed)

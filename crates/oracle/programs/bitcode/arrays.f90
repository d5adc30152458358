module arrays
  type grid
    real, allocatable :: cells(:,:)
    character(len=:), allocatable :: title
  end type
  integer :: counts(3:7)
contains
  subroutine double(g, label, any_rank)
    type(grid) :: g
    character(*) :: label
    real :: any_rank(..)
    common /shared/ i, j
    g%cells = g%cells * 2 + i
    print *, label, counts, rank(any_rank)
  end
end

! A target region that calls a function of another unit.
program main
  use scaling
  implicit none
  integer :: result

  result = 0
  !$omp target map(from: result)
  result = scaled(6)
  !$omp end target
  print '(a, i0)', 'result ', result
end program

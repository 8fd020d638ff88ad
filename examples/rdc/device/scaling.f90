module scaling
  implicit none
contains
  integer function scaled(number)
    !$omp declare target
    integer, value :: number
    scaled = number * 7
  end function
end module

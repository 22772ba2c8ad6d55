! Calls a compiled model through iso_c_binding: classify < samples.txt
program classify
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    integer(c_int) function digits_create(options, model) bind(c)
      import
      type(c_ptr), value :: options
      type(c_ptr), intent(out) :: model
    end function

    ! Tensors are row-major, so a Fortran array has their dimensions in reverse.
    integer(c_int) function digits_run(model, pixels, probabilities) bind(c)
      import
      type(c_ptr), value :: model
      real(c_float), intent(in) :: pixels(64, 1)
      real(c_float), intent(out) :: probabilities(10, 1)
    end function

    subroutine digits_destroy(model) bind(c)
      import
      type(c_ptr), value :: model
    end subroutine
  end interface

  real(c_float), parameter :: darkest = 16
  type(c_ptr) :: model
  real(c_float) :: ink(64, 1), probabilities(10, 1)
  integer :: label, status

  if (digits_create(c_null_ptr, model) /= 0) error stop "cannot create the model"
  do
    read (*, *, iostat=status) label, ink
    if (is_iostat_end(status)) exit
    if (status /= 0) error stop "a sample is a label and 64 pixels"
    if (digits_run(model, ink / darkest, probabilities) /= 0) error stop "the model failed"
    print "(i0, ' looks like ', i0)", label, maxloc(probabilities(:, 1)) - 1
  end do
  call digits_destroy(model)
end program

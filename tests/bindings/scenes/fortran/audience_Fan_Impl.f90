  ! DO-NOT-DELETE splicer.begin(audience.Fan._use)
  use common
  ! DO-NOT-DELETE splicer.end(audience.Fan._use)

    ! DO-NOT-DELETE splicer.begin(audience.Fan._data)
    integer :: heard = 0
    ! DO-NOT-DELETE splicer.end(audience.Fan._data)

    ! DO-NOT-DELETE splicer.begin(audience.Fan.hear)
    self%heard = self%heard + 1
    if (word == "bad") then
      call prmi_throw(exception, "audience.Boo", "boo")
      return
    end if
    call check(lbound(v, 1) == 3 .and. all(v == [1, 2]), "hear")
    v = 2 * v
    retval = len(word)
    ! DO-NOT-DELETE splicer.end(audience.Fan.hear)

    ! DO-NOT-DELETE splicer.begin(audience.Fan.getHeard)
    retval = self%heard
    ! DO-NOT-DELETE splicer.end(audience.Fan.getHeard)

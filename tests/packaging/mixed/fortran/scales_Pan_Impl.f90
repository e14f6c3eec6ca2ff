    ! DO-NOT-DELETE splicer.begin(scales.Pan.moment.locals)
    integer :: i
    ! DO-NOT-DELETE splicer.end(scales.Pan.moment.locals)

    ! DO-NOT-DELETE splicer.begin(scales.Pan.moment)
    retval = sum([(i * u(i), i = lbound(u, 1), ubound(u, 1))])
    ! DO-NOT-DELETE splicer.end(scales.Pan.moment)

    ! DO-NOT-DELETE splicer.begin(scales.Pan.language)
    retval = "Fortran"
    ! DO-NOT-DELETE splicer.end(scales.Pan.language)

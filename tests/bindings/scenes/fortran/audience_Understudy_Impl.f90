    ! DO-NOT-DELETE splicer.begin(audience.Understudy.name)
    retval = "understudy/"//super_name(self)
    ! DO-NOT-DELETE splicer.end(audience.Understudy.name)

    ! DO-NOT-DELETE splicer.begin(audience.Understudy.lines)
    retval = super_lines(self) + 1
    ! DO-NOT-DELETE splicer.end(audience.Understudy.lines)

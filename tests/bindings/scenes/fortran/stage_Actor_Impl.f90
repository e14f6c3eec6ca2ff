    ! DO-NOT-DELETE splicer.begin(stage.Actor._data)
    integer :: total = 100
    ! DO-NOT-DELETE splicer.end(stage.Actor._data)

    ! DO-NOT-DELETE splicer.begin(stage.Actor.name)
    retval = "actor/"//super_name(self)
    ! DO-NOT-DELETE splicer.end(stage.Actor.name)

    ! DO-NOT-DELETE splicer.begin(stage.Actor.lines)
    retval = 3
    ! DO-NOT-DELETE splicer.end(stage.Actor.lines)

    ! DO-NOT-DELETE splicer.begin(stage.Actor.putAmount)
    self%total = self%total + amount
    retval = self%total
    ! DO-NOT-DELETE splicer.end(stage.Actor.putAmount)

    ! DO-NOT-DELETE splicer.begin(stage.Actor.putText)
    self%total = self%total + len(text)
    retval = self%total
    ! DO-NOT-DELETE splicer.end(stage.Actor.putText)

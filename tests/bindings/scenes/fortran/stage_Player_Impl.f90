    ! DO-NOT-DELETE splicer.begin(stage.Player.name)
    retval = "player"
    ! DO-NOT-DELETE splicer.end(stage.Player.name)

    ! DO-NOT-DELETE splicer.begin(stage.Player.describe.locals)
    type(stage_Player_t) :: me
    ! DO-NOT-DELETE splicer.end(stage.Player.describe.locals)

    ! DO-NOT-DELETE splicer.begin(stage.Player.describe)
    call cast(self, me)
    retval = me%name()//":"//achar(iachar("0") + me%lines())
    call me%deleteRef()
    ! DO-NOT-DELETE splicer.end(stage.Player.describe)

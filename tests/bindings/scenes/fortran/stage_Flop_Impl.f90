    ! DO-NOT-DELETE splicer.begin(stage.Flop._data)
    integer :: code = 0
    ! DO-NOT-DELETE splicer.end(stage.Flop._data)

    ! DO-NOT-DELETE splicer.begin(stage.Flop.getCode)
    retval = self%code
    ! DO-NOT-DELETE splicer.end(stage.Flop.getCode)

    ! DO-NOT-DELETE splicer.begin(stage.Flop.setCode)
    self%code = code
    ! DO-NOT-DELETE splicer.end(stage.Flop.setCode)

    ! DO-NOT-DELETE splicer.begin(stage.Flop.packObj)
    call super_packObj(self, ser)
    call ser%packInt("code", self%code)
    ! DO-NOT-DELETE splicer.end(stage.Flop.packObj)

    ! DO-NOT-DELETE splicer.begin(stage.Flop.unpackObj)
    call super_unpackObj(self, des)
    call des%unpackInt("code", self%code)
    ! DO-NOT-DELETE splicer.end(stage.Flop.unpackObj)

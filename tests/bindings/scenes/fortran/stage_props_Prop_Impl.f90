  ! DO-NOT-DELETE splicer.begin(stage.props.Prop._module)
  integer :: alive = 0
  ! DO-NOT-DELETE splicer.end(stage.props.Prop._module)

    ! DO-NOT-DELETE splicer.begin(stage.props.Prop._data)
    integer :: value = 7
    ! DO-NOT-DELETE splicer.end(stage.props.Prop._data)

    ! DO-NOT-DELETE splicer.begin(stage.props.Prop._ctor)
    alive = alive + 1
    ! DO-NOT-DELETE splicer.end(stage.props.Prop._ctor)

    ! DO-NOT-DELETE splicer.begin(stage.props.Prop._dtor)
    alive = alive - 1
    ! DO-NOT-DELETE splicer.end(stage.props.Prop._dtor)

    ! DO-NOT-DELETE splicer.begin(stage.props.Prop.alive)
    retval = alive
    ! DO-NOT-DELETE splicer.end(stage.props.Prop.alive)

    ! DO-NOT-DELETE splicer.begin(stage.props.Prop.holding.locals)
    type(stage_props_Prop_impl_t), pointer :: made
    ! DO-NOT-DELETE splicer.end(stage.props.Prop.holding.locals)

    ! DO-NOT-DELETE splicer.begin(stage.props.Prop.holding)
    call new(retval)
    made => stage_props_Prop_data(retval)
    made%value = value
    ! DO-NOT-DELETE splicer.end(stage.props.Prop.holding)

    ! DO-NOT-DELETE splicer.begin(stage.props.Prop.getValue)
    retval = self%value
    ! DO-NOT-DELETE splicer.end(stage.props.Prop.getValue)

    ! DO-NOT-DELETE splicer.begin(stage.props.Prop.setValue)
    self%value = value
    ! DO-NOT-DELETE splicer.end(stage.props.Prop.setValue)

    ! DO-NOT-DELETE splicer.begin(stage.props.Prop.apply)
    x = x * self%value
    retval = a + self%value
    ! DO-NOT-DELETE splicer.end(stage.props.Prop.apply)

    ! DO-NOT-DELETE splicer.begin(stage.props.Prop.label)
    retval = prefix//achar(iachar("0") + self%value)
    ! DO-NOT-DELETE splicer.end(stage.props.Prop.label)

    ! DO-NOT-DELETE splicer.begin(stage.props.Prop.scaled)
    allocate (retval(lbound(v, 1):ubound(v, 1)), source=v * self%value)
    ! DO-NOT-DELETE splicer.end(stage.props.Prop.scaled)

    ! DO-NOT-DELETE splicer.begin(stage.props.Prop.packObj)
    call ser%packInt("value", self%value, exception)
    ! DO-NOT-DELETE splicer.end(stage.props.Prop.packObj)

    ! DO-NOT-DELETE splicer.begin(stage.props.Prop.unpackObj)
    call des%unpackInt("value", self%value, exception)
    ! DO-NOT-DELETE splicer.end(stage.props.Prop.unpackObj)

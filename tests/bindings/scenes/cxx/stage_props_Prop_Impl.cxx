/* The methods of stage.props.Prop. sidlc adds the rest. */
#include "stage_props_Prop_Impl.hxx"

void stage::props::Prop_impl::_ctor()
{
    // DO-NOT-DELETE splicer.begin(stage.props.Prop._ctor)
    count++;
    // DO-NOT-DELETE splicer.end(stage.props.Prop._ctor)
}

void stage::props::Prop_impl::_dtor()
{
    // DO-NOT-DELETE splicer.begin(stage.props.Prop._dtor)
    count--;
    // DO-NOT-DELETE splicer.end(stage.props.Prop._dtor)
}

int32_t stage::props::Prop_impl::alive_impl()
{
    // DO-NOT-DELETE splicer.begin(stage.props.Prop.alive)
    return count;
    // DO-NOT-DELETE splicer.end(stage.props.Prop.alive)
}

::stage::props::Prop stage::props::Prop_impl::holding_impl(int32_t value)
{
    // DO-NOT-DELETE splicer.begin(stage.props.Prop.holding)
    Prop made = _create();
    _of(made).number = value;
    return made;
    // DO-NOT-DELETE splicer.end(stage.props.Prop.holding)
}

int32_t stage::props::Prop_impl::getValue_impl()
{
    // DO-NOT-DELETE splicer.begin(stage.props.Prop.getValue)
    return number;
    // DO-NOT-DELETE splicer.end(stage.props.Prop.getValue)
}

void stage::props::Prop_impl::setValue_impl(int32_t value)
{
    // DO-NOT-DELETE splicer.begin(stage.props.Prop.setValue)
    number = value;
    // DO-NOT-DELETE splicer.end(stage.props.Prop.setValue)
}

int32_t stage::props::Prop_impl::apply_impl(int32_t a, double &x)
{
    // DO-NOT-DELETE splicer.begin(stage.props.Prop.apply)
    x *= number;
    return a + number;
    // DO-NOT-DELETE splicer.end(stage.props.Prop.apply)
}

std::string stage::props::Prop_impl::label_impl(const std::string &prefix)
{
    // DO-NOT-DELETE splicer.begin(stage.props.Prop.label)
    return prefix + std::to_string(number);
    // DO-NOT-DELETE splicer.end(stage.props.Prop.label)
}

sidl::array<double> stage::props::Prop_impl::scaled_impl(const sidl::array<double> &v)
{
    // DO-NOT-DELETE splicer.begin(stage.props.Prop.scaled)
    auto result = sidl::array<double>::createCol({v.lower(0)}, {v.upper(0)});
    for (int i = v.lower(0); i <= v.upper(0); i++)
        result(i) = v(i) * number;
    return result;
    // DO-NOT-DELETE splicer.end(stage.props.Prop.scaled)
}

void stage::props::Prop_impl::packObj_impl(const sidl::io::Serializer &ser)
{
    // DO-NOT-DELETE splicer.begin(stage.props.Prop.packObj)
    ser.packInt("value", number);
    // DO-NOT-DELETE splicer.end(stage.props.Prop.packObj)
}

void stage::props::Prop_impl::unpackObj_impl(const sidl::io::Deserializer &des)
{
    // DO-NOT-DELETE splicer.begin(stage.props.Prop.unpackObj)
    des.unpackInt("value", number);
    // DO-NOT-DELETE splicer.end(stage.props.Prop.unpackObj)
}

/* The methods of stage.Flop. sidlc adds the rest. */
#include "stage_Flop_Impl.hxx"

int32_t stage::Flop_impl::getCode_impl()
{
    // DO-NOT-DELETE splicer.begin(stage.Flop.getCode)
    return number;
    // DO-NOT-DELETE splicer.end(stage.Flop.getCode)
}

void stage::Flop_impl::setCode_impl(int32_t code)
{
    // DO-NOT-DELETE splicer.begin(stage.Flop.setCode)
    number = code;
    // DO-NOT-DELETE splicer.end(stage.Flop.setCode)
}

void stage::Flop_impl::packObj_impl(const sidl::io::Serializer &ser)
{
    // DO-NOT-DELETE splicer.begin(stage.Flop.packObj)
    super.packObj(ser);
    ser.packInt("code", number);
    // DO-NOT-DELETE splicer.end(stage.Flop.packObj)
}

void stage::Flop_impl::unpackObj_impl(const sidl::io::Deserializer &des)
{
    // DO-NOT-DELETE splicer.begin(stage.Flop.unpackObj)
    super.unpackObj(des);
    des.unpackInt("code", number);
    // DO-NOT-DELETE splicer.end(stage.Flop.unpackObj)
}

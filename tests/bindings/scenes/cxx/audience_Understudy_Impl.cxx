/* The methods of audience.Understudy. sidlc adds the rest. */
#include "audience_Understudy_Impl.hxx"

std::string audience::Understudy_impl::name_impl()
{
    // DO-NOT-DELETE splicer.begin(audience.Understudy.name)
    return "understudy/" + super.name();
    // DO-NOT-DELETE splicer.end(audience.Understudy.name)
}

int32_t audience::Understudy_impl::lines_impl()
{
    // DO-NOT-DELETE splicer.begin(audience.Understudy.lines)
    return super.lines() + 1;
    // DO-NOT-DELETE splicer.end(audience.Understudy.lines)
}

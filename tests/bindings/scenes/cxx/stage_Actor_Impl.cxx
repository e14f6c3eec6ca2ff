/* The methods of stage.Actor. sidlc adds the rest. */
#include "stage_Actor_Impl.hxx"

std::string stage::Actor_impl::name_impl()
{
    // DO-NOT-DELETE splicer.begin(stage.Actor.name)
    return "actor/" + super.name();
    // DO-NOT-DELETE splicer.end(stage.Actor.name)
}

int32_t stage::Actor_impl::lines_impl()
{
    // DO-NOT-DELETE splicer.begin(stage.Actor.lines)
    return 3;
    // DO-NOT-DELETE splicer.end(stage.Actor.lines)
}

int32_t stage::Actor_impl::putAmount_impl(int32_t amount)
{
    // DO-NOT-DELETE splicer.begin(stage.Actor.putAmount)
    return total += amount;
    // DO-NOT-DELETE splicer.end(stage.Actor.putAmount)
}

int32_t stage::Actor_impl::putText_impl(const std::string &text)
{
    // DO-NOT-DELETE splicer.begin(stage.Actor.putText)
    return total += static_cast<int32_t>(text.size());
    // DO-NOT-DELETE splicer.end(stage.Actor.putText)
}

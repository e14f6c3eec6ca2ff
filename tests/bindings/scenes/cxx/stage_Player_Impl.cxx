/* The methods of stage.Player. sidlc adds the rest. */
#include "stage_Player_Impl.hxx"

std::string stage::Player_impl::name_impl()
{
    // DO-NOT-DELETE splicer.begin(stage.Player.name)
    return "player";
    // DO-NOT-DELETE splicer.end(stage.Player.name)
}

std::string stage::Player_impl::describe_impl()
{
    // DO-NOT-DELETE splicer.begin(stage.Player.describe)
    return name() + ":" + std::to_string(lines());
    // DO-NOT-DELETE splicer.end(stage.Player.describe)
}

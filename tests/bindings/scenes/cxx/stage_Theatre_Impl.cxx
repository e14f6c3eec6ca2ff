/* The methods of stage.Theatre. sidlc adds the rest. */
#include "stage_Theatre_Impl.hxx"

// DO-NOT-DELETE splicer.begin(stage.Theatre._includes)
#include "common.hxx"

using namespace scenes;
// DO-NOT-DELETE splicer.end(stage.Theatre._includes)

::stage::Named stage::Theatre_impl::hire_impl()
{
    // DO-NOT-DELETE splicer.begin(stage.Theatre.hire)
    return Actor::_create();
    // DO-NOT-DELETE splicer.end(stage.Theatre.hire)
}

std::string stage::Theatre_impl::introduce_impl(const ::stage::Player &player)
{
    // DO-NOT-DELETE splicer.begin(stage.Theatre.introduce)
    return player.describe();
    // DO-NOT-DELETE splicer.end(stage.Theatre.introduce)
}

::stage::props::Prop stage::Theatre_impl::make_impl(int32_t value)
{
    // DO-NOT-DELETE splicer.begin(stage.Theatre.make)
    return Prop::holding(value);
    // DO-NOT-DELETE splicer.end(stage.Theatre.make)
}

int32_t stage::Theatre_impl::propsAlive_impl()
{
    // DO-NOT-DELETE splicer.begin(stage.Theatre.propsAlive)
    return Prop::alive();
    // DO-NOT-DELETE splicer.end(stage.Theatre.propsAlive)
}

::stage::props::Prop stage::Theatre_impl::shift_impl(const ::stage::props::Prop &a, ::stage::props::Prop &b,
                                                     ::stage::props::Prop &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Theatre.shift)
    b = c;
    c = a ? Prop::holding(a.getValue() + 1) : Prop();
    return a;
    // DO-NOT-DELETE splicer.end(stage.Theatre.shift)
}

::stage::props::Prop stage::Theatre_impl::duplicate_impl(const ::stage::props::Prop &prop)
{
    // DO-NOT-DELETE splicer.begin(stage.Theatre.duplicate)
    CHECK(prop._isLocal());
    return Prop::holding(2 * prop.getValue());
    // DO-NOT-DELETE splicer.end(stage.Theatre.duplicate)
}

void stage::Theatre_impl::refuse_impl()
{
    // DO-NOT-DELETE splicer.begin(stage.Theatre.refuse)
    throw sidl::PreViolation("too early");
    // DO-NOT-DELETE splicer.end(stage.Theatre.refuse)
}

void stage::Theatre_impl::stumble_impl(std::string &text, sidl::array<int32_t> &numbers,
                                       ::stage::props::Prop &prop, std::string &kept)
{
    // DO-NOT-DELETE splicer.begin(stage.Theatre.stumble)
    CHECK(kept == "kept");
    text = "lost";
    numbers = row(1, {1, 2});
    prop = Prop::_create();
    if (scenes_rank() < scenes_size() - 2)
        return;
    const Flop flop("flop");
    flop.setCode(40 + scenes_rank());
    throw flop;
    // DO-NOT-DELETE splicer.end(stage.Theatre.stumble)
}

int32_t stage::Theatre_impl::perform_impl(const ::stage::Listener &listener, const std::string &word,
                                          bool catches)
{
    // DO-NOT-DELETE splicer.begin(stage.Theatre.perform)
    array<double> v = row(3, {1.0, 2.0});
    try {
        const int32_t answer = listener.hear(word, v);
        CHECK(is_row(v, 3, {2, 4}));
        return answer;
    } catch (const Mishap &mishap) {
        if (!catches)
            throw;
        CHECK(mishap.getNote() == "boo");
        return -1;
    }
    // DO-NOT-DELETE splicer.end(stage.Theatre.perform)
}

int32_t stage::Theatre_impl::later_impl(int32_t a, std::string &text, sidl::array<int32_t> &b,
                                        sidl::array<int32_t> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Theatre.later)
    if (a < 0)
        throw Mishap("negative");
    text = "later";
    b = row(2, {a, 2 * a});
    for (int32_t &each : c)
        each += a;
    return a + 1;
    // DO-NOT-DELETE splicer.end(stage.Theatre.later)
}

void stage::Theatre_impl::post_impl(const sidl::array<int32_t> &amounts)
{
    // DO-NOT-DELETE splicer.begin(stage.Theatre.post)
    if (*amounts.begin() < 0)
        throw Mishap("negative");
    for (const int32_t amount : amounts)
        total += amount;
    // DO-NOT-DELETE splicer.end(stage.Theatre.post)
}

int32_t stage::Theatre_impl::getTotal_impl()
{
    // DO-NOT-DELETE splicer.begin(stage.Theatre.getTotal)
    return total;
    // DO-NOT-DELETE splicer.end(stage.Theatre.getTotal)
}

int32_t stage::Theatre_impl::home_impl(int32_t mine)
{
    // DO-NOT-DELETE splicer.begin(stage.Theatre.home)
    return 10 * mine + scenes_rank();
    // DO-NOT-DELETE splicer.end(stage.Theatre.home)
}

int32_t stage::Theatre_impl::vote_impl(double &most, bool &all, std::complex<double> &product,
                                       sidl::array<int64_t> &least, std::string &who)
{
    // DO-NOT-DELETE splicer.begin(stage.Theatre.vote)
    const int rank = scenes_rank();
    most = rank + 0.5;
    all = rank == 0;
    product = {0, 2};
    least = row<int64_t>(2, {rank, -rank});
    who.assign(static_cast<size_t>(rank) + 1, 'v');
    return rank + 1;
    // DO-NOT-DELETE splicer.end(stage.Theatre.vote)
}

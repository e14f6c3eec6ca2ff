/* The methods of audience.Fan. sidlc adds the rest. */
#include "audience_Fan_Impl.hxx"

// DO-NOT-DELETE splicer.begin(audience.Fan._includes)
#include "audience_Boo.hxx"
#include "common.hxx"

using namespace scenes;
// DO-NOT-DELETE splicer.end(audience.Fan._includes)

int32_t audience::Fan_impl::hear_impl(const std::string &word, sidl::array<double> &v)
{
    // DO-NOT-DELETE splicer.begin(audience.Fan.hear)
    heard++;
    if (word == "bad")
        throw Boo("boo");
    CHECK(is_row(v, 3, {1, 2}));
    for (double &each : v)
        each *= 2;
    return static_cast<int32_t>(word.size());
    // DO-NOT-DELETE splicer.end(audience.Fan.hear)
}

int32_t audience::Fan_impl::getHeard_impl()
{
    // DO-NOT-DELETE splicer.begin(audience.Fan.getHeard)
    return heard;
    // DO-NOT-DELETE splicer.end(audience.Fan.getHeard)
}

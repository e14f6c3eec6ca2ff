/* The methods of lab.Bench. sidlc adds the rest. */
#include "lab_Bench_Impl.hxx"

// DO-NOT-DELETE splicer.begin(lab.Bench._includes)
#include <unistd.h>

#include <numeric>
#include <prmi.hxx>
#include <stdexcept>

#include "lab.hxx"

static void pass(const std::string &stage)
{
    lab::Bench_impl::diary += stage + " ";
    if (stage == lab::Bench_impl::failing_stage)
        throw std::runtime_error(stage + " fails");
}
// DO-NOT-DELETE splicer.end(lab.Bench._includes)

lab::Bench_impl::Bench_impl()
{
    // DO-NOT-DELETE splicer.begin(lab.Bench._ctor2)
    pass("ctor2");
    // DO-NOT-DELETE splicer.end(lab.Bench._ctor2)
}

void lab::Bench_impl::_load()
{
    // DO-NOT-DELETE splicer.begin(lab.Bench._load)
    pass("load");
    // DO-NOT-DELETE splicer.end(lab.Bench._load)
}

void lab::Bench_impl::_ctor()
{
    // DO-NOT-DELETE splicer.begin(lab.Bench._ctor)
    pass("ctor");
    // DO-NOT-DELETE splicer.end(lab.Bench._ctor)
}

void lab::Bench_impl::_dtor()
{
    // DO-NOT-DELETE splicer.begin(lab.Bench._dtor)
    pass("dtor");
    // DO-NOT-DELETE splicer.end(lab.Bench._dtor)
}

void lab::Bench_impl::provoke_impl(const std::string &word)
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.provoke)
    if (!is_last_rank)
        return;
    if (word == "fire")
        throw Spill(Fire("hot")); /* The object counts, not the handle. */
    if (word == "standard")
        throw std::range_error("100% %s wrong");
    if (word == "int")
        throw 7;
    if (word == "nil")
        throw Spill();
    sidl_BaseInterface thrown = nullptr;
    sidl_raise(&thrown, "far.Away", "odd");
    throw sidl::BaseException(reinterpret_cast<sidl::BaseException::ior_t *>(thrown));
    // DO-NOT-DELETE splicer.end(lab.Bench.provoke)
}

void *lab::Bench_impl::keep_impl(const sidl::array<double> &a)
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.keep)
    saved = a;
    return a.first();
    // DO-NOT-DELETE splicer.end(lab.Bench.keep)
}

sidl::array<double> lab::Bench_impl::kept_impl()
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.kept)
    return saved;
    // DO-NOT-DELETE splicer.end(lab.Bench.kept)
}

sidl::array<double> lab::Bench_impl::ramp_impl(int32_t n, sidl::array<double> &again)
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.ramp)
    std::vector<double> numbers(static_cast<size_t>(n));
    std::iota(numbers.begin(), numbers.end(), 1);
    again = sidl::array<double>(numbers);
    return numbers;
    // DO-NOT-DELETE splicer.end(lab.Bench.ramp)
}

void lab::Bench_impl::negate_impl(double *x, int32_t n)
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.negate)
    for (int i = 0; i < n; i++)
        x[i] = -x[i];
    // DO-NOT-DELETE splicer.end(lab.Bench.negate)
}

void lab::Bench_impl::resize_impl(lab::Series &series, int32_t change)
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.resize)
    series.n += change;
    series.items.resize(static_cast<size_t>(series.n));
    // DO-NOT-DELETE splicer.end(lab.Bench.resize)
}

void lab::Bench_impl::fetch_impl(lab::Tool &tool)
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.fetch)
    tool = Spoon::_create();
    // DO-NOT-DELETE splicer.end(lab.Bench.fetch)
}

void lab::Bench_impl::shout_pre_impl(const std::string &word, lab::Colour colour)
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.shout_pre)
    pass("pre:" + word + "," + std::to_string(colour == Colour::green));
    // DO-NOT-DELETE splicer.end(lab.Bench.shout_pre)
}

lab::Colour lab::Bench_impl::shout_impl(std::string &word, lab::Colour colour, bool &flag)
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.shout)
    word += "!";
    flag = true;
    return colour == Colour::red ? Colour::green : Colour::red;
    // DO-NOT-DELETE splicer.end(lab.Bench.shout)
}

void lab::Bench_impl::shout_post_impl(const std::string &word, lab::Colour colour, bool flag,
                                      lab::Colour _retval)
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.shout_post)
    pass("post:" + word + "," + std::to_string(flag) + "," + std::to_string(_retval != colour));
    // DO-NOT-DELETE splicer.end(lab.Bench.shout_post)
}

int32_t lab::Bench_impl::twice_impl(int32_t n)
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.twice)
    return 2 * n;
    // DO-NOT-DELETE splicer.end(lab.Bench.twice)
}

void lab::Bench_impl::twice_post_impl(int32_t n, int32_t _retval)
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.twice_post)
    pass("twice:" + std::to_string(n) + "," + std::to_string(_retval));
    // DO-NOT-DELETE splicer.end(lab.Bench.twice_post)
}

void lab::Bench_impl::post_impl(bool fails)
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.post)
    posts++;
    if (subscriber)
        subscriber.ring();
    if (fails)
        throw Spill("posted");
    // DO-NOT-DELETE splicer.end(lab.Bench.post)
}

int32_t lab::Bench_impl::posted_impl()
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.posted)
    return posts;
    // DO-NOT-DELETE splicer.end(lab.Bench.posted)
}

void lab::Bench_impl::doze_impl(double seconds)
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.doze)
    usleep(static_cast<useconds_t>(seconds * 1e6));
    // DO-NOT-DELETE splicer.end(lab.Bench.doze)
}

void lab::Bench_impl::subscribe_impl(const lab::Spoon &bell)
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.subscribe)
    subscriber = bell;
    subscriber.ring();
    // DO-NOT-DELETE splicer.end(lab.Bench.subscribe)
}

void lab::Bench_impl::quit_impl()
{
    // DO-NOT-DELETE splicer.begin(lab.Bench.quit)
    subscriber = Spoon();
    prmi::stop();
    // DO-NOT-DELETE splicer.end(lab.Bench.quit)
}

/* Handles, arrays, exceptions and implementations within one process. */
#include <algorithm>
#include <numeric>

#include "trials.hxx"

using lab::Bench;
using lab::Bench_impl;
using sidl::array;
using sidl::PreViolation;

static std::string take_diary()
{
    return std::exchange(Bench_impl::diary, "");
}

static void handles_count()
{
    Bench first = Bench::_create();
    CHECK(take_diary() == "load ctor ");
    lab::Tool second = first;
    Bench third;
    third = std::move(first);
    CHECK(first._is_nil() && third.isSame(second)); /* NOLINT(bugprone-use-after-move) */
    third = Bench();
    CHECK(take_diary().empty() && sidl::babel_cast<Bench>(second) && !sidl::babel_cast<lab::Spoon>(second));
    second = lab::Spoon::_create();
    CHECK(take_diary() == "dtor " && !sidl::babel_cast<Bench>(third));

    THROWS(sidl::NullIORException, "kept needs an object, but the lab.Bench handle is nil", third.kept());
    THROWS(PreViolation, "nil", third.ramp_send(1));
    THROWS(PreViolation, "nil", third.deleteRef());
    THROWS(PreViolation, "prmi::flush needs an object", prmi::flush(third));
}

static void a_handle_keeps_its_type()
{
    Bench bench = Bench::_create();
    lab::Spoon spoon;
    bench.fetch(spoon);
    CHECK(spoon.isType("lab.Spoon"));
    THROWS(sidl::CastException, "'tool' is a lab.Spoon", bench.fetch(bench));
}

static void the_program_reaches_its_implementation()
{
    Bench outliving;
    {
        Bench_impl mine;
        outliving = mine;
        outliving._set_hooks(false);
        outliving.post(false);
        CHECK(mine.posts == 1 && mine._isWrapped() && &Bench_impl::_of(outliving) == &mine);
    }
    CHECK(take_diary() == "ctor2 dtor ");
    THROWS(PreViolation, "has been destroyed", outliving.posted());
    THROWS(PreViolation, "was given a lab.Spoon", Bench_impl::_of(lab::Spoon::_create()));

    Bench_impl::failing_stage = "ctor";
    THROWS(sidl::LangSpecificException, "ctor fails", Bench::_create());
    Bench_impl::failing_stage = "dtor";
    THROWS(sidl::LangSpecificException, "dtor fails", Bench::_create().deleteRef());
    Bench_impl::failing_stage = "";
    CHECK(take_diary() == "ctor ctor dtor ");
}

static void hooks_see_the_values()
{
    const Bench bench = Bench::_create();
    std::string word = "hey";
    bool flag = false;
    Bench::_set_hooks_static(true);
    CHECK(bench.shout(word, lab::Colour::red, flag) == lab::Colour::green && Bench::twice(4) == 8);
    CHECK(take_diary() == "ctor pre:hey,0 post:hey!,1,1 twice:4,8 ");
    bench._set_hooks(false);
    Bench::_set_hooks_static(false);
    bench.shout(word, lab::Colour::red, flag);
    CHECK(Bench::twice(1) == 2 && take_diary().empty());
}

static void exceptions_have_all_their_types()
{
    const Bench bench = Bench::_create();
    THROWS(lab::Fire, "lab.Fire: hot", bench.provoke("fire"));
    THROWS(lab::Spill, "hot", bench.provoke("fire"));
    THROWS(lab::Alarming, "hot", bench.provoke("fire"));
    THROWS(sidl::RuntimeException, "hot", bench.provoke("fire"));
    THROWS(std::exception, "hot", bench.provoke("fire"));
    /* No header declares this class. */
    THROWS(sidl::RuntimeException, "far.Away: odd", bench.provoke("unknown"));
    THROWS(sidl::SIDLException, "far.Away: odd", bench.provoke("unknown"));

    THROWS(sidl::LangSpecificException, "100% %s wrong", bench.provoke("standard"));
    THROWS(sidl::LangSpecificException, "no std::exception", bench.provoke("int"));
    THROWS(sidl::LangSpecificException, "A nil lab.Spill", bench.provoke("nil"));

    lab::Spill spill("old");
    CHECK(std::string(spill.what()) == "lab.Spill: old");
    spill = lab::Fire("new");
    CHECK(std::string(spill.what()) == "lab.Fire: new");
}

static void arrays_are_not_copied()
{
    const Bench bench = Bench::_create();
    const array<double> owned = {1, 2};
    CHECK(bench.keep(owned) == owned.first() && bench.kept().first() == owned.first());

    /* Unless the method keeps one that is on its caller's memory. */
    std::vector<double> numbers = {1, 2, 3};
    const double *memory = numbers.data();
    CHECK(bench.keep(prmi::view(memory, {3})) == memory && bench.keep(numbers) == memory);
    numbers[0] = 9;
    CHECK(bench.kept().get(0) == 1);
    CHECK(array<double>(std::move(numbers)).first() == memory);
}

static void arrays_have_babels_members()
{
    const int32_t lower[] = {1, -1}, upper[] = {2, 1}, at[] = {2, 0}, counts[] = {0, 3};
    auto table = array<int32_t>::createRow(2, lower, upper);
    std::iota(table.begin(), table.end(), 0);
    CHECK(table.get(2, -1) == 1 && table.get(at) == 3 && table.stride(0) == 3 && table.length(1) == 3);
    const auto row = table.slice(1, counts);
    row[2] = 7;
    CHECK(table(1, 0) == 7 && row.size() == 3);
    table.ensure(2, sidl::column_major_order);
    table.set(at, 8);
    CHECK(table.isColumnOrder() && table.first()[2] == 7 && table.first()[3] == 8);

    int32_t mine[] = {5, 6};
    table.borrow(mine, 1, lower, upper, lower);
    table.smartCopy();
    CHECK(table.get(2) == 6 && table.first() != mine);

    const array<std::string> words = {"a", "b"};
    words(0) = words(1);
    words.set(1, "c");
    CHECK(std::vector<std::string>(words.begin(), words.end()) == std::vector<std::string>{"b", "c"});

    THROWS(PreViolation, "index 3 is outside the bounds 1 to 2", table.get(3));
    THROWS(PreViolation, "1 dimensions, but was given 2", table.set(1, 1, 0));
    THROWS(PreViolation, "nil", array<bool>().get(0));
    THROWS(PreViolation, "bounds 0 to -3", array<char>::create1d(-2));
}

static void views_are_checked()
{
    std::vector<double> u(6);
    const size_t two = 2;
    CHECK(prmi::view(u, {two, 3}).stride(1) == 2 &&
          prmi::view(u, {2, 3}, {}, sidl::row_major_order).stride(0) == 3);
    CHECK(&prmi::view(&u[5], {3}, {-1}, {-2})(1) == &u[1]);
    THROWS(PreViolation, "8 elements, but its vector only 6", prmi::view(u, {2, 4}));
    THROWS(PreViolation, "2 lengths, 1 lower bounds", prmi::view(u, {2, 3}, {1}));
    THROWS(PreViolation, "32 bits", prmi::view(u.data(), {int64_t{1} << 32}));
    THROWS(PreViolation, "32 bits", prmi::view(u.data(), {2}, {INT32_MAX}));
    THROWS(PreViolation, "null pointer", prmi::view(static_cast<double *>(nullptr), {1}));
    THROWS(PreViolation, "'a' has 2 dimensions", Bench::_create().keep(prmi::view(u, {2, 3})));

    THROWS(sidl::prmi::LayoutException, "again", Bench::_create().ramp(5, prmi::view(u)));
    CHECK(Bench::_create().ramp(6, prmi::view(u)).get(5) == 6 && u[5] == 6);

    static_assert(!std::is_convertible_v<array<const double>, sidl::inout_array<double>>);
    static_assert(!std::is_convertible_v<array<const double> &, sidl::out_array<>>);
    static_assert(!std::is_convertible_v<const std::vector<double> &, sidl::inout_array<double>>);
    static_assert(!std::is_convertible_v<std::vector<float>, sidl::in_array<double>>);
    static_assert(std::is_convertible_v<array<Bench>, sidl::in_array<lab::Tool>>);
}

static void structs_keep_to_their_extents()
{
    const Bench bench = Bench::_create();
    lab::Series series{"s", 3, {1, 2, 3}};
    bench.resize(series, -1);
    CHECK(series.n == 2 && series.items == std::vector{1.0, 2.0});
    THROWS(PreViolation, "'items' cannot grow", bench.resize(series, 1));
    series.n = 5;
    THROWS(PreViolation, "'items' has 2 elements, but its extents come to 5", bench.resize(series, 0));
}

static void a_future_gives_its_results_once()
{
    std::vector<double> x = {1, 2}, again(2);
    /* It keeps the object, and the rarray's extent. */
    auto negating = Bench::_create().negate_send(x.data(), 2);
    auto moved = std::move(negating);
    moved.get(x.data());
    CHECK(x == std::vector{-1.0, -2.0});
    THROWS(PreViolation, "has no call", moved.get(x.data()));
    CHECK(Bench::_create().ramp_send(2).get(prmi::view(again)).size() == 2 && again[1] == 2);
}

static void groups_take_typed_values()
{
    const auto group = sidl::prmi::Group::_create();
    group.add(Bench::_create());
    group.add(Bench::_create());
    std::vector<std::string> words = {"a", "b", "c"};
    std::vector<bool> flags;
    std::vector<lab::Colour> colours;
    prmi::group_call(group, "shout", prmi::each(words), prmi::same(lab::Colour::red), prmi::gather(flags),
                     prmi::gather(colours));
    CHECK(words[2] == "c!" && flags == std::vector(3, true) && colours == std::vector(3, lab::Colour::green));
    /* Enough values to reach padding in the markers' memory, which has just been used for something else. */
    words.assign(64, "w");
    for (size_t size = 256; size < 1024; size += 16)
        CHECK(std::string(size, 'x').size() == size);
    prmi::group_call(group, "shout", prmi::each(words), prmi::same(lab::Colour::red), prmi::gather(flags),
                     prmi::gather(colours));
    CHECK(words == std::vector<std::string>(64, "w!"));
    std::vector<lab::Tool> tools;
    prmi::group_call(group, "fetch", prmi::gather(tools));
    CHECK(tools.size() == 2 && tools[1].isType("lab.Spoon"));
    std::vector<void *> addresses;
    const std::vector<double> numbers = {1};
    prmi::group_call(group, "keep", prmi::same(numbers), prmi::gather(addresses));
    CHECK(addresses[1] == numbers.data());

    /* The first fails, and the second's answer counts. */
    std::vector<lab::Series> series = {{"s", 1, {1}}, {"t", 2, {1, 2}}};
    THROWS(PreViolation, "cannot grow",
           prmi::group_call(group, "resize", prmi::each(series), prmi::each(std::vector{1, -1})));
    CHECK(series[0].n == 1 && series[1].items.size() == 1);

    THROWS(PreViolation, "'fails' has another type", prmi::group_call(group, "post", prmi::same(1)));
    THROWS(PreViolation, "takes 1 markers", prmi::group_call(group, "post"));
    THROWS(PreViolation, "no method 'nothing'", prmi::group_call(group, "nothing", prmi::gather(flags)));
}

static void what_is_lent_or_wrapped_cannot_dangle()
{
    double callers[] = {1, 2, 3};
    const int32_t lower = 0, upper = 2, step = 1, count = 2;
    const auto lent = array<double>::_borrow(callers, 1, &lower, &upper, &step, sidl::glue::origin::lent);
    const auto slice = lent.slice(1, &count);
    callers[0] = -1;
    CHECK(slice(0) == 1);

    Bench_impl mine;
    mine.addRef();
    mine.deleteRef();
    THROWS(PreViolation, "can only undo addRef", mine.deleteRef());
}

void try_locally()
{
    for (auto trial :
         {handles_count, a_handle_keeps_its_type, the_program_reaches_its_implementation,
          hooks_see_the_values, exceptions_have_all_their_types, arrays_are_not_copied,
          arrays_have_babels_members, views_are_checked, structs_keep_to_their_extents,
          a_future_gives_its_results_once, groups_take_typed_values, what_is_lent_or_wrapped_cannot_dangle}) {
        trial();
        take_diary();
    }
}

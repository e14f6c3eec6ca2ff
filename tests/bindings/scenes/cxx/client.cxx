/* The C++ client: plays the scenes of scenes.txt. The comments of stage.sidl say what each method does. */
#include "audience.hxx"
#include "common.hxx"

using namespace scenes;

namespace
{

struct {
    bool is_local;
    int rank;
    int servers;     /* the server's number of ranks */
    int first, last; /* this rank's block of 1..6 */
} here;
stage::Values values;
stage::Theatre theatre;
stage::Grid grid;

/* What `call` throws, which must be a T. */
template <class T, class Call> T thrown_by(Call call)
{
    try {
        call();
    } catch (const T &thrown) {
        return thrown;
    }
    check(false, "the call throws", __FILE__, __LINE__);
    return T();
}

template <class T, class In> void call_scalar(T (stage::Values::*method)(In, T &, T &) const)
{
    T b = sample<T>(X), c = sample<T>(Y);
    const T result = (values.*method)(sample<T>(X), b, c);
    CHECK(is_sample(b, Y) && is_sample(c, X) && is_sample(result, X));
}

void scalars()
{
    call_scalar(&stage::Values::doBool);
    call_scalar(&stage::Values::doChar);
    call_scalar(&stage::Values::doInt);
    call_scalar(&stage::Values::doLong);
    call_scalar(&stage::Values::doFloat);
    call_scalar(&stage::Values::doDouble);
    call_scalar(&stage::Values::doFcomplex);
    call_scalar(&stage::Values::doDcomplex);
    call_scalar(&stage::Values::doOpaque);
    call_scalar(&stage::Values::doString);
    call_scalar(&stage::Values::doMood);
}

void structs()
{
    call_scalar(&stage::Values::doPoint);

    stage::Record a = new_record(1), b, c = new_record(2);
    const stage::Record result = values.doRecord(a, b, c);
    CHECK(is_record(a, 1) && is_record(b, 3) && is_record(c, 4) && is_record(result, 0));

    stage::Packet changed{{4, 5, 6}, 3, {2.5, 3.5, 4.5}};
    values.doPacket({{1, 2, 3}, 2, {0.5, 1.5}}, changed);
    CHECK(changed.n == 3 && changed.fixed == std::array{-4, -5, -6});
    CHECK(changed.items == std::vector{-2.5, -3.5, -4.5});
}

template <class T, class... Parameters>
void call_array(array<T> (stage::Values::*method)(Parameters...) const)
{
    array<T> b, c = new_pair<T>(5, Y);
    const array<T> result = (values.*method)(new_pair<T>(-1, X), b, c);
    CHECK(is_pair(b, 2, Y) && is_pair(c, 5, X) && is_pair(result, -4, X));
}

void arrays()
{
    call_array(&stage::Values::doBools);
    call_array(&stage::Values::doChars);
    call_array(&stage::Values::doInts);
    call_array(&stage::Values::doLongs);
    call_array(&stage::Values::doFloats);
    call_array(&stage::Values::doDoubles);
    call_array(&stage::Values::doFcomplexes);
    call_array(&stage::Values::doDcomplexes);
    call_array(&stage::Values::doOpaques);
    call_array(&stage::Values::doStrings);
    call_array(&stage::Values::doMoods);
    call_array(&stage::Values::doProps);
}

/* Each array is given in the order that the method does not declare. */
void orders()
{
    array<int32_t> c = new_table(sidl::column_major_order), d;
    const auto result =
        values.orders(new_table(sidl::column_major_order), new_table(sidl::row_major_order), c, d);
    CHECK(is_table(c, -1) && is_table(d, 1) && is_table(result, 1) && d.isColumnOrder() &&
          result.isRowOrder());

    /* A view keeps its memory, whatever the declared order. */
    int32_t changed[6] = {19, 29, 20, 30, 21, 31}, made[6] = {};
    values.orders(d, d, prmi::view(changed, {2, 3}, {2, -1}),
                  prmi::view(made, {2, 3}, {}, sidl::row_major_order));
    CHECK(changed[1] == -29 && changed[4] == -21 && made[1] == 20 && made[3] == 29);
}

void dimensions()
{
    /* The cube is a section: every other element of this, in its first dimension. */
    double memory[4 * 3 * 2] = {};
    const auto cube = prmi::view(memory, {2, 3, 2}, {1, 0, -2}, {2, 4, 12});
    auto deep = array<int64_t>::createCol({1, 2, 3, 4, 5, 6, 7}, {2, 2, 3, 4, 5, 6, 9});
    auto flags = array<bool>::createCol({2, -1}, {3, 1});
    array<std::string> words;
    for (int i = 1; i <= 2; i++) {
        for (int j = 0; j <= 2; j++) {
            for (int k = -2; k <= -1; k++)
                cube(i, j, k) = 100 * i + 10 * j + k;
            deep.set(i, 2, 3, 4, 5, 6, 7 + j, 10 * i + 7 + j);
        }
    }
    for (int i = 2; i <= 3; i++)
        for (int j = -1; j <= 1; j++)
            flags(i, j) = i + j == 2;

    values.dimensions(cube, deep, flags, words);
    for (int i = 1; i <= 2; i++)
        for (int k = 7; k <= 9; k++)
            CHECK(deep.get(i, 2, 3, 4, 5, 6, k) == -(10 * i + k));
    CHECK(has_bounds(words, 0, 2, 3) && has_bounds(words, 1, -1, 1));
    for (int i = 2; i <= 3; i++)
        for (int j = -1; j <= 1; j++)
            CHECK(flags(i, j) == (i + j != 2) && words(i, j) == &"wwww"[4 - i - j]);
}

void hollow()
{
    array<int32_t> c, d = {1};
    CHECK(values.hollow(std::vector<int32_t>(), nullptr, c, d)._is_nil());
    CHECK(c._not_nil() && c.size() == 0 && d._is_nil());
}

void grow()
{
    auto numbers = row(5, {1, 2});
    auto words = row<std::string>(5, {"a", "b"});
    values.grow(numbers, words);
    CHECK(is_row(numbers, 4, {0, 1, 2}) && is_row(words, 5, {"a", "b", "longer"}));
}

void anything()
{
    sidl::basearray b;
    values.anything(new_table(sidl::column_major_order), b);
    CHECK(is_row(array<double>(b), 7, {0.5, 1.5}) && array<float>(b)._is_nil());
}

void rarrays()
{
    const std::vector<double> x = {1, 2, 3}, y = {4, 5, 6};
    CHECK(values.dot(x.data(), y.data(), 3) == 32);

    std::vector<double> a = {1, 2, 3, 4, 5, 6};
    const float b[] = {1, 1, 2, 2, 3, 3};
    const int32_t v[] = {0, 0, 10, 0, 100};
    values.blend(2, a.data(), b, v, 3);
    CHECK(a == std::vector<double>{11, 102, 23, 204, 35, 306});
}

void overloads()
{
    CHECK(values.add(2, 3) == 5 && values.add(2.0, 3.0) == 5.5 && values.addReals(2, 3) == 5.5);
    CHECK(values.add("up", "stage") == "upstage" && values.add("", "").empty());
}

void statics()
{
    CHECK(Prop::alive() == 0);
    {
        const Prop plain = Prop::_create(), five = Prop::holding(5);
        CHECK(plain.getValue() == 7 && five.getValue() == 5 && Prop::alive() == 2);
    }
    CHECK(Prop::alive() == 0);
}

void inheritance()
{
    using sidl::babel_cast;
    const stage::Named named = theatre.hire();
    CHECK(named.name() == "actor/player" && named.isType("stage.Player") && !named.isType("stage.Grid"));
    CHECK(!babel_cast<stage::Listener>(named) && !babel_cast<stage::Grid>(named));

    const auto player = babel_cast<stage::Player>(named);
    CHECK(player.lines() == 3 && player.describe() == "actor/player:3");
    CHECK(theatre.introduce(player) == "actor/player:3");

    /* Each client rank has a home rank of its own, and so its own total. */
    const auto actor = babel_cast<stage::Actor>(babel_cast<stage::Diary>(named));
    const stage::Counter counter = actor;
    const stage::Diary &diary = actor;
    CHECK(counter.put(5) == 105 && diary.put("abc") == 108 && actor.put(2) == 110 && actor.put("d") == 111);
    CHECK(actor.describe() == "actor/player:3" && actor.isSame(named));
}

void understudy()
{
    const auto extra = audience::Understudy::_create();
    CHECK(extra.name() == "understudy/actor/player" &&
          theatre.introduce(extra) == "understudy/actor/player:4");
    CHECK(extra.putAmount(1) == 101);
}

/* A release reaches the server in its own time. */
void await_props(int count)
{
    const double deadline = MPI_Wtime() + 30;
    while (theatre.propsAlive() != count)
        CHECK(!here.is_local && MPI_Wtime() < deadline);
}

void objects()
{
    await_props(0);
    Prop a = theatre.make(1), b, c = theatre.make(5);
    CHECK(a._isRemote() == !here.is_local);
    await_props(2);
    CHECK(theatre.shift(a, b, c).isSame(a) && b.getValue() == 5 && c.getValue() == 2);
    await_props(3);
    a.deleteRef();
    b = Prop();
    await_props(1);

    CHECK(!theatre.shift(a, b, c) && b.getValue() == 2 && !c);
    CHECK(!theatre.shift({}, b, c) && !b && !c);
    await_props(0);
}

void copies()
{
    const Prop twice = theatre.duplicate(Prop::holding(4));
    CHECK(twice._isLocal() && twice.getValue() == 8);
}

void exceptions()
{
    CHECK(thrown_by<sidl::PreViolation>([] { theatre.refuse(); }).getNote() == "too early");

    std::string text, kept = "kept";
    array<int32_t> numbers;
    Prop prop;
    const auto stumble = [&] { theatre.stumble(text, numbers, prop, kept); };
    const auto flop = thrown_by<stage::Flop>(stumble);
    CHECK(flop.getCode() == (here.is_local ? 40 : 41) && std::string(flop.what()) == "stage.Flop: flop");
    CHECK(thrown_by<stage::Mishap>(stumble).getNote() == "flop");
    CHECK(kept == "kept" && text.empty() && !numbers && !prop);
    if (!here.is_local) {
        CHECK(prmi::cause_count(flop) == 2 && !prmi::cause(flop, 2));
        for (int i = 0, rank = 0; i < 2; i++)
            CHECK(sidl::babel_cast<stage::Flop>(prmi::cause(flop, i, &rank)).getCode() == 41 + i &&
                  rank == 1 + i);
    }
    await_props(0);
}

void callbacks()
{
    const auto fan = audience::Fan::_create();
    CHECK(theatre.perform(fan, "bravo", false) == 5 && theatre.perform(fan, "bad", true) == -1);
    CHECK(thrown_by<audience::Boo>([&] { theatre.perform(fan, "bad", false); }).getNote() == "boo");
    CHECK(fan.getHeard() == 3);
}

void nonblocking()
{
    std::string text;
    array<int32_t> b, c = row(5, {1, 2});
    auto good = theatre.later_send(10, c);
    c(5) = -99; /* the call has its own copy */
    auto bad = theatre.later_send(-1, c);

    good.wait();
    CHECK(good.test() && good.get(text, b, c) == 11 && !good.valid());
    CHECK(text == "later" && is_row(b, 2, {10, 20}) && is_row(c, 5, {11, 12}));
    /* The plain form waits. */
    CHECK(theatre.later(1, text, b, c) == 2 && is_row(b, 2, {1, 2}) && is_row(c, 5, {12, 13}));
    CHECK(thrown_by<stage::Mishap>([&] { bad.get(text, b, c); }).getNote() == "negative");
}

void oneway()
{
    std::vector<int32_t> amounts = {0, 10};
    for (int i = 1; i <= 3; i++) {
        amounts[0] = i;
        theatre.post(amounts);
    }
    prmi::flush(theatre);
    CHECK(theatre.getTotal() == 36);

    theatre.post({-1, 10});
    thrown_by<stage::Mishap>([] { prmi::flush(theatre); });
    CHECK(theatre.getTotal() == 36);
}

/* Client ranks 0 and 1 have server ranks 0 and 1 as their homes. */
void independent()
{
    CHECK(here.is_local || prmi::peer_size(theatre) == 3);
    for (int i = 0; i <= here.rank; i++)
        CHECK(theatre.home(4 + here.rank) == 40 + 11 * here.rank);
    CHECK(theatre.home_send(7).get() == 70 + here.rank);
}

void reductions()
{
    double most = 0;
    bool all = !here.is_local;
    sidl::dcomplex product;
    array<int64_t> least;
    std::string who;
    CHECK(theatre.vote(most, all, product, least, who) == (here.is_local ? 1 : 6));
    CHECK(most == here.servers - 0.5 && all == here.is_local && who == "v");
    CHECK(product == sidl::dcomplex(0, here.is_local ? 2 : -8) && is_row(least, 2, {0, 1 - here.servers}));
}

/* Those rows of the field. */
array<double> new_rows(int first, int last)
{
    return filled(array<double>::createCol({first, 2}, {last, 5}));
}

/* This rank's block of a global array (1:6). */
array<const double> block_of(const double (&whole)[6])
{
    return prmi::view(&whole[here.first - 1], {here.last - here.first + 1}, {here.first});
}
const double ramp[] = {1, 2, 3, 4, 5, 6}, ones[] = {1, 1, 1, 1, 1, 1};

void layouts()
{
    array<double> u = new_rows(here.first, here.last), whole;
    CHECK(grid.load(u) == 24);
    grid.fetch(whole);
    CHECK(has_bounds(whole, 0, 1, 6) && is_field(whole, 1));
    grid.negate(u);
    CHECK(has_bounds(u, 0, here.first, here.last) && is_field(u, -1));
    grid.negate_send(filled(u)).get(u);
    CHECK(has_bounds(u, 0, here.first, here.last) && is_field(u, -1));
    CHECK(is_row(grid.squares(4), 1, {1, 4, 9, 16}));

    /* Rank 0 has one element, and rank 1 three. */
    double x[3] = {1, 2, 3};
    const int n = 1 + 2 * here.rank;
    CHECK(grid.stretch(x, n, 2) == (here.is_local ? 1 : 4));
    for (int i = 0; i < 3; i++)
        CHECK(x[i] == (i < n ? 2 : 1) * (i + 1));
}

void cyclic()
{
    const int64_t first = here.first;
    std::vector<int64_t> v = {first, first + 1, first + 2};
    grid.deal(prmi::view(v, {3}, {first}));
    CHECK(v == std::vector{100 * first, 100 * first + 101, 100 * first + 202});
}

void tangent()
{
    double energy_tl = 0;
    CHECK(grid.energy(block_of(ramp), 2) == 182);
    CHECK(grid.energy_tl(block_of(ramp), 2, block_of(ones), 0.5, energy_tl) == 182);
    CHECK(energy_tl == 0.5 * 91 + 2 * 2 * 21);
}

/* This rank's rows, and a periodic halo of one row on each side. */
ParallelArrayPart new_halo_part()
{
    auto part = ParallelArrayPart::_create();
    part.setPart(0, here.first, here.last, 1);
    part.setPart(1, 2, 5, 1);
    part.setHalo(0, 1, 1);
    part.setPeriodic(0);
    return part;
}

void client_parts()
{
    /* The halo is not sent. */
    const array<double> u = new_rows(here.first - 1, here.last + 1);
    for (int j = 2; j <= 5; j++)
        u(here.first - 1, j) = u(here.last + 1, j) = -99;
    prmi::set_part(grid, "load.u", new_halo_part());
    CHECK(grid.load(u) == 24);
    prmi::set_part(grid, "load.u", {});

    /* Rank 0 asks for the squares of 6 and 1, and rank 1 for those of 5 and 2. */
    const int a = 6 - here.rank, b = 1 + here.rank;
    const auto list = ParallelArrayPart::_create();
    list.setPartToIndices(0, std::vector{a, b});
    prmi::set_part(grid, "squares._retval", list);
    CHECK(is_row(grid.squares(6), 1, {a * a, b * b}));
    prmi::set_part(grid, "squares._retval", {});

    /* The global array is [1, 2, fill, 1, 2, fill]. */
    const auto box = ParallelArrayPart::_create();
    box.addBox({3 * here.rank}, {3 * here.rank + 1}, {1});
    box.setBounds(0, 0, 5);
    box.setFill(100);
    prmi::set_part(grid, "moment.x", box);
    CHECK(grid.moment({-99, 1, 2}) == 1 + 4 + 300 + 4 + 10 + 600);
    prmi::set_part(grid, "moment.x", {});
}

/* Fetches into the first five rows of a local array of six, with a halo, and with the middle row masked. */
void own_memory()
{
    std::vector<double> memory(6 * 4, -99);
    const ParallelArrayPart part = new_halo_part();
    part.setMask(0, std::vector{true, true, false, true, true});
    prmi::set_part(grid, "fetch.u", part);
    grid.fetch(prmi::view(memory.data(), {5, 4}, {}, {1, 6}));
    const int32_t rows[2][6] = {{6, 1, 0, 3, 4, 0}, {3, 4, 0, 6, 1, 0}}; /* 0: not written */
    for (size_t i = 0; i < 6; i++) {
        const int wanted = rows[here.rank][i];
        for (size_t j = 0; j < 4; j++)
            CHECK(memory[i + 6 * j] == (wanted ? 10 * wanted + static_cast<int>(j) + 2 : -99));
    }
    prmi::set_part(grid, "fetch.u", {});

    /* Without a part, lower bounds say which indices are wanted. */
    const auto mine = prmi::view(memory, {3, 4}, {here.first, 2});
    grid.fetch(mine);
    CHECK(is_field(mine, 1) && mine.first() == memory.data());

    std::vector<int32_t> squares(4);
    prmi::receive_into(grid, "squares._retval", prmi::view(squares));
    CHECK(grid.squares(4).first() == squares.data() && squares == std::vector{1, 4, 9, 16});
}

void server_parts()
{
    array<double> h = row(here.first, {1.0 * here.first, here.first + 1.0, here.first + 2.0}), p;
    grid.smooth(h);
    CHECK(here.rank == 0 ? is_row(h, 1, {8, 4, 6}) : is_row(h, 4, {8, 10, 6}));

    const int first = 3 * here.rank;
    CHECK(grid.pick(row(first, {100 + first, 101 + first, 102 + first})) == 615);

    grid.patches(p);
    CHECK(has_bounds(p, 0, 0, 5) && has_bounds(p, 1, 0, 1));
    for (int i = 0; i <= 5; i++)
        for (int j = 0; j <= 1; j++)
            CHECK(p(i, j) == (i % 2 ? -1 : 10 * i + j));
}

void records()
{
    /* Rank 0 has three records, and rank 1 one. */
    const int count = 3 - 2 * here.rank;
    array<float> x = array<float>::createCol({1, 1}, {count, 2}), y;
    for (int i = 1; i <= count; i++) {
        x.set(i, 1, i);
        x.set(i, 2, 10 + 10 * here.rank);
    }
    grid.rowSums(x, y);
    CHECK(has_bounds(y, 0, 1, count));
    for (int i = 1; i <= count; i++)
        CHECK(y(i) == static_cast<float>(i + 10 + 10 * here.rank));

    std::vector<int64_t> id = {1, 2, 3};
    grid.route({2, here.rank, 4}, id);
    CHECK(id == (here.is_local ? std::vector<int64_t>{1, 2, 3}
                               : std::vector<int64_t>{201, 100 * here.rank + 2, 103}));
}

/* Target t is the mean of sources 3t and 3t + 2 of the ramp, and rank t gives its links: (1:2) = [2, 5]. */
void weights()
{
    const int t = here.rank;
    const auto map = sidl::prmi::Weights::fromLinks({t, t}, {3 * t, 3 * t + 2}, {0.5, 0.5});
    map.setShapes({6}, {2});
    const auto part = ParallelArrayPart::_create();
    part.setWeights(0, 1, map);
    prmi::set_part(grid, "moment.x", part);
    CHECK(grid.moment(block_of(ramp)) == 2 * 2 + 3 * 5);
    prmi::set_part(grid, "moment.x", {});
}

/* Each rank has a group of its own: two of the server's Props, of values 1 and 2, and a local one of 3. */
void groups()
{
    const std::vector<Prop> members = {theatre.make(1), theatre.make(2), Prop::holding(3)};
    const auto group = sidl::prmi::Group::_create();
    for (const Prop &member : members)
        group.add(member);
    CHECK(group.getSize() == 3);

    std::vector<double> x = {0.5, 1.5, 2.5};
    std::vector<int32_t> sums;
    prmi::group_call(group, "apply", prmi::same(10), prmi::each(x), prmi::gather(sums));
    CHECK(x == std::vector{0.5, 3.0, 7.5} && sums == std::vector{11, 12, 13});
    int32_t most = 0;
    prmi::group_call(group, "getValue", prmi::reduce(prmi::operation::max, most));
    CHECK(most == 3);

    std::vector<std::string> labels;
    prmi::group_call(group, "label", prmi::same("no. "), prmi::gather(labels));
    CHECK(labels == std::vector<std::string>{"no. 1", "no. 2", "no. 3"});

    array<double> total = {99};
    prmi::group_call(group, "scaled", prmi::same(row(1, {1.0, 0.5})),
                     prmi::reduce(prmi::operation::sum, total));
    CHECK(is_row(total, 1, {6, 3}));
}

/* A server of two ranks beside that of three, under the same names. */
void jobs()
{
    auto job = sidl::prmi::Job::_create();
    job.setRanks(2);
    job.setMemoryPerRank(1 << 20);
    job.start({std::getenv("SCENES_JOB"), "two words"});
    auto other = sidl::babel_cast<stage::Theatre>(job.connect("theatre"));
    CHECK(prmi::peer_size(other) == 2 && other.getTotal() == 0);
    other.deleteRef();

    job.stop();
    CHECK(job.wait() == 143);
    thrown_by<sidl::prmi::JobException>([&] { job.connect("theatre"); });
}

enum place { BOTH, LOCAL, REMOTE };

void play(void (*scene)(), const char *name, place where)
{
    if (where == (here.is_local ? REMOTE : LOCAL))
        return;
    scene();
    if (here.rank == 0)
        std::printf("%s\n", name);
    std::fflush(stdout);
}
#define PLAY(scene, place) play(scene, #scene, place)

} // namespace

void scenes_client(int is_local)
{
    here.is_local = is_local;
    here.rank = scenes_rank();
    here.servers = is_local ? 1 : 3;
    here.first = 1 + 3 * here.rank;
    here.last = is_local ? 6 : here.first + 2;
    values = is_local ? stage::Values::_create() : stage::Values::_connectNamed("values");
    theatre = is_local ? stage::Theatre::_create() : stage::Theatre::_connectNamed("theatre");
    grid = is_local ? stage::Grid::_create() : stage::Grid::_connectNamed("grid");

    PLAY(scalars, BOTH);
    PLAY(structs, BOTH);
    PLAY(arrays, BOTH);
    PLAY(orders, BOTH);
    PLAY(dimensions, BOTH);
    PLAY(hollow, BOTH);
    PLAY(grow, BOTH);
    PLAY(anything, BOTH);
    PLAY(rarrays, BOTH);
    PLAY(overloads, BOTH);
    PLAY(statics, LOCAL);
    PLAY(inheritance, BOTH);
    PLAY(understudy, LOCAL);
    PLAY(objects, BOTH);
    PLAY(copies, BOTH);
    PLAY(exceptions, BOTH);
    PLAY(callbacks, BOTH);
    PLAY(nonblocking, BOTH);
    PLAY(oneway, REMOTE);
    PLAY(independent, BOTH);
    PLAY(reductions, BOTH);
    PLAY(layouts, BOTH);
    PLAY(cyclic, REMOTE);
    PLAY(tangent, BOTH);
    PLAY(client_parts, REMOTE);
    PLAY(own_memory, REMOTE);
    PLAY(server_parts, REMOTE);
    PLAY(records, BOTH);
    PLAY(weights, REMOTE);
    PLAY(groups, BOTH);
    if (std::getenv("SCENES_JOB"))
        PLAY(jobs, REMOTE);

    values.deleteRef();
    theatre.deleteRef();
    grid.deleteRef();
    prmi::finalize();
    CHECK(Prop::alive() == 0);
}

/* The methods of stage.Grid. sidlc adds the rest. */
#include "stage_Grid_Impl.hxx"

// DO-NOT-DELETE splicer.begin(stage.Grid._includes)
#include <numeric>

#include "common.hxx"

using namespace scenes;

static double dot(const array<double> &x, const array<double> &y)
{
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}
// DO-NOT-DELETE splicer.end(stage.Grid._includes)

int32_t stage::Grid_impl::load_impl(const sidl::array<double> &u)
{
    // DO-NOT-DELETE splicer.begin(stage.Grid.load)
    const int rows = 6 / scenes_size(), first = 1 + rows * scenes_rank();
    CHECK(has_bounds(u, 0, first, first + rows - 1) && is_field(u, 1));
    return static_cast<int32_t>(u.size());
    // DO-NOT-DELETE splicer.end(stage.Grid.load)
}

void stage::Grid_impl::fetch_impl(sidl::array<double> &u)
{
    // DO-NOT-DELETE splicer.begin(stage.Grid.fetch)
    u = filled(prmi::new_array<double>("u", {1, 2}, {6, 5}));
    // DO-NOT-DELETE splicer.end(stage.Grid.fetch)
}

void stage::Grid_impl::negate_impl(sidl::array<double> &u)
{
    // DO-NOT-DELETE splicer.begin(stage.Grid.negate)
    CHECK(is_field(u, 1));
    for (double &each : u)
        each = -each;
    // DO-NOT-DELETE splicer.end(stage.Grid.negate)
}

sidl::array<int32_t> stage::Grid_impl::squares_impl(int32_t n)
{
    // DO-NOT-DELETE splicer.begin(stage.Grid.squares)
    auto result = prmi::new_array<int32_t>("_retval", {1}, {n});
    for (int i = result.lower(0); i <= result.upper(0); i++)
        result(i) = i * i;
    return result;
    // DO-NOT-DELETE splicer.end(stage.Grid.squares)
}

void stage::Grid_impl::deal_impl(sidl::array<int64_t> &v)
{
    // DO-NOT-DELETE splicer.begin(stage.Grid.deal)
    const ParallelArrayPart part = prmi::get_part("v");
    CHECK(part.getLower(0) == 1 && part.getUpper(0) == 6 && part.getLength(0) == v.length());
    for (int i = v.lower(0); i <= v.upper(0); i++) {
        CHECK(v(i) == part.getGlobalIndex(0, i - v.lower(0)));
        v(i) = 100 * v(i) + scenes_rank();
    }
    // DO-NOT-DELETE splicer.end(stage.Grid.deal)
}

int32_t stage::Grid_impl::stretch_impl(double *x, int32_t n, double factor)
{
    // DO-NOT-DELETE splicer.begin(stage.Grid.stretch)
    for (int i = 0; i < n; i++)
        x[i] *= factor;
    return n;
    // DO-NOT-DELETE splicer.end(stage.Grid.stretch)
}

double stage::Grid_impl::moment_impl(const sidl::array<double> &x)
{
    // DO-NOT-DELETE splicer.begin(stage.Grid.moment)
    double sum = 0;
    for (int i = x.lower(0); i <= x.upper(0); i++)
        sum += (i + 1) * x(i);
    return sum;
    // DO-NOT-DELETE splicer.end(stage.Grid.moment)
}

double stage::Grid_impl::energy_impl(const sidl::array<double> &x, double k)
{
    // DO-NOT-DELETE splicer.begin(stage.Grid.energy)
    return k * dot(x, x);
    // DO-NOT-DELETE splicer.end(stage.Grid.energy)
}

double stage::Grid_impl::energy_tl_impl(const sidl::array<double> &x, double k,
                                        const sidl::array<double> &x_tl, double k_tl, double &_retval_tl)
{
    // DO-NOT-DELETE splicer.begin(stage.Grid.energy_tl)
    _retval_tl = k_tl * dot(x, x) + 2 * k * dot(x, x_tl);
    return k * dot(x, x);
    // DO-NOT-DELETE splicer.end(stage.Grid.energy_tl)
}

void stage::Grid_impl::rowSums_impl(const sidl::array<float> &x, sidl::array<float> &y)
{
    // DO-NOT-DELETE splicer.begin(stage.Grid.rowSums)
    y = prmi::new_array<float>("y", {0}, {0});
    for (int i = x.lower(0); i <= x.upper(0); i++)
        for (int j = x.lower(1); j <= x.upper(1); j++)
            y(i) += x(i, j);
    // DO-NOT-DELETE splicer.end(stage.Grid.rowSums)
}

void stage::Grid_impl::route_impl(const sidl::array<int32_t> &owner, sidl::array<int64_t> &id)
{
    // DO-NOT-DELETE splicer.begin(stage.Grid.route)
    CHECK(has_bounds(id, 0, owner.lower(0), owner.upper(0)));
    for (int i = owner.lower(0); i <= owner.upper(0); i++) {
        CHECK(owner(i) % scenes_size() == scenes_rank());
        id(i) += 100 * scenes_rank();
    }
    // DO-NOT-DELETE splicer.end(stage.Grid.route)
}

void stage::Grid_impl::smooth_impl(sidl::array<double> &h)
{
    // DO-NOT-DELETE splicer.begin(stage.Grid.smooth)
    CHECK(h.length() == 4);
    const int first = h.lower(0);
    const double left = h(first) + h(first + 2), right = h(first + 1) + h(first + 3);
    h(first + 1) = left;
    h(first + 2) = right;
    // DO-NOT-DELETE splicer.end(stage.Grid.smooth)
}

int32_t stage::Grid_impl::pick_impl(const sidl::array<int32_t> &k)
{
    // DO-NOT-DELETE splicer.begin(stage.Grid.pick)
    CHECK(is_row(k, 0, {105 - scenes_rank(), 100 + scenes_rank(), 0}));
    return k(0) + k(1) + k(2);
    // DO-NOT-DELETE splicer.end(stage.Grid.pick)
}

void stage::Grid_impl::patches_impl(sidl::array<double> &p)
{
    // DO-NOT-DELETE splicer.begin(stage.Grid.patches)
    p = array<double>::create2dCol(2, 2);
    for (int j = 0; j <= 1; j++) {
        p(0, j) = 99;
        p(1, j) = 20 * scenes_rank() + j;
    }
    // DO-NOT-DELETE splicer.end(stage.Grid.patches)
}

/* The methods of stage.Values. sidlc adds the rest. */
#include "stage_Values_Impl.hxx"

// DO-NOT-DELETE splicer.begin(stage.Values._includes)
#include "common.hxx"

using namespace scenes;

template <class T> static T do_scalar(const T &a, T &b, T &c)
{
    CHECK(is_sample(a, X) && is_sample(c, Y));
    b = sample<T>(Y);
    c = sample<T>(X);
    return sample<T>(X);
}

template <class T> static array<T> do_array(const array<T> &a, array<T> &b, array<T> &c)
{
    CHECK(is_pair(a, -1, X) && b._is_nil() && is_pair(c, 5, Y));
    b = new_pair<T>(2, Y);
    c.copy(new_pair<T>(5, X));
    return new_pair<T>(-4, X);
}
// DO-NOT-DELETE splicer.end(stage.Values._includes)

bool stage::Values_impl::doBool_impl(bool a, bool &b, bool &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doBool)
    return do_scalar(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doBool)
}

char stage::Values_impl::doChar_impl(char a, char &b, char &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doChar)
    return do_scalar(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doChar)
}

int32_t stage::Values_impl::doInt_impl(int32_t a, int32_t &b, int32_t &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doInt)
    return do_scalar(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doInt)
}

int64_t stage::Values_impl::doLong_impl(int64_t a, int64_t &b, int64_t &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doLong)
    return do_scalar(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doLong)
}

float stage::Values_impl::doFloat_impl(float a, float &b, float &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doFloat)
    return do_scalar(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doFloat)
}

double stage::Values_impl::doDouble_impl(double a, double &b, double &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doDouble)
    return do_scalar(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doDouble)
}

std::complex<float> stage::Values_impl::doFcomplex_impl(std::complex<float> a, std::complex<float> &b,
                                                        std::complex<float> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doFcomplex)
    return do_scalar(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doFcomplex)
}

std::complex<double> stage::Values_impl::doDcomplex_impl(std::complex<double> a, std::complex<double> &b,
                                                         std::complex<double> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doDcomplex)
    return do_scalar(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doDcomplex)
}

void *stage::Values_impl::doOpaque_impl(void *a, void *&b, void *&c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doOpaque)
    return do_scalar(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doOpaque)
}

std::string stage::Values_impl::doString_impl(const std::string &a, std::string &b, std::string &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doString)
    return do_scalar(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doString)
}

::stage::Mood stage::Values_impl::doMood_impl(::stage::Mood a, ::stage::Mood &b, ::stage::Mood &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doMood)
    return do_scalar(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doMood)
}

::stage::Point stage::Values_impl::doPoint_impl(const ::stage::Point &a, ::stage::Point &b, ::stage::Point &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doPoint)
    return do_scalar(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doPoint)
}

sidl::array<bool> stage::Values_impl::doBools_impl(const sidl::array<bool> &a, sidl::array<bool> &b,
                                                   sidl::array<bool> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doBools)
    return do_array(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doBools)
}

sidl::array<char> stage::Values_impl::doChars_impl(const sidl::array<char> &a, sidl::array<char> &b,
                                                   sidl::array<char> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doChars)
    return do_array(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doChars)
}

sidl::array<int32_t> stage::Values_impl::doInts_impl(const sidl::array<int32_t> &a, sidl::array<int32_t> &b,
                                                     sidl::array<int32_t> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doInts)
    return do_array(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doInts)
}

sidl::array<int64_t> stage::Values_impl::doLongs_impl(const sidl::array<int64_t> &a, sidl::array<int64_t> &b,
                                                      sidl::array<int64_t> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doLongs)
    return do_array(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doLongs)
}

sidl::array<float> stage::Values_impl::doFloats_impl(const sidl::array<float> &a, sidl::array<float> &b,
                                                     sidl::array<float> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doFloats)
    return do_array(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doFloats)
}

sidl::array<double> stage::Values_impl::doDoubles_impl(const sidl::array<double> &a, sidl::array<double> &b,
                                                       sidl::array<double> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doDoubles)
    return do_array(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doDoubles)
}

sidl::array<std::complex<float>>
stage::Values_impl::doFcomplexes_impl(const sidl::array<std::complex<float>> &a,
                                      sidl::array<std::complex<float>> &b,
                                      sidl::array<std::complex<float>> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doFcomplexes)
    return do_array(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doFcomplexes)
}

sidl::array<std::complex<double>>
stage::Values_impl::doDcomplexes_impl(const sidl::array<std::complex<double>> &a,
                                      sidl::array<std::complex<double>> &b,
                                      sidl::array<std::complex<double>> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doDcomplexes)
    return do_array(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doDcomplexes)
}

sidl::array<void *> stage::Values_impl::doOpaques_impl(const sidl::array<void *> &a, sidl::array<void *> &b,
                                                       sidl::array<void *> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doOpaques)
    return do_array(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doOpaques)
}

sidl::array<std::string> stage::Values_impl::doStrings_impl(const sidl::array<std::string> &a,
                                                            sidl::array<std::string> &b,
                                                            sidl::array<std::string> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doStrings)
    return do_array(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doStrings)
}

sidl::array<::stage::Mood> stage::Values_impl::doMoods_impl(const sidl::array<::stage::Mood> &a,
                                                            sidl::array<::stage::Mood> &b,
                                                            sidl::array<::stage::Mood> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doMoods)
    return do_array(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doMoods)
}

sidl::array<::stage::props::Prop> stage::Values_impl::doProps_impl(const sidl::array<::stage::props::Prop> &a,
                                                                   sidl::array<::stage::props::Prop> &b,
                                                                   sidl::array<::stage::props::Prop> &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doProps)
    return do_array(a, b, c);
    // DO-NOT-DELETE splicer.end(stage.Values.doProps)
}

::stage::Record stage::Values_impl::doRecord_impl(const ::stage::Record &a, ::stage::Record &b,
                                                  ::stage::Record &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doRecord)
    CHECK(is_record(a, 1) && is_record(c, 2));
    b = new_record(3);
    c = new_record(4);
    return new_record(0);
    // DO-NOT-DELETE splicer.end(stage.Values.doRecord)
}

void stage::Values_impl::doPacket_impl(const ::stage::Packet &a, ::stage::Packet &c)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.doPacket)
    CHECK(a.fixed == std::array{1, 2, 3} && a.n == 2 && a.items == std::vector{0.5, 1.5});
    CHECK(c.fixed == std::array{4, 5, 6} && c.n == 3 && c.items == std::vector{2.5, 3.5, 4.5});
    for (int32_t &each : c.fixed)
        each = -each;
    for (double &each : c.items)
        each = -each;
    // DO-NOT-DELETE splicer.end(stage.Values.doPacket)
}

sidl::array<int32_t> stage::Values_impl::orders_impl(const sidl::array<int32_t> &a,
                                                     const sidl::array<int32_t> &b, sidl::array<int32_t> &c,
                                                     sidl::array<int32_t> &d)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.orders)
    CHECK(is_table(a, 1) && is_table(b, 1) && is_table(c, 1));
    CHECK(a.isRowOrder() && b.isColumnOrder() && c.isRowOrder());
    for (int32_t &each : c)
        each = -each;
    d = new_table(sidl::row_major_order);
    return new_table(sidl::column_major_order);
    // DO-NOT-DELETE splicer.end(stage.Values.orders)
}

void stage::Values_impl::dimensions_impl(const sidl::array<double> &cube, sidl::array<int64_t> &deep,
                                         sidl::array<bool> &flags, sidl::array<std::string> &words)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.dimensions)
    CHECK(has_bounds(cube, 0, 1, 2) && has_bounds(cube, 1, 0, 2) && has_bounds(cube, 2, -2, -1));
    CHECK(deep.size() == 6 && flags.size() == 6);
    for (int i = 1; i <= 2; i++) {
        for (int j = 0; j <= 2; j++) {
            CHECK(cube.get(i, j, -2) == 100 * i + 10 * j - 2 && cube.get(i, j, -1) == 100 * i + 10 * j - 1);
            CHECK(deep.get(i, 2, 3, 4, 5, 6, 7 + j) == 10 * i + 7 + j);
            deep(i, 2, 3, 4, 5, 6, 7 + j) *= -1;
        }
    }
    words = array<std::string>::createCol({2, -1}, {3, 1});
    for (int i = 2; i <= 3; i++) {
        for (int j = -1; j <= 1; j++) {
            CHECK(flags.get(i, j) == (i + j == 2));
            flags(i, j) = !flags(i, j);
            words(i, j) = &"wwww"[4 - i - j];
        }
    }
    // DO-NOT-DELETE splicer.end(stage.Values.dimensions)
}

sidl::array<double> stage::Values_impl::hollow_impl(const sidl::array<int32_t> &a,
                                                    const sidl::array<int32_t> &b, sidl::array<int32_t> &c,
                                                    sidl::array<int32_t> &d)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.hollow)
    CHECK(a._not_nil() && a.size() == 0 && b.size() == 0 && d._is_nil());
    c = array<int32_t>::createCol({3}, {2});
    return {};
    // DO-NOT-DELETE splicer.end(stage.Values.hollow)
}

void stage::Values_impl::grow_impl(sidl::array<int32_t> &numbers, sidl::array<std::string> &words)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.grow)
    CHECK(is_row(numbers, 5, {1, 2}) && is_row(words, 5, {"a", "b"}));
    numbers = row(4, {0, 1, 2});
    words = row<std::string>(5, {"a", "b", "longer"});
    // DO-NOT-DELETE splicer.end(stage.Values.grow)
}

void stage::Values_impl::anything_impl(const sidl::basearray &a, sidl::basearray &b)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.anything)
    CHECK(is_table(array<int32_t>(a), 1));
    b = row(7, {0.5, 1.5});
    // DO-NOT-DELETE splicer.end(stage.Values.anything)
}

double stage::Values_impl::dot_impl(const double *x, const double *y, int32_t n)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.dot)
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
    // DO-NOT-DELETE splicer.end(stage.Values.dot)
}

void stage::Values_impl::blend_impl(int32_t m, double *a, const float *b, const int32_t *v, int32_t n)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.blend)
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++)
            a[i + m * j] += double{b[i + m * j]} * v[2 * i + 2];
    // DO-NOT-DELETE splicer.end(stage.Values.blend)
}

int32_t stage::Values_impl::add_impl(int32_t a, int32_t b)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.add)
    return a + b;
    // DO-NOT-DELETE splicer.end(stage.Values.add)
}

double stage::Values_impl::addReals_impl(double a, double b)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.addReals)
    return a + b + 0.5;
    // DO-NOT-DELETE splicer.end(stage.Values.addReals)
}

std::string stage::Values_impl::addText_impl(const std::string &a, const std::string &b)
{
    // DO-NOT-DELETE splicer.begin(stage.Values.addText)
    return a + b;
    // DO-NOT-DELETE splicer.end(stage.Values.addText)
}

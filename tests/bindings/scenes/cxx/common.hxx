/* What the C++ client and the C++ server both use: checks, and the samples of stage.sidl. */
#ifndef TESTS_BINDINGS_SCENES_CXX_COMMON_HXX
#define TESTS_BINDINGS_SCENES_CXX_COMMON_HXX

#include <algorithm>
#include <limits>
#include <prmi.hxx>

#include "scenes.h"
#include "stage.hxx"

/* Ends the program unless the condition holds. An exception would only reach the other side. */
#define CHECK(...) scenes::check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace scenes
{

using sidl::array;
using sidl::prmi::ParallelArrayPart;
using stage::props::Prop;

inline void check(bool holds, const char *condition, const char *file, int line)
{
    if (holds)
        return;
    std::fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    std::_Exit(1);
}

inline bool has_bounds(const sidl::basearray &a, int dim, int lower, int upper)
{
    return a.lower(dim) == lower && a.upper(dim) == upper;
}

/* A new array of the values from the index `lower` on, and whether an array is just that. */
template <class T> array<T> row(int lower, std::initializer_list<T> values)
{
    auto made = array<T>::createCol({lower}, {lower + static_cast<int>(values.size()) - 1});
    std::copy(values.begin(), values.end(), made.begin());
    return made;
}

template <class T> bool is_row(const array<T> &a, int lower, std::initializer_list<std::decay_t<T>> values)
{
    return a.dimen() == 1 && a.lower(0) == lower &&
           std::equal(a.begin(), a.end(), values.begin(), values.end());
}

/* Sets the elements to 10i + j, and asks whether they are sign times that. */
template <class T> array<T> filled(array<T> a)
{
    for (int i = a.lower(0); i <= a.upper(0); i++)
        for (int j = a.lower(1); j <= a.upper(1); j++)
            a(i, j) = 10 * i + j;
    return a;
}

template <class T> bool is_filled(const array<T> &a, int sign)
{
    for (int i = a.lower(0); i <= a.upper(0); i++)
        for (int j = a.lower(1); j <= a.upper(1); j++)
            if (a.get(i, j) != sign * (10 * i + j))
                return false;
    return a.dimen() == 2;
}

inline array<int32_t> new_table(sidl::array_ordering ordering)
{
    return filled(ordering == sidl::row_major_order ? array<int32_t>::createRow({2, -1}, {3, 1})
                                                    : array<int32_t>::createCol({2, -1}, {3, 1}));
}

inline bool is_table(const array<int32_t> &table, int sign)
{
    return has_bounds(table, 0, 2, 3) && has_bounds(table, 1, -1, 1) && is_filled(table, sign);
}

inline bool is_field(const array<double> &u, int sign)
{
    return has_bounds(u, 1, 2, 5) && is_filled(u, sign);
}

inline stage::Record new_record(int k)
{
    return {k % 2 == 1,
            int64_t{k} << 40,
            {1.0 * k, -1.0 * k},
            std::string(static_cast<size_t>(k), 'r'),
            k % 2 ? stage::Mood::glad : stage::Mood::sour,
            {k + 0.5, 'p'},
            row(-1, {k, k + 1}),
            Prop::holding(k)};
}

inline bool is_record(const stage::Record &record, int k)
{
    const stage::Record wanted = new_record(k);
    return record.flag == wanted.flag && record.count == wanted.count && record.z == wanted.z &&
           record.label == wanted.label && record.mood == wanted.mood && record.point.x == k + 0.5 &&
           record.point.tag == 'p' && is_row(record.list, -1, {k, k + 1}) && record.prop.getValue() == k;
}

enum which { X, Y };

template <class T> T sample(which one)
{
    using limits = std::numeric_limits<T>;
    if constexpr (std::is_same_v<T, char>)
        return one == X ? '~' : ' ';
    else if constexpr (std::is_integral_v<T>)
        return one == X ? limits::max() : limits::min();
    else if constexpr (std::is_floating_point_v<T>)
        return one == X ? limits::max() : -limits::min();
    else if constexpr (std::is_same_v<T, void *>)
        return one == X ? reinterpret_cast<void *>((uintptr_t{1} << 40) + 8) : nullptr;
    else if constexpr (std::is_same_v<T, std::string>)
        return one == X ? " two words" : "";
    else if constexpr (std::is_same_v<T, stage::Mood>)
        return one == X ? stage::Mood::sour : stage::Mood::glad;
    else if constexpr (std::is_same_v<T, stage::Point>)
        return one == X ? T{0.25, 'x'} : T{-8, 'y'};
    else if constexpr (std::is_same_v<T, Prop>)
        return Prop::holding(one == X ? 1 : 2);
    else
        return one == X ? T(sample<typename T::value_type>(X), sample<typename T::value_type>(Y))
                        : T(-1.5, 2.5);
}

template <class T> bool is_sample(const T &value, which one)
{
    if constexpr (std::is_same_v<T, stage::Point>)
        return value.x == sample<T>(one).x && value.tag == sample<T>(one).tag;
    else if constexpr (std::is_same_v<T, Prop>)
        return value.getValue() == sample<T>(one).getValue();
    else
        return value == sample<T>(one);
}

/* A pair is an array (lower:lower + 1) of the sample `first`, and then the other one. */
template <class T> array<T> new_pair(int lower, which first)
{
    return row(lower, {sample<T>(first), sample<T>(first == X ? Y : X)});
}

template <class T> bool is_pair(const array<T> &pair, int lower, which first)
{
    return has_bounds(pair, 0, lower, lower + 1) && is_sample(pair.get(lower), first) &&
           is_sample(pair.get(lower + 1), first == X ? Y : X);
}

} // namespace scenes

#endif

/* prmi::view: your own memory as an array argument, without a copy. <prmi.hxx> includes this.
 *
 *     prmi::view(u, {nx, ny})                                 column-major, from index 0
 *     prmi::view(u, {nx, ny}, {i0, 0})                        with lower bounds
 *     prmi::view(u, {nx, ny}, {i0, 0}, sidl::row_major_order)
 *     prmi::view(u, {nx, ny}, {i0, 0}, {1, nx + 2})           with strides, in elements
 *
 * `u` points to the element at the lower bounds, or, without strides, is a std::vector. The view owns
 * nothing. Given for an out or inout argument it is filled in place; with lower bounds and no part, it says
 * which indices are wanted. */
#ifndef included_prmi_view_hxx
#define included_prmi_view_hxx

#include "sidl_cxx.hxx"

namespace prmi
{

template <class T>
sidl::array<T> view(T *first, const sidl::indices &lengths, const sidl::indices &lower,
                    const sidl::indices &strides)
{
    namespace glue = sidl::glue;
    const int32_t dimen = lengths.size();
    if ((lower.size() > 0 && lower.size() != dimen) || strides.size() != dimen)
        glue::refuse("prmi::view was given %d lengths, %d lower bounds and %d strides.", dimen, lower.size(),
                     strides.size());
    int32_t from[SIDL_MAX_ARRAY_DIMENSION], to[SIDL_MAX_ARRAY_DIMENSION], step[SIDL_MAX_ARRAY_DIMENSION];
    for (int32_t dim = 0; dim < SIDL_MAX_ARRAY_DIMENSION; dim++) {
        from[dim] = glue::narrow(lower.data()[dim], "A lower bound");
        to[dim] = glue::narrow(int64_t{from[dim]} + glue::narrow(lengths.data()[dim], "A length") - 1,
                               "An upper bound");
        step[dim] = glue::narrow(strides.data()[dim], "A stride");
    }
    return sidl::array<T>::_borrow(first, dimen, from, to, step,
                                   lower.size() > 0 ? glue::origin::indexed_view : glue::origin::view);
}

template <class T>
sidl::array<T> view(T *first, const sidl::indices &lengths, const sidl::indices &lower = {},
                    sidl::array_ordering ordering = sidl::column_major_order)
{
    sidl::indices strides = lengths;
    int64_t count = 1;
    for (int32_t i = 0; i < lengths.size(); i++) {
        const int32_t dim = ordering == sidl::row_major_order ? lengths.size() - 1 - i : i;
        strides.data()[dim] = sidl::glue::narrow(count, "A stride");
        count *= sidl::glue::narrow(lengths.data()[dim], "A length");
    }
    return view(first, lengths, lower, strides);
}

/* The same for a vector or a std::array, which must hold the whole view. */
template <class Vector, class T = std::remove_pointer_t<decltype(std::declval<Vector &>().data())>>
sidl::array<T> view(Vector &values, const sidl::indices &lengths, const sidl::indices &lower = {},
                    sidl::array_ordering ordering = sidl::column_major_order)
{
    sidl::array<T> made = view(values.data(), lengths, lower, ordering);
    if (made.size() > values.size())
        sidl::glue::refuse("prmi::view has %zu elements, but its vector only %zu.", made.size(),
                           values.size());
    return made;
}

template <class Vector, class T = std::remove_pointer_t<decltype(std::declval<Vector &>().data())>>
sidl::array<T> view(Vector &values)
{
    return view(values.data(), {values.size()});
}

} // namespace prmi

#endif

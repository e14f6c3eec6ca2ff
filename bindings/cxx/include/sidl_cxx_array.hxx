/* sidl::array<T> and sidl::basearray. Programs include sidl_cxx.hxx instead. */
#ifndef included_sidl_cxx_array_hxx
#define included_sidl_cxx_array_hxx

#include <initializer_list>
#include <vector>

#include "sidl_cxx_elements.hxx"
#include "sidl_opaque_IOR.h"

namespace sidl
{

enum array_ordering {
    general_order = sidl_general_order,
    column_major_order = sidl_column_major_order,
    row_major_order = sidl_row_major_order
};

namespace glue
{

/* Whose memory a handle's elements are. */
enum class origin : unsigned char {
    library,
    lent,        /* a method's in argument, which may be on its caller's memory */
    view,        /* the program's own, so results go there */
    indexed_view /* the same, and its bounds are the indices that are wanted */
};

/* Any integer, so that a braced list can mix int and size_t. */
struct integer {
    template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
    integer(T given) : value(static_cast<int64_t>(given))
    {
        if (std::is_unsigned_v<T> && value < 0)
            refuse("%llu does not fit in a long.", static_cast<unsigned long long>(given));
    }
    int64_t value;
};

inline int32_t narrow(integer number, const char *what)
{
    if (number.value < INT32_MIN || number.value > INT32_MAX)
        refuse("%s is %lld, but SIDL's arrays count in 32 bits.", what, static_cast<long long>(number.value));
    return static_cast<int32_t>(number.value);
}

inline void check_bounds(int32_t dimen, const int32_t lower[], const int32_t upper[])
{
    if (dimen < 1 || dimen > SIDL_MAX_ARRAY_DIMENSION)
        refuse("An array has 1 to %d dimensions, not %d.", SIDL_MAX_ARRAY_DIMENSION, dimen);
    for (int32_t dim = 0; dim < dimen; dim++)
        if (narrow(int64_t{upper[dim]} - lower[dim] + 1, "A length") < 0)
            refuse("An array cannot have the bounds %d to %d in dimension %d.", lower[dim], upper[dim], dim);
}

} // namespace glue

/* A number for each dimension, such as lengths or bounds: {nx, ny}, or a vector of any integers. */
class indices
{
  public:
    indices() noexcept = default;
    indices(std::initializer_list<glue::integer> numbers)
    {
        for (const glue::integer number : numbers)
            add(number);
    }
    template <class T> indices(const std::vector<T> &numbers)
    {
        for (const T number : numbers)
            add(number);
    }
    int32_t size() const noexcept
    {
        return _count;
    }
    /* Zeros follow, up to the most dimensions that an array can have. */
    const int64_t *data() const noexcept
    {
        return _numbers;
    }
    int64_t *data() noexcept
    {
        return _numbers;
    }

  private:
    void add(glue::integer number)
    {
        if (_count == SIDL_MAX_ARRAY_DIMENSION)
            glue::refuse("An array has at most %d dimensions.", SIDL_MAX_ARRAY_DIMENSION);
        _numbers[_count++] = number.value;
    }

    int64_t _numbers[SIDL_MAX_ARRAY_DIMENSION] = {};
    int32_t _count = 0;
};

/* A counted reference to an array of any element type, or nil: SIDL's array<>. Copies share the elements.
 * Only a copy of a method's in argument gets its own, if they are the caller's. Bounds are inclusive. */
class basearray
{
  public:
    basearray() noexcept = default;
    /* Takes over a reference of C's. */
    explicit basearray(sidl__array *ior, glue::origin origin = glue::origin::library) noexcept
        : _array(ior), _origin(origin)
    {
    }
    basearray(const basearray &other) : basearray(other._share())
    {
        if (_origin == glue::origin::lent)
            smartCopy();
    }
    basearray(basearray &&other) noexcept
    {
        swap(other);
    }
    basearray &operator=(basearray other) noexcept
    {
        swap(other);
        return *this;
    }
    ~basearray()
    {
        if (_array)
            sidl__array_deleteRef(_array);
    }

    bool _is_nil() const noexcept
    {
        return !_array;
    }
    bool _not_nil() const noexcept
    {
        return _array;
    }
    explicit operator bool() const noexcept
    {
        return _array;
    }
    /* An enum sidl_array_type; 0 for nil. */
    int32_t arrayType() const noexcept
    {
        return _array ? _array->d_type : 0;
    }
    int32_t dimen() const noexcept
    {
        return _array ? _array->d_dimen : 0;
    }
    /* For nil, or a dimension that the array lacks, these four give 0, -1, 0 and -1. */
    int32_t lower(int32_t dim) const noexcept
    {
        return has(dim) ? _array->d_lower[dim] : 0;
    }
    int32_t upper(int32_t dim) const noexcept
    {
        return has(dim) ? _array->d_upper[dim] : -1;
    }
    int32_t length(int32_t dim = 0) const noexcept
    {
        return upper(dim) - lower(dim) + 1;
    }
    int32_t stride(int32_t dim) const noexcept
    {
        return has(dim) ? _array->d_stride[dim] : -1;
    }
    /* The number of elements. */
    size_t size() const noexcept
    {
        size_t count = _array ? 1 : 0;
        for (int32_t dim = 0; dim < dimen(); dim++)
            count *= static_cast<size_t>(length(dim));
        return count;
    }
    bool isColumnOrder() const noexcept
    {
        return sidl__array_isColumnOrder(_array);
    }
    bool isRowOrder() const noexcept
    {
        return sidl__array_isRowOrder(_array);
    }

    /* If the elements are borrowed, makes this a handle of a dense copy. */
    void smartCopy()
    {
        if (_array)
            *this = basearray(glue::allocated(sidl__array_smartCopy(_array), "the copy of an array"));
    }
    /* Adds a reference, for C code to release. */
    void addRef() const noexcept
    {
        sidl__array_addRef(_array);
    }
    /* Releases the reference now, and leaves the handle nil. */
    void deleteRef() noexcept
    {
        *this = basearray();
    }
    /* Borrowed, or null. */
    sidl__array *_get_baseior() const noexcept
    {
        return _array;
    }

    /* These two are for the binding. */
    basearray _share() const noexcept
    {
        addRef();
        return basearray(_array, _origin);
    }
    glue::origin _get_origin() const noexcept
    {
        return _origin;
    }

  protected:
    /* From the first element. */
    ptrdiff_t offset_of(const int32_t at[], int32_t count) const noexcept
    {
        ptrdiff_t offset = 0;
        for (int32_t dim = 0; dim < count; dim++)
            offset += ptrdiff_t{_array->d_stride[dim]} * (ptrdiff_t{at[dim]} - _array->d_lower[dim]);
        return offset;
    }
    ptrdiff_t checked_offset_of(const int32_t at[], int32_t count) const
    {
        if (!_array)
            glue::refuse("The array is nil, so it has no elements.");
        if (count != dimen())
            glue::refuse("The array has %d dimensions, but was given %d indices.", dimen(), count);
        for (int32_t dim = 0; dim < count; dim++)
            if (at[dim] < lower(dim) || at[dim] > upper(dim))
                glue::refuse("The index %d is outside the bounds %d to %d of dimension %d.", at[dim],
                             lower(dim), upper(dim), dim);
        return offset_of(at, count);
    }

  private:
    bool has(int32_t dim) const noexcept
    {
        return dim >= 0 && dim < dimen();
    }
    void swap(basearray &other) noexcept
    {
        std::swap(_array, other._array);
        std::swap(_origin, other._origin);
    }

    sidl__array *_array = nullptr;
    glue::origin _origin = glue::origin::library;
};

/* The same with a known element type. As with a pointer, a const handle can change its elements, and an
 * array<const T> cannot. */
template <class T> class array : public basearray
{
  public:
    using value_type = std::remove_const_t<T>;
    using reference = glue::reference<T>;
    using iterator = glue::iterator<T>;

    array() noexcept = default;
    /* Nil if the elements are of another type. All objects count as one type, and so do long and all enums.
     */
    explicit array(const basearray &any)
        : basearray(any.arrayType() == glue::array_type<value_type>() ? any : basearray())
    {
    }
    explicit array(basearray &&any)
        : basearray(any.arrayType() == glue::array_type<value_type>() ? std::move(any) : basearray())
    {
    }
    template <class U, std::enable_if_t<std::is_same_v<const U, T> && !std::is_const_v<U>, int> = 0>
    array(const array<U> &other) : basearray(other)
    {
    }
    /* One dimension, from 0. Numbers stay where they are, and the array owns them from now on. */
    array(std::vector<value_type> &&values)
    {
        if constexpr (glue::is_plain<value_type>)
            take(std::move(values));
        else
            *this = array(values);
    }
    /* These two copy. */
    explicit array(const std::vector<value_type> &values) : array(_copy_of(values))
    {
    }
    array(std::initializer_list<value_type> values) : array(_copy_of(values))
    {
    }

    /* New dense arrays. Numbers are not initialized, strings are empty, and handles nil. */
    static array createCol(int32_t dimensions, const int32_t lowest[], const int32_t highest[])
    {
        return create(dimensions, lowest, highest, column_major_order);
    }
    static array createRow(int32_t dimensions, const int32_t lowest[], const int32_t highest[])
    {
        return create(dimensions, lowest, highest, row_major_order);
    }
    static array createCol(const indices &lowest, const indices &highest)
    {
        return create(lowest, highest, column_major_order);
    }
    static array createRow(const indices &lowest, const indices &highest)
    {
        return create(lowest, highest, row_major_order);
    }
    static array create1d(glue::integer n)
    {
        return createCol({0}, {n.value - 1});
    }
    static array create2dCol(glue::integer m, glue::integer n)
    {
        return createCol({0, 0}, {m.value - 1, n.value - 1});
    }
    static array create2dRow(glue::integer m, glue::integer n)
    {
        return createRow({0, 0}, {m.value - 1, n.value - 1});
    }

    /* The element at those indices, unchecked. */
    template <class... Index> reference operator()(Index... index) const
    {
        const int32_t at[] = {static_cast<int32_t>(index)...};
        return glue::element_at<T>(_get_baseior(), offset_of(at, sizeof...(index)));
    }
    template <class Index> reference operator[](Index index) const
    {
        return (*this)(index);
    }
    /* These throw a sidl::PreViolation for wrong indices. `set` takes the value last. */
    template <class... Index> value_type get(glue::integer index, Index... others) const
    {
        const int32_t at[] = {glue::narrow(index, "An index"), glue::narrow(others, "An index")...};
        return glue::element_at<T>(_get_baseior(), checked_offset_of(at, 1 + sizeof...(others)));
    }
    template <class Index, std::enable_if_t<std::is_same_v<Index, int32_t>, int> = 0>
    value_type get(const Index at[]) const
    {
        return glue::element_at<T>(_get_baseior(), checked_offset_of(at, dimen()));
    }
    template <class... Rest> void set(glue::integer index, const Rest &...rest) const
    {
        int32_t at[sizeof...(rest)];
        set_from(at, 0, index, rest...);
    }
    template <class Index, std::enable_if_t<std::is_same_v<Index, int32_t>, int> = 0>
    void set(const Index at[], const value_type &value) const
    {
        glue::element_at<T>(_get_baseior(), checked_offset_of(at, dimen())) = value;
    }
    iterator begin() const noexcept
    {
        return iterator(_get_baseior(), size());
    }
    iterator end() const noexcept
    {
        return iterator();
    }
    /* The element at the lower bounds; null for nil. */
    T *first() const noexcept
    {
        static_assert(glue::is_plain<value_type>, "C++ cannot point to elements of bool, string or objects");
        return static_cast<T *>(sidl_array_first(_get_baseior()));
    }

    /* Makes this a handle of your memory. */
    void borrow(T *elements, int32_t dimensions, const int32_t lowest[], const int32_t highest[],
                const int32_t strides[])
    {
        *this = _borrow(elements, dimensions, lowest, highest, strides, glue::origin::library);
    }
    /* An array on some of these elements. A count of 0 drops that dimension. */
    array slice(int32_t dimensions, const int32_t counts[], const int32_t starts[] = nullptr,
                const int32_t strides[] = nullptr, const int32_t new_lower[] = nullptr) const
    {
        sidl_opaque__array *part =
            sidl_opaque__array_slice(reinterpret_cast<sidl_opaque__array *>(_get_baseior()), dimensions,
                                     counts, starts, strides, new_lower);
        if (!part)
            glue::refuse("The slice does not lie within its array, or has not %d dimensions.", dimensions);
        array made(basearray(&part->d_metadata, _get_origin()));
        /* It may be kept or returned, as a copy of the handle may. */
        if (_get_origin() == glue::origin::lent)
            made.smartCopy();
        return made;
    }
    /* Makes this a handle of a dense copy, unless it is in that order; nil if it has other dimensions. */
    void ensure(int32_t dimensions, array_ordering ordering)
    {
        auto *ordered = static_cast<sidl__array *>(
            glue::checked(sidl_ordered_array, _get_baseior(), dimensions, ordering));
        *this = array(basearray(ordered, ordered == _get_baseior() ? _get_origin() : glue::origin::library));
    }
    /* Copies the elements whose indices both arrays have. */
    template <class U> void copy(const array<U> &from) const
    {
        static_assert(std::is_same_v<const U, const T>, "the elements are of different types");
        static_assert(!std::is_const_v<T>, "the elements are const");
        if (!sidl_array_copy(from._get_baseior(), _get_baseior()))
            glue::allocated<void>(nullptr, "the copy of an array");
    }

    /* These two are for the binding. */
    template <class Range> static array _copy_of(const Range &values)
    {
        const auto copied = array<value_type>::create1d(values.size());
        int32_t position = 0;
        for (const auto &value : values) {
            if constexpr (std::is_same_v<value_type, int64_t>)
                copied(position++) = glue::integer(value).value;
            else
                copied(position++) = value;
        }
        return copied;
    }
    static array _borrow(T *elements, int32_t dimensions, const int32_t lowest[], const int32_t highest[],
                         const int32_t strides[], glue::origin origin)
    {
        static_assert(glue::is_plain<value_type>, "C keeps bool, string and objects in another way, so C++'s "
                                                  "cannot be borrowed. Use a sidl::array or a std::vector.");
        glue::check_bounds(dimensions, lowest, highest);
        /* An empty vector has no memory at all. */
        static value_type nothing;
        sidl__array *borrowed = sidl_array_borrow(glue::array_type<value_type>(),
                                                  elements ? const_cast<value_type *>(elements) : &nothing,
                                                  dimensions, lowest, highest, strides);
        array made(basearray(glue::allocated(borrowed, "an array"), origin));
        if (!elements && made.size() > 0)
            glue::refuse("An array of %zu elements cannot be at a null pointer.", made.size());
        return made;
    }

  private:
    static array create(int32_t dimensions, const int32_t lowest[], const int32_t highest[], int ordering)
    {
        glue::check_bounds(dimensions, lowest, highest);
        return array(basearray(glue::allocated(
            sidl_array_create(glue::array_type<value_type>(), dimensions, lowest, highest, ordering),
            "an array")));
    }
    static array create(const indices &lowest, const indices &highest, int ordering)
    {
        if (lowest.size() != highest.size())
            glue::refuse("An array was given %d lower bounds and %d upper ones.", lowest.size(),
                         highest.size());
        int32_t from[SIDL_MAX_ARRAY_DIMENSION], to[SIDL_MAX_ARRAY_DIMENSION];
        for (int32_t dim = 0; dim < SIDL_MAX_ARRAY_DIMENSION; dim++) {
            from[dim] = glue::narrow(lowest.data()[dim], "A lower bound");
            to[dim] = glue::narrow(highest.data()[dim], "An upper bound");
        }
        return create(lowest.size(), from, to, ordering);
    }
    void take(std::vector<value_type> &&values)
    {
        using vector = std::vector<value_type>;
        if (values.empty()) {
            *this = create1d(0);
            return;
        }
        const int32_t from = 0, to = glue::narrow(values.size(), "A vector's size") - 1, step = 1;
        auto *owner = new vector(std::move(values));
        sidl__array *wrapped =
            sidl_array_wrap(glue::array_type<value_type>(), owner->data(), 1, &from, &to, &step, owner,
                            [](void *owned) { delete static_cast<vector *>(owned); });
        if (!wrapped)
            delete owner;
        *this = array(basearray(glue::allocated(wrapped, "an array")));
    }
    template <class Next, class... Rest>
    void set_from(int32_t at[], int32_t count, glue::integer index, const Next &next,
                  const Rest &...rest) const
    {
        at[count] = glue::narrow(index, "An index");
        if constexpr (sizeof...(rest) > 0)
            set_from(at, count + 1, next, rest...);
        else
            glue::element_at<T>(_get_baseior(), checked_offset_of(at, count + 1)) =
                static_cast<value_type>(next);
    }
};

} // namespace sidl

#endif

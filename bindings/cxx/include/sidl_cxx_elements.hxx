/* How C++ reads and writes the elements of arrays. Programs include sidl_cxx.hxx instead. */
#ifndef included_sidl_cxx_elements_hxx
#define included_sidl_cxx_elements_hxx

#include <complex>
#include <cstddef>
#include <cstdint>
#include <iterator>

#include "sidl_cxx_handle.hxx"

namespace sidl
{
using fcomplex = std::complex<float>;
using dcomplex = std::complex<double>;
} // namespace sidl

namespace sidl::glue
{

/* The kind of each type that is neither a handle, a struct nor an array. */
template <class T>
inline constexpr sidl_kind basic_kind = std::is_enum_v<T> ? SIDL_KIND_ENUM : SIDL_KIND_VOID;
template <> inline constexpr sidl_kind basic_kind<bool> = SIDL_KIND_BOOL;
template <> inline constexpr sidl_kind basic_kind<char> = SIDL_KIND_CHAR;
template <> inline constexpr sidl_kind basic_kind<dcomplex> = SIDL_KIND_DCOMPLEX;
template <> inline constexpr sidl_kind basic_kind<double> = SIDL_KIND_DOUBLE;
template <> inline constexpr sidl_kind basic_kind<fcomplex> = SIDL_KIND_FCOMPLEX;
template <> inline constexpr sidl_kind basic_kind<float> = SIDL_KIND_FLOAT;
template <> inline constexpr sidl_kind basic_kind<int32_t> = SIDL_KIND_INT;
template <> inline constexpr sidl_kind basic_kind<int64_t> = SIDL_KIND_LONG;
template <> inline constexpr sidl_kind basic_kind<void *> = SIDL_KIND_OPAQUE;
template <> inline constexpr sidl_kind basic_kind<std::string> = SIDL_KIND_STRING;

/* Whether C++ and C keep such elements alike. */
template <class T>
inline constexpr bool is_plain =
    basic_kind<T> != SIDL_KIND_VOID &&basic_kind<T> != SIDL_KIND_BOOL &&basic_kind<T> != SIDL_KIND_STRING;

template <class T>
using stored =
    std::conditional_t<is_plain<T>, T, std::conditional_t<std::is_same_v<T, bool>, sidl_bool, void *>>;

/* An enum sidl_array_type. */
template <class T> constexpr int32_t array_type()
{
    if constexpr (basic_kind<T> == SIDL_KIND_ENUM) {
        static_assert(sizeof(T) == sizeof(int64_t),
                      "the elements must be of an enum that sidlc has generated");
        return sidl_long_array;
    } else if constexpr (basic_kind<T> == SIDL_KIND_VOID) {
        static_assert(std::is_base_of_v<StubBase, T>, "SIDL has no arrays of this type");
        return sidl_interface_array;
    } else {
        return basic_kind<T>;
    }
}

/* A copy from malloc. */
inline char *to_c_string(const std::string &text, const char *name)
{
    const size_t length = std::strlen(text.c_str());
    if (length != text.size())
        refuse(
            "'%s' has a null character at position %zu, which a SIDL string cannot hold. Use an array<char>.",
            name, length);
    void *copy = allocated(std::malloc(length + 1), "a string");
    return static_cast<char *>(std::memcpy(copy, text.c_str(), length + 1));
}

/* Stands for an element of bool, string or a handle. */
template <class T> class element
{
  public:
    explicit element(stored<T> &place) noexcept : _place(place)
    {
    }
    element(const element &) noexcept = default;

    operator T() const
    {
        if constexpr (std::is_same_v<T, bool>)
            return _place != 0;
        else if constexpr (std::is_same_v<T, std::string>)
            return _place ? static_cast<const char *>(_place) : "";
        else
            return T(static_cast<typename T::ior_t *>(sidl_retain(_place)));
    }
    element &operator=(const T &value)
    {
        if constexpr (std::is_same_v<T, bool>)
            _place = value;
        else if constexpr (std::is_same_v<T, std::string>)
            std::free(std::exchange(_place, to_c_string(value, "an element")));
        else
            const StubBase old(std::exchange(_place, sidl_retain(value._get_object())));
        return *this;
    }
    element &operator=(const element &other) /* NOLINT(bugprone-unhandled-self-assignment): it copies first */
    {
        *this = T(other);
        return *this;
    }
    friend bool operator==(const element &left, const T &right)
    {
        return T(left) == right;
    }
    friend bool operator!=(const element &left, const T &right)
    {
        return T(left) != right;
    }

  private:
    stored<T> &_place;
};

/* T may be const. */
template <class T, class Value = std::remove_const_t<T>>
using reference =
    std::conditional_t<is_plain<Value>, T &, std::conditional_t<std::is_const_v<T>, Value, element<Value>>>;

template <class T> reference<T> element_at(const sidl__array *array, ptrdiff_t offset)
{
    using value = std::remove_const_t<T>;
    /* All arrays begin as this one does. */
    void *first;
    std::memcpy(&first, reinterpret_cast<const char *>(array) + sizeof(sidl__array), sizeof first);
    stored<value> &place = static_cast<stored<value> *>(first)[offset];
    if constexpr (is_plain<value>)
        return place;
    else
        return element<value>(place);
}

/* Goes through an array of any strides, with the first index fastest. */
template <class T> class iterator
{
  public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = std::remove_const_t<T>;
    using difference_type = ptrdiff_t;
    using pointer = T *;
    using reference = glue::reference<T>;

    iterator() noexcept = default;
    iterator(const sidl__array *array, size_t count) noexcept : _array(array), _left(count)
    {
    }
    reference operator*() const
    {
        return element_at<T>(_array, _offset);
    }
    iterator &operator++() noexcept
    {
        _left--;
        for (int32_t dim = 0; dim < _array->d_dimen; dim++) {
            _offset += _array->d_stride[dim];
            if (_steps[dim]++ < _array->d_upper[dim] - _array->d_lower[dim])
                break;
            _offset -= ptrdiff_t{_array->d_stride[dim]} * std::exchange(_steps[dim], 0);
        }
        return *this;
    }
    iterator operator++(int) noexcept
    {
        const iterator before = *this;
        ++*this;
        return before;
    }
    bool operator==(const iterator &other) const noexcept
    {
        return _left == other._left;
    }
    bool operator!=(const iterator &other) const noexcept
    {
        return _left != other._left;
    }

  private:
    const sidl__array *_array = nullptr;
    size_t _left = 0;
    ptrdiff_t _offset = 0;
    int32_t _steps[SIDL_MAX_ARRAY_DIMENSION] = {};
};

} // namespace sidl::glue

#endif

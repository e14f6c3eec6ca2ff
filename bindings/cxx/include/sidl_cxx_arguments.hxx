/* The types of array parameters, which say what can be passed. Programs never name them, and include
 * sidl_cxx.hxx instead. T is void for array<>. */
#ifndef included_sidl_cxx_arguments_hxx
#define included_sidl_cxx_arguments_hxx

#include <array>

#include "sidl_cxx_array.hxx"

namespace sidl::glue
{

/* Whether an array of Given, which may be const, can stand for one of T. */
template <class Given, class T>
using if_array_of = std::enable_if_t<std::is_void_v<T> || std::is_same_v<std::remove_const_t<Given>, T> ||
                                         std::is_convertible_v<Given *, const T *>,
                                     int>;

/* The same for a vector. Any integers can stand for long, since indices come in all types. */
template <class Given, class T>
using if_vector_of =
    std::enable_if_t<std::is_void_v<T> || std::is_convertible_v<Given *, T *> ||
                         (std::is_same_v<T, int64_t> && std::is_integral_v<Given> && sizeof(Given) > 1),
                     int>;

template <class T> array<T> borrow_row(T *first, size_t count, origin whose)
{
    const int32_t lower = 0, upper = narrow(count, "A vector's size") - 1, stride = 1;
    return array<T>::_borrow(first, 1, &lower, &upper, &stride, whose);
}

/* An array of T with the elements of a container: those themselves, if C can read them. */
template <class T, class Range> basearray row_of(const Range &values)
{
    using given = typename Range::value_type;
    using wanted = std::conditional_t<std::is_void_v<T>, given, T>;
    if constexpr (is_plain<wanted> && std::is_same_v<given, wanted>)
        return borrow_row(std::data(values), values.size(), origin::library);
    else
        return array<wanted>::_copy_of(values);
}

/* Where an out or inout array goes: into a handle, which is replaced, or into memory. */
struct array_target {
    basearray *handle = nullptr;
    basearray memory;

    explicit array_target(basearray &given)
    {
        if (given._get_origin() >= origin::view)
            memory = given._share();
        else
            handle = &given;
    }
    explicit array_target(const basearray &given) : memory(given._share())
    {
    }
};

} // namespace sidl::glue

namespace sidl
{

/* Takes an array, a view, nullptr, or a std::vector, std::array or braced list as one dimension from 0. */
template <class T = void> class in_array : public basearray
{
    using item = std::conditional_t<std::is_same_v<T, int64_t>, glue::integer, T>;

  public:
    template <class U, glue::if_array_of<U, T> = 0>
    in_array(const array<U> &given) : basearray(given._share())
    {
    }
    template <class U, glue::if_vector_of<U, T> = 0>
    in_array(const std::vector<U> &given) : basearray(glue::row_of<T>(given))
    {
    }
    template <class U, size_t N, glue::if_vector_of<U, T> = 0>
    in_array(const std::array<U, N> &given) : basearray(glue::row_of<T>(given))
    {
    }
    in_array(std::initializer_list<item> given) : basearray(glue::row_of<T>(given))
    {
    }
    in_array(std::nullptr_t) noexcept
    {
    }
};

template <> class in_array<void> : public basearray
{
  public:
    in_array(const basearray &given) : basearray(given._share())
    {
    }
    template <class U> in_array(const std::vector<U> &given) : basearray(glue::row_of<void>(given))
    {
    }
    template <class U, size_t N>
    in_array(const std::array<U, N> &given) : basearray(glue::row_of<void>(given))
    {
    }
    template <class U> in_array(std::initializer_list<U> given) : basearray(glue::row_of<void>(given))
    {
    }
    in_array(std::nullptr_t) noexcept
    {
    }
};

/* Takes a variable, which then refers to the new array. A view, a const handle or a temporary keeps its
 * memory, and the elements go there. */
template <class T = void> struct out_array : glue::array_target {
    out_array(array<T> &given) : array_target(given)
    {
    }
    out_array(const array<T> &given) : array_target(given)
    {
    }
};

template <> struct out_array<void> : glue::array_target {
    out_array(basearray &given) : array_target(given)
    {
    }
    /* A typed handle could not refer to whatever comes, so it counts as memory. */
    template <class U, std::enable_if_t<!std::is_const_v<U>, int> = 0>
    out_array(const array<U> &given) : array_target(given)
    {
    }
    template <class U, std::enable_if_t<!std::is_const_v<U>, int> = 0>
    out_array(array<U> &given) : array_target(std::as_const(given))
    {
    }
    template <class U> out_array(array<const U> &) = delete;
};

/* The same. It also takes a std::vector of numbers, which changes in place. */
template <class T = void> struct inout_array : out_array<T> {
    using out_array<T>::out_array;
    template <class U,
              std::enable_if_t<glue::is_plain<U> && (std::is_void_v<T> || std::is_same_v<U, T>), int> = 0>
    inout_array(std::vector<U> &given)
        : out_array<T>(glue::borrow_row(given.data(), given.size(), glue::origin::view))
    {
    }
};

/* The outcome of a nonblocking call; see sidl_cxx_future.hxx. */
template <class Signature> class future;

namespace prmi
{
class ParallelArrayPart;
}

} // namespace sidl

namespace sidl::glue
{

inline sidl_string__array *strings_of(const in_array<std::string> &strings) noexcept
{
    return reinterpret_cast<sidl_string__array *>(strings._get_baseior());
}

inline array<std::string> parallel_urls(const StubBase &handle)
{
    sidl_string__array *urls = checked(sidl_parallel_urls, handle._require("_getParallelURLs"));
    return array<std::string>(basearray(reinterpret_cast<sidl__array *>(urls)));
}

inline void set_parts(void *object, bool is_proxy, const std::string &argument, const basearray &parts)
{
    checked(sidl_parallel_set_parts, object, is_proxy, argument.c_str(),
            reinterpret_cast<sidl_prmi_ParallelArrayPart__array *>(parts._get_baseior()));
}

} // namespace sidl::glue

/* The members of a type with collective methods. */
/* clang-format off */
#define SIDL_CXX_PARALLEL(Name) \
    static Name _connectNamed(const ::std::string &_name) \
        { return ::sidl::glue::make<Name>(::sidl_parallel_connect_named, _name.c_str()); } \
    static Name _connectParallel(const ::sidl::in_array<::std::string> &_urls) \
        { return ::sidl::glue::make<Name>(::sidl_parallel_connect, ::sidl::glue::strings_of(_urls)); } \
    ::sidl::array<::std::string> _getParallelURLs() const { return ::sidl::glue::parallel_urls(*this); } \
    template <class Part_ = ::sidl::prmi::ParallelArrayPart> \
    void _setProxyArrayPart(const ::std::string &_arg, const ::sidl::in_array<::std::decay_t<Part_>> &_parts) const \
        { ::sidl::glue::set_parts(_require("_setProxyArrayPart"), true, _arg, _parts); } \
    template <class Part_ = ::sidl::prmi::ParallelArrayPart> \
    void _setObjectArrayPart(const ::std::string &_arg, const ::sidl::in_array<::std::decay_t<Part_>> &_parts) const \
        { ::sidl::glue::set_parts(_require("_setObjectArrayPart"), false, _arg, _parts); }

#define SIDL_CXX_PARALLEL_CONCRETE(Name) \
    static Name _createParallel(const ::sidl::in_array<::std::string> &_urls) \
        { return ::sidl::glue::make<Name>(::sidl_parallel_create, ::sidl::glue::strings_of(_urls)); }
/* clang-format on */

#endif

/* Throws an exception of C's as one C++ type. Programs include sidl_cxx.hxx instead. */
#ifndef included_sidl_cxx_throw_hxx
#define included_sidl_cxx_throw_hxx

#include "sidl_RuntimeException_IOR.hxx"
#include "sidl_SIDLException_IOR.hxx"

namespace sidl::glue
{

/* Stands for a class whose header is not in the program, and which is both of these. */
template <class Known, class Builtin> struct both : virtual Known, virtual Builtin {
    both() = default;
    both(const both &) = default;
    both &operator=(const both &) = delete;
    const sidl_type &_handle_type() const noexcept override
    {
        return Known::_handle_type();
    }
};

template <class T> [[noreturn, gnu::cold]] void throw_as(void *thrown);

template <class T, class Builtin> void throw_if_also(void *thrown)
{
    /* These two are nearest only to a class that is nothing more. */
    constexpr bool is_last_resort = std::is_base_of_v<T, RuntimeException>;
    if constexpr (!is_last_resort && !std::is_base_of_v<Builtin, T>)
        if (sidl_type_is(sidl_object_type(thrown), Builtin::_type().name))
            throw_as<both<T, Builtin>>(thrown);
}

/* Takes the reference. */
template <class T> [[noreturn, gnu::cold]] void throw_as(void *thrown)
{
    throw_if_also<T, SIDLException>(thrown);
    throw_if_also<T, RuntimeException>(thrown);
    T exception;
    exception._adopt(thrown);
    throw exception;
}

} // namespace sidl::glue

#endif

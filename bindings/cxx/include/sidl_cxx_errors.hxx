/* Turns the exceptions of the C functions into those of C++. Programs include sidl_cxx.hxx instead. */
#ifndef included_sidl_cxx_errors_hxx
#define included_sidl_cxx_errors_hxx

#include <pthread.h>

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <exception>
#include <type_traits>

#include "sidl_dynamic.h"

/* What generated code needs, and programs do not. */
namespace sidl::glue
{

/* One for the process, however many libraries include this. */
[[gnu::visibility("default")]] inline pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

struct lock {
    lock() noexcept
    {
        pthread_mutex_lock(&mutex);
    }
    ~lock()
    {
        pthread_mutex_unlock(&mutex);
    }
    lock(const lock &) = delete;
    lock &operator=(const lock &) = delete;
};

class thrower;
[[gnu::visibility("default")]] inline thrower *throwers = nullptr;

/* The header of each exception type defines one of these, which makes the type known. */
class thrower
{
  public:
    /* Takes the reference, and throws. */
    using function = void(void *thrown);

    [[gnu::noinline]] thrower(const sidl_type &type, function *throw_it) noexcept
        : _type(type), _throw(throw_it)
    {
        const lock held;
        _next = throwers;
        throwers = this;
    }
    [[gnu::noinline]] ~thrower()
    {
        const lock held;
        thrower **link = &throwers;
        while (*link != this)
            link = &(*link)->_next;
        *link = _next;
    }
    thrower(const thrower &) = delete;
    thrower &operator=(const thrower &) = delete;

    /* That of the most derived known type that the class is; or null. */
    static function *nearest(const sidl_type *type) noexcept
    {
        const lock held;
        const thrower *best = nullptr;
        for (const thrower *each = throwers; each; each = each->_next)
            if (sidl_type_is(type, each->_type.name) && (!best || each->is_nearer_than(*best)))
                best = each;
        return best ? best->_throw : nullptr;
    }

  private:
    bool is_builtin() const noexcept
    {
        return std::strncmp(_type.name, "sidl.", 5) == 0 || std::strncmp(_type.name, "sidlx.", 6) == 0;
    }
    bool is_nearer_than(const thrower &other) const noexcept
    {
        if (is_builtin() != other.is_builtin())
            return other.is_builtin();
        return _type.ancestor_count > other._type.ancestor_count;
    }

    const sidl_type &_type;
    function *_throw;
    thrower *_next;
};

/* For an object that C has thrown and that is no sidl.BaseException, or one that is thrown so early or so
 * late in the program's life that no type is known. */
class unknown_exception : public std::exception
{
  public:
    explicit unknown_exception(const char *name) noexcept
    {
        std::snprintf(_name, sizeof _name, "%s", name);
    }
    const char *what() const noexcept override
    {
        return _name;
    }

  private:
    char _name[256];
};

/* Takes the reference. */
[[noreturn]] inline void throw_sidl(sidl_BaseInterface thrown)
{
    const sidl_type *type = sidl_object_type(thrown);
    if (thrower::function *throw_it = thrower::nearest(type))
        throw_it(thrown);
    const unknown_exception unknown(type->name);
    sidl_release(thrown);
    throw unknown_exception(unknown);
}

inline void check(sidl_BaseInterface thrown)
{
    if (thrown)
        throw_sidl(thrown);
}

/* Throws a sidl.PreViolation. */
[[noreturn, gnu::format(printf, 1, 2)]] inline void refuse(const char *format, ...)
{
    char note[1024];
    std::va_list values;
    va_start(values, format);
    std::vsnprintf(note, sizeof note, format, values);
    va_end(values);
    sidl_BaseInterface thrown = nullptr;
    sidl_raise(&thrown, "sidl.PreViolation", "%s", note);
    throw_sidl(thrown);
}

/* Gives what a C function has allocated, or throws a sidl.MemAllocException. */
template <class T> T *allocated(T *memory, const char *what)
{
    if (memory)
        return memory;
    sidl_BaseInterface thrown = nullptr;
    sidl_raise_memory(&thrown, what);
    throw_sidl(thrown);
}

/* Calls a C function whose last parameter is the exception. */
template <class Result, class... Parameters, class... Arguments>
Result checked(Result (*function)(Parameters...), Arguments... arguments)
{
    sidl_BaseInterface thrown = nullptr;
    if constexpr (std::is_void_v<Result>) {
        function(arguments..., &thrown);
        check(thrown);
    } else {
        Result result = function(arguments..., &thrown);
        check(thrown);
        return result;
    }
}

} // namespace sidl::glue

#endif

/* What the handles of all classes and interfaces share. Programs include sidl_cxx.hxx instead. */
#ifndef included_sidl_cxx_handle_hxx
#define included_sidl_cxx_handle_hxx

#include <cstdlib>
#include <string>
#include <utility>

#include "sidl_cxx_errors.hxx"

/* Declared here, since the C headers of the built-in types would double the time to compile. */
extern "C" {
extern const sidl_type sidl_BaseInterface__type;
extern const sidl_type sidl_BaseException__type;
void sidl_BaseInterface_deleteRef(sidl_BaseInterface, sidl_BaseInterface *);
}

namespace sidl::glue
{

/* exit destroys its thread's thread_local objects first. From then on, the status may be a failure, with
 * which a rank must wait for nobody; if it is not, prmi_finalize does the waiting. */
inline thread_local bool is_exiting = false;

inline void watch_for_exit() noexcept
{
    struct sentry {
        ~sentry()
        {
            is_exiting = true;
        }
    };
    static thread_local const sentry posted;
}

/* Releases a reference where no exception can be thrown. */
inline void release(void *object) noexcept
{
    if (is_exiting || std::uncaught_exceptions() > 0)
        sidl_release(object);
    else
        sidl_release_and_wait(object);
}

/* Frees the C string. Null is empty. */
inline std::string take_string(char *text)
{
    const struct owner {
        char *memory;
        ~owner()
        {
            std::free(memory);
        }
    } owned{text};
    return text ? text : "";
}

class implementation;

} // namespace sidl::glue

namespace sidl
{

/* A counted reference to an object, or nil. Copies refer to the same object. */
class StubBase
{
  public:
    StubBase() noexcept = default;
    /* Takes over a reference of C's. */
    explicit StubBase(void *object) noexcept : _object(object)
    {
        if (object)
            glue::watch_for_exit();
    }
    StubBase(const StubBase &other) noexcept : StubBase(sidl_retain(other._object))
    {
    }
    StubBase(StubBase &&other) noexcept : StubBase(other._hand_over())
    {
    }
    StubBase &operator=(const StubBase &other) noexcept
    {
        if (this != &other)
            _adopt(sidl_retain(other._object));
        return *this;
    }
    StubBase &operator=(StubBase &&other) noexcept
    {
        _adopt(other._hand_over());
        return *this;
    }
    [[gnu::noinline]] virtual ~StubBase()
    {
        if (_object && !_is_weak)
            glue::release(_object);
    }

    bool _is_nil() const noexcept
    {
        return !_object;
    }
    bool _not_nil() const noexcept
    {
        return _object;
    }
    explicit operator bool() const noexcept
    {
        return _object;
    }

    /* Adds a reference, for C code to release. */
    void addRef() const
    {
        sidl_retain(_require("addRef"));
        if (_is_weak)
            __atomic_add_fetch(&_added, 1, __ATOMIC_RELAXED);
    }
    /* Releases the reference now, and leaves the handle nil. Unlike the destructor, it throws what fails. */
    void deleteRef()
    {
        void *object = _require("deleteRef");
        if (!_is_weak) {
            _object = nullptr;
        } else if (__atomic_fetch_sub(&_added, 1, __ATOMIC_RELAXED) <= 0) {
            __atomic_add_fetch(&_added, 1, __ATOMIC_RELAXED);
            glue::refuse(
                "An implementation holds no reference to its own %s, so deleteRef can only undo addRef.",
                _handle_type().name);
        }
        glue::checked(sidl_BaseInterface_deleteRef, static_cast<sidl_BaseInterface>(object));
    }

    bool _isRemote() const
    {
        return glue::checked(sidl_is_remote, _require("_isRemote"));
    }
    bool _isLocal() const
    {
        return !glue::checked(sidl_is_remote, _require("_isLocal"));
    }
    std::string _getURL() const
    {
        return glue::take_string(glue::checked(sidl_rmi_url, _require("_getURL")));
    }
    void _set_hooks(bool on) const
    {
        glue::checked(sidl_set_hooks, _require("_set_hooks"), on);
    }

    /* The rest is for the binding. */

    /* Borrowed, or null. */
    void *_get_object() const noexcept
    {
        return _object;
    }
    void *_require(const char *function) const
    {
        if (!_object)
            glue::refuse("%s needs an object, but the %s handle is nil. Create or connect one first.",
                         function, _handle_type().name);
        return _object;
    }
    /* Takes over a reference to an object of the handle's type, or null. */
    [[gnu::noinline]] void _adopt(void *object) noexcept
    {
        StubBase old(object);
        std::swap(_object, old._object);
        std::swap(_is_weak, old._is_weak);
    }
    virtual const sidl_type &_handle_type() const noexcept
    {
        return sidl_BaseInterface__type;
    }

  private:
    friend class glue::implementation;

    void *_hand_over() noexcept
    {
        return _is_weak ? sidl_retain(_object) : std::exchange(_object, nullptr);
    }

    void *_object = nullptr;
    bool _is_weak = false;  /* an X_impl does not count its own object */
    mutable int _added = 0; /* the references that a weak one has from addRef */
};

/* A handle of another type for the same object; nil if the object is not of that type, or is nil. */
template <class T> T babel_cast(const StubBase &from)
{
    return T(static_cast<typename T::ior_t *>(glue::checked(sidl_cast, from._get_object(), &T::_type())));
}

} // namespace sidl

namespace sidl::glue
{

/* What makes a sidl::BaseException a std::exception. */
class exception_handle : public virtual StubBase, public std::exception
{
  public:
    exception_handle() noexcept = default;
    exception_handle(const exception_handle &other) noexcept : StubBase(other), std::exception(other)
    {
    }
    exception_handle &operator=(const exception_handle &) = delete;
    [[gnu::noinline]] ~exception_handle() override = default;

    /* The class's dotted name and the note: "heat.Diverged: the step is too long". */
    const char *what() const noexcept override
    {
        if (_is_nil())
            return _handle_type().name;
        const char *name = sidl_object_type(_get_object())->name;
        try {
            char *raw = nullptr;
            void *const args[] = {&raw};
            checked(sidl_invoke, _get_object(), sidl_type_method(&sidl_BaseException__type, "getNote"), args);
            const std::string note = take_string(raw);
            const std::string text = note.empty() ? name : name + (": " + note);
            const lock held;
            if (_what != text)
                _what = text;
            return _what.c_str();
        } catch (...) {
            return name;
        }
    }

  protected:
    /* Makes this a new exception of its own class. */
    void _start(const std::string &note)
    {
        _adopt(checked(sidl_create, &_handle_type(), nullptr));
        const char *text = note.c_str();
        void *const args[] = {&text, nullptr};
        checked(sidl_invoke, _get_object(), sidl_type_method(&sidl_BaseException__type, "setNote"), args);
    }

  private:
    mutable std::string _what;
};

/* Inside a handler: a new reference to what it has caught, as a SIDL exception. */
inline sidl_BaseInterface caught_exception() noexcept
{
    sidl_BaseInterface thrown = nullptr;
    try {
        throw;
    } catch (const exception_handle &exception) {
        thrown = static_cast<sidl_BaseInterface>(sidl_retain(exception._get_object()));
        sidl_raise(&thrown, "sidl.LangSpecificException", "A nil %s was thrown. Give its constructor a note.",
                   exception._handle_type().name);
    } catch (const std::exception &exception) {
        sidl_raise(&thrown, "sidl.LangSpecificException", "%s", exception.what());
    } catch (...) {
        sidl_raise(&thrown, "sidl.LangSpecificException",
                   "C++ has thrown something that is no std::exception.");
    }
    return thrown;
}

/* The handle for a C function's new reference. */
template <class T, class Function, class... Arguments> T make(Function function, Arguments... arguments)
{
    return T(static_cast<typename T::ior_t *>(checked(function, &T::_type(), arguments...)));
}

} // namespace sidl::glue

/* The members that differ between types only in the names. X is the type's C name. Assignment is written out
 * because the compiler's own would move the shared base once for each path to it. */
/* clang-format off */
#define SIDL_CXX_HANDLE(Name, X) \
    using ior_t = ::X##__object; \
    Name() noexcept = default; \
    explicit Name(ior_t *_ior) noexcept : ::sidl::StubBase(_ior) {} \
    Name(const Name &) noexcept = default; \
    Name(Name &&) noexcept = default; \
    [[gnu::noinline]] ~Name() override = default; \
    Name &operator=(const Name &_other) noexcept { ::sidl::StubBase::operator=(_other); return *this; } \
    Name &operator=(Name &&_other) noexcept { ::sidl::StubBase::operator=(::std::move(_other)); return *this; } \
    ior_t *_get_ior() const noexcept { return static_cast<ior_t *>(_get_object()); } \
    static const ::sidl_type &_type() noexcept { return ::X##__type; } \
    const ::sidl_type &_handle_type() const noexcept override { return ::X##__type; } \
    template <class = void> static Name _connect(const ::std::string &_url) \
        { return ::sidl::glue::make<Name>(::sidl_rmi_connect, _url.c_str()); }

#define SIDL_CXX_CONCRETE(Name) \
    template <class = void> static Name _create() { return ::sidl::glue::make<Name>(::sidl_create, nullptr); } \
    template <class = void> static Name _create(const ::std::string &_url) \
        { return ::sidl::glue::make<Name>(::sidl_rmi_create, _url.c_str()); }

/* Hides the parent's functions, which would create the parent. */
#define SIDL_CXX_ABSTRACT(Name) \
    static void _create() = delete; \
    static void _createParallel() = delete;

#define SIDL_CXX_EXCEPTION(Name) \
    explicit Name(const ::std::string &_note) { _start(_note); }

#define SIDL_CXX_STATICS(Name) \
    static void _set_hooks_static(bool _on) { ::sidl::glue::checked(::sidl_set_static_hooks, &_type(), _on); }
/* clang-format on */

#endif

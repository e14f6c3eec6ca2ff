/* Runs the methods of X_impl classes for C. Each X_Impl.hxx includes this. */
#ifndef included_sidl_cxx_server_hxx
#define included_sidl_cxx_server_hxx

#include "sidl_NotImplementedException.hxx"
#include "sidl_cxx.hxx"

namespace sidl::glue
{

/* Where an object keeps the X_impl of one of its classes. */
inline void *&data_of(void *object, size_t depth) noexcept
{
    return static_cast<sidl_object *>(object)->data[depth];
}

/* Nothing that `work` throws reaches C. */
template <class Work> void guarded(sidl_BaseInterface *ex, Work work) noexcept
{
    *ex = nullptr;
    try {
        work();
    } catch (...) {
        *ex = caught_exception();
    }
}

/* A base of each X_impl. The object owns one that _create has made. One that the program has made itself is
 * "wrapped": it holds the object, which may outlive it. */
class implementation : public virtual StubBase
{
  public:
    implementation(const implementation &) = delete;
    implementation &operator=(const implementation &) = delete;

    bool _isWrapped() const noexcept
    {
        return _wrapper._not_nil();
    }

  protected:
    implementation() noexcept = default;
    ~implementation() override
    {
        if (_data)
            *_data = nullptr;
    }

    void _attach(void *object, void *self, size_t depth) noexcept
    {
        _object = object;
        _is_weak = true;
        _data = &data_of(object, depth);
        *_data = self;
    }
    template <class Impl> void _wrap(Impl *self)
    {
        _wrapper._adopt(checked(sidl_create, &Impl::_type(), self));
        _attach(_wrapper._get_object(), self, Impl::_depth);
    }
    template <class Impl> void _unwrap(Impl *self) noexcept
    {
        sidl_BaseInterface thrown = nullptr;
        if (_isWrapped())
            guarded(&thrown, [&] { self->_dtor(); });
        if (thrown)
            sidl_keep_failure(&Impl::_type(), "_dtor", thrown);
    }

  private:
    void **_data = nullptr;
    StubBase _wrapper;
};

template <class Impl> Impl &implementation_in(void *object)
{
    void *data = data_of(object, Impl::_depth);
    if (!data)
        refuse("The C++ object that implemented this %s has been destroyed. Keep it as long as it is called.",
               Impl::_type().name);
    return *static_cast<Impl *>(data);
}

template <class Impl> Impl &implementation_of(const StubBase &handle)
{
    void *object = handle._require("_of");
    if (!static_cast<sidl_object *>(object)->data ||
        !sidl_type_is(sidl_object_type(object), Impl::_type().name))
        refuse("_of needs a %s of this process, but was given a %s%s.", Impl::_type().name,
               handle._isRemote() ? "remote " : "", sidl_object_type(object)->name);
    return implementation_in<Impl>(object);
}

template <class Impl> void construct(typename Impl::ior_t *object, sidl_BaseInterface *ex) noexcept
{
    Impl *made = nullptr;
    guarded(ex, [&] {
        made = new Impl(object);
        made->_ctor();
    });
    if (*ex)
        delete made;
}

template <class Impl> void destruct(void *object, sidl_BaseInterface *ex) noexcept
{
    *ex = nullptr;
    auto *made = static_cast<Impl *>(data_of(object, Impl::_depth));
    if (!made || made->_isWrapped())
        return;
    guarded(ex, [&] { made->_dtor(); });
    delete made;
}

/* The C side of one run of a method or a hook. A hook has no results, and null for what it is not given. */
struct request {
    const sidl_method &method;
    void *const *args;
    bool is_hook;

    bool gives(size_t index, sidl_mode mode) const noexcept
    {
        return !is_hook && method.params[index].mode == mode && method.params[index].kind != SIDL_KIND_VOID &&
               method.params[index].kind != SIDL_KIND_RARRAY;
    }

    void read(values arguments) const
    {
        size_t i = 0;
        for (const value &argument : arguments) {
            while (!args[i])
                i++;
            if (!gives(i, SIDL_MODE_OUT))
                read(method.params[i], argument, args[i], gives(i, SIDL_MODE_INOUT));
            i++;
        }
    }
    void read(const sidl_param &param, const value &argument, void *place, bool is_inout) const
    {
        from_c(param, argument, place, is_inout ? way::from_c : way::lend_from_c);
        /* The type of a C++ array does not say, and a local call has met no other check. */
        const int32_t dimen = param.kind == SIDL_KIND_ARRAY ? argument.as<basearray>().dimen() : 0;
        if (dimen > 0 && param.dimen > 0 && dimen != param.dimen)
            refuse("%s: the array '%s' has %d dimensions, but is declared with %d.", method.name, param.name,
                   dimen, param.dimen);
    }

    void write(values arguments, const value &result) const
    {
        for (size_t i = 0; !is_hook && i <= method.count; i++)
            if (gives(i, SIDL_MODE_OUT) || gives(i, SIDL_MODE_INOUT))
                to_c(method.params[i], i < method.count ? arguments.begin()[i] : result, args[i],
                     way::back_to_c);
    }

    /* `locals` are new variables for the arguments. */
    template <class Result, class Function, class... Locals>
    void run(Function function, Locals &&...locals) const
    {
        const values arguments = {locals...};
        read(arguments);
        if constexpr (std::is_void_v<Result>) {
            function(locals...);
            write(arguments, value());
        } else {
            write(arguments, function(locals...));
        }
    }

    template <class Work> void answer(sidl_BaseInterface *ex, Work work) const noexcept
    {
        if (!is_hook)
            sidl_clear_results(&method, args);
        guarded(ex, work);
        if (is_hook || !*ex)
            return;
        sidl_discard_results(&method, args);
        sidl_clear_results(&method, args);
    }
};

template <class Impl, class Result, class... Parameters>
void serve(Result (Impl::*member)(Parameters...), void *self, request asked, sidl_BaseInterface *ex) noexcept
{
    asked.answer(ex, [&] {
        Impl &object = implementation_in<Impl>(self);
        asked.run<Result>([&](Parameters... arguments) { return (object.*member)(arguments...); },
                          std::decay_t<Parameters>{}...);
    });
}

template <class Result, class... Parameters>
void serve(Result (*function)(Parameters...), void *, request asked, sidl_BaseInterface *ex) noexcept
{
    asked.answer(ex, [&] { asked.run<Result>(function, std::decay_t<Parameters>{}...); });
}

} // namespace sidl::glue

/* clang-format off */
/* The members that each X_impl has. `depth` counts the ancestor classes. */
#define SIDL_CXX_IMPLEMENTATION(Impl, depth) \
    static constexpr ::std::size_t _depth = depth; \
    explicit Impl(ior_t *_ior) { _attach(_ior, this, _depth); } \
    ~Impl() override { _unwrap(this); } \
    static Impl &_of(const ::sidl::StubBase &_handle) { return ::sidl::glue::implementation_of<Impl>(_handle); }

/* The functions that X_Skel.c calls. `method` is a descriptor. */
#define SIDL_CXX_LIFE_CYCLE(Impl, X) \
    extern "C" void impl_##X##__load(sidl_BaseInterface *_ex) { ::sidl::glue::guarded(_ex, Impl::_load); } \
    extern "C" void impl_##X##__ctor(X##__object *_self, sidl_BaseInterface *_ex) \
        { ::sidl::glue::construct<Impl>(_self, _ex); } \
    extern "C" void impl_##X##__ctor2(X##__object *, void *, sidl_BaseInterface *_ex) { *_ex = nullptr; } \
    extern "C" void impl_##X##__dtor(X##__object *_self, sidl_BaseInterface *_ex) \
        { ::sidl::glue::destruct<Impl>(_self, _ex); }

#define SIDL_CXX_ENTRY(entry, function, method, is_hook) \
    extern "C" void entry(void *_self, void *const _args[], sidl_BaseInterface *_ex) \
        { ::sidl::glue::serve(&function, _self, {method, _args, is_hook}, _ex); }
#define SIDL_CXX_METHOD(entry, function, method) SIDL_CXX_ENTRY(entry, function, method, false)
#define SIDL_CXX_HOOK(entry, function, method) SIDL_CXX_ENTRY(entry, function, method, true)
/* clang-format on */

#endif

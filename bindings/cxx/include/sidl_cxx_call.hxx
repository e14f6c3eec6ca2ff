/* Makes the calls of generated methods. Programs include sidl_cxx.hxx instead. */
#ifndef included_sidl_cxx_call_hxx
#define included_sidl_cxx_call_hxx

#include "prmi_binding.h"
#include "sidl_cxx_values.hxx"

namespace sidl::glue
{

/* The C values of one call. */
class call_frame
{
  public:
    /* `arguments` are those of the parameters that have one of the `modes`. What is wrong with them is not
     * thrown yet, since the other ranks of a collective call must hear of it. */
    call_frame(const sidl_method &method, values arguments, unsigned modes) noexcept
        : _method(method), _arguments(arguments), _modes(modes)
    {
        if (!sidl_frame_open(&_frame, &method, &thrown))
            return;
        try {
            const value *next = arguments.begin();
            for (size_t i = 0; i < method.count; i++)
                if (method.params[i].mode & modes)
                    pack(i, *next++);
        } catch (...) {
            thrown = caught_exception();
        }
    }
    ~call_frame()
    {
        sidl_frame_close(&_frame);
    }
    call_frame(const call_frame &) = delete;
    call_frame &operator=(const call_frame &) = delete;

    void *const *args() const noexcept
    {
        return _frame.args;
    }
    const prmi_place *places() const noexcept
    {
        return _places.empty() ? nullptr : _places.data();
    }

    /* Throws what the call has raised, or else hands out what has come back. */
    void finish(const value &result)
    {
        check(thrown);
        const value *next = _arguments.begin();
        for (size_t i = 0; i < _method.count; i++) {
            const sidl_param &param = _method.params[i];
            const value *argument = param.mode & _modes ? next++ : nullptr;
            if (argument && param.mode != SIDL_MODE_IN && param.kind != SIDL_KIND_RARRAY &&
                !argument->is_memory)
                from_c(param, *argument, _frame.args[i], way::from_c);
        }
        if (result.address)
            from_c(_method.params[_method.count], result, _frame.args[_method.count], way::from_c);
    }

    sidl_BaseInterface thrown = nullptr;

  private:
    void pack(size_t index, const value &argument)
    {
        const sidl_param &param = _method.params[index];
        if (param.mode != SIDL_MODE_OUT)
            to_c(param, argument, _frame.args[index], way::to_c);
        if (!argument.is_memory)
            return;
        const basearray &memory = argument.as<basearray>();
        if (memory._is_nil() && param.mode == SIDL_MODE_OUT)
            refuse(
                "%s: the array for '%s' is nil, and cannot be replaced. Give it a variable of its own type.",
                _method.name, param.name);
        _places.resize(_method.count + 1U);
        _places[index] = {memory._get_baseior(),
                          param.mode == SIDL_MODE_OUT && memory._get_origin() == origin::indexed_view};
    }

    const sidl_method &_method;
    values _arguments;
    unsigned _modes;
    sidl_frame _frame;
    std::vector<prmi_place> _places;
};

/* `self` is null for a static method. A `thunk` is called in place of the method. */
inline void invoke(const StubBase *self, const sidl_method &method, values arguments, const value &result,
                   sidl_thunk *thunk)
{
    void *object = self ? self->_require(method.name) : nullptr;
    call_frame frame(method, arguments, SIDL_MODE_INOUT);
    if (!thunk)
        prmi_invoke(object, &method, frame.args(), frame.places(), &frame.thrown);
    else if (!frame.thrown)
        thunk(object, frame.args(), &frame.thrown);
    /* A method that has thrown may have left anything in its results. */
    if (thunk && frame.thrown)
        sidl_clear_results(&method, frame.args());
    frame.finish(result);
}

template <class Result = void>
Result call(const StubBase *self, const sidl_method &method, values arguments, sidl_thunk *thunk = nullptr)
{
    if constexpr (std::is_void_v<Result>) {
        invoke(self, method, arguments, value(), thunk);
    } else {
        Result result{};
        invoke(self, method, arguments, result, thunk);
        return result;
    }
}

} // namespace sidl::glue

#endif

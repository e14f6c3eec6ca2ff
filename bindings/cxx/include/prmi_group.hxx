/* Calls every member of a group by a method's name. <prmi.hxx> includes this.
 *
 * prmi::group_call(group, "method", markers...) takes a marker for each parameter, then one for a result:
 *
 *   prmi::same(value)           in: every call gets this value
 *   prmi::each(vector)          in: call i gets vector[i]; inout: and its answer replaces it
 *   prmi::gather(vector)        out: the vector gets an element for each call
 *   prmi::reduce(op, result)    out: the calls' values combined; inout: every call starts from `result` */
#ifndef included_prmi_group_hxx
#define included_prmi_group_hxx

#include "prmi_group.h"
#include "sidl_cxx.hxx"
#include "sidl_prmi_Group.hxx"

namespace sidl::glue
{

template <class T> struct element_of {
    using type = void;
};
template <class T> struct element_of<array<T>> {
    using type = std::remove_const_t<T>;
};

/* The parameter that a C++ type can stand for. Enums do not know their descriptors. */
template <class T> sidl_param param_of()
{
    using item = typename element_of<T>::type;
    sidl_param param = {};
    param.name = "a value of a group call";
    param.kind = basic_kind<T>;
    if constexpr (!std::is_void_v<item>) {
        param = param_of<item>();
        param.element = std::exchange(param.kind, SIDL_KIND_ARRAY);
    } else if constexpr (std::is_same_v<T, basearray>) {
        param.kind = SIDL_KIND_ARRAY;
    } else if constexpr (std::is_pointer_v<T> && basic_kind<T> == SIDL_KIND_VOID) {
        param.kind = SIDL_KIND_RARRAY;
        param.element = basic_kind<std::remove_const_t<std::remove_pointer_t<T>>>;
    } else if constexpr (basic_kind<T> == SIDL_KIND_VOID) {
        static_assert(std::is_class_v<T>, "SIDL has no such type; its integers are int32_t and int64_t");
        param.kind = std::is_base_of_v<StubBase, T> ? SIDL_KIND_OBJECT : SIDL_KIND_STRUCT;
        param.type = &T::_type();
    }
    return param;
}

/* The C values of one marker. */
class marker
{
  public:
    marker(prmi_marker_role role, int operation, const sidl_param &param)
        : _role(role), _operation(operation), _param(param), _size(sidl_value_size(&param, false))
    {
        _param.mode = role == PRMI_ROLE_GATHER ? SIDL_MODE_OUT : SIDL_MODE_IN;
    }
    marker(const marker &) = delete;
    marker &operator=(const marker &) = delete;
    virtual ~marker()
    {
        for (size_t i = 0; i < _count; i++)
            sidl_discard(static_cast<sidl_kind>(_param.kind), _param.type, place(i));
    }

    /* The number of calls that it asks for. */
    size_t calls() const
    {
        return _role == PRMI_ROLE_EACH ? count() : 0;
    }
    /* `declared` is null if no member says. */
    prmi_marker prepare(const sidl_param *declared, const char *method, size_t calls)
    {
        if (declared)
            follow(*declared, method);
        const size_t wanted = _role == PRMI_ROLE_GATHER && _param.mode == SIDL_MODE_OUT ? calls : count();
        _memory.resize(wanted * _size / sizeof(max_align_t) + 1);
        /* A new max_align_t need not have zeros in its padding. */
        std::memset(_memory.data(), 0, _memory.size() * sizeof(max_align_t));
        _count = wanted;
        for (size_t i = 0; _param.mode != SIDL_MODE_OUT && i < _count; i++)
            to_c(_param, at(i), place(i), way::to_c);
        return {_role, _operation, c_type(), _size, _memory.data(), static_cast<int64_t>(_count)};
    }
    void finish()
    {
        if (_role == PRMI_ROLE_SAME || _param.mode == SIDL_MODE_IN)
            return;
        resize(_count);
        for (size_t i = 0; i < _count; i++)
            from_c(_param, at(i), place(i), way::from_c);
        hand_back();
    }

  private:
    virtual size_t count() const = 0;
    virtual void resize(size_t count) = 0;
    virtual value at(size_t index) = 0;
    virtual void hand_back() = 0;

    void *place(size_t index)
    {
        return reinterpret_cast<char *>(_memory.data()) + index * _size;
    }
    /* Checks what C's types cannot tell apart. The library checks the rest. */
    void follow(const sidl_param &declared, const char *method)
    {
        if (declared.kind == SIDL_KIND_ARRAY && declared.element == SIDL_KIND_VOID &&
            declared.mode == SIDL_MODE_IN && _param.kind == SIDL_KIND_ARRAY)
            _param.element = SIDL_KIND_VOID;
        bool fits = _param.kind == declared.kind && _param.element == declared.element;
        if (fits && (_param.kind == SIDL_KIND_STRUCT || _param.element == SIDL_KIND_OBJECT))
            fits = std::strcmp(_param.type->name, declared.type->name) == 0;
        if (!fits)
            refuse("%s: the marker for '%s' has another type than the method declares.", method,
                   declared.name);
        _param.name = declared.name;
        _param.mode = declared.mode;
        /* So that each object is checked against its variable. */
        _param.type = _param.kind == SIDL_KIND_OBJECT ? nullptr : _param.type;
    }
    int c_type() const noexcept
    {
        switch (_param.kind) {
        case SIDL_KIND_BOOL:
        case SIDL_KIND_ENUM:
            return SIDL_KIND_INT;
        case SIDL_KIND_OBJECT:
            return PRMI_C_POINTER;
        case SIDL_KIND_STRUCT:
            return PRMI_C_STRUCT;
        case SIDL_KIND_RARRAY:
            return PRMI_C_ELEMENTS + _param.element;
        case SIDL_KIND_ARRAY:
            return _param.element >= SIDL_KIND_OBJECT ? PRMI_C_POINTER : PRMI_C_ARRAY + _param.element;
        default:
            return _param.kind;
        }
    }

    prmi_marker_role _role;
    int _operation;
    sidl_param _param;
    size_t _size, _count = 0;
    std::vector<max_align_t> _memory;
};

/* It works on copies, since a std::vector<bool> has no elements to point to. */
template <class T> class typed_marker : public marker
{
  public:
    typed_marker(prmi_marker_role role, int operation, const T &given, T *result)
        : marker(role, operation, param_of<T>()), _cells{cell{given}}, _result(result)
    {
    }
    typed_marker(prmi_marker_role role, const std::vector<T> &given, std::vector<T> *results)
        : marker(role, 0, param_of<T>()), _results(results)
    {
        for (const auto &each : given)
            _cells.push_back(cell{each});
    }

  private:
    struct cell {
        T content;
    };

    size_t count() const override
    {
        return _cells.size();
    }
    void resize(size_t count) override
    {
        _cells.resize(count);
    }
    value at(size_t index) override
    {
        return _cells[index].content;
    }
    void hand_back() override
    {
        if (_result)
            *_result = std::move(_cells[0].content);
        if (_results)
            _results->resize(_cells.size());
        for (size_t i = 0; _results && i < _cells.size(); i++)
            (*_results)[i] = std::move(_cells[i].content);
    }

    std::vector<cell> _cells;
    T *_result = nullptr;
    std::vector<T> *_results = nullptr;
};

/* The method as the first member that can be reached declares it; or null. It lives as long as `member`. */
inline const sidl_method *find_method(const prmi::Group &group, const char *name, BaseInterface &member)
{
    for (int32_t rank = 0, size = group.getSize(); rank < size; rank++) {
        member = group.getMember(rank);
        if (const sidl_method *method = sidl_type_method(sidl_object_type(member._get_object()), name))
            return method;
        sidl_BaseInterface unreachable = nullptr;
        const sidl_type *type = sidl_object_class(member._get_object(), &unreachable);
        if (!unreachable)
            return sidl_type_method(type, name);
        sidl_release(unreachable);
    }
    return nullptr;
}

inline void call_group(const prmi::Group &group, const char *name, std::initializer_list<marker *> markers)
{
    BaseInterface member;
    const sidl_method *method = find_method(group, name, member);
    if (method && markers.size() != method->count + (method->params[method->count].kind ? 1U : 0U))
        method = nullptr;
    auto calls = static_cast<size_t>(group.getSize());
    for (const marker *each : markers)
        calls = each->calls() > calls ? each->calls() : calls;
    std::vector<prmi_marker> all;
    for (marker *each : markers)
        all.push_back(each->prepare(method ? &method->params[all.size()] : nullptr, name, calls));
    all.push_back({});
    sidl_BaseInterface thrown = nullptr;
    prmi_group_invoke(group._get_ior(), name, &thrown, all.data());
    /* The answers of the members that have not thrown count. */
    const StubBase failure(thrown);
    for (marker *each : markers)
        each->finish();
    check(static_cast<sidl_BaseInterface>(sidl_retain(thrown)));
}

} // namespace sidl::glue

namespace prmi
{

enum class operation {
    sum = PRMI_SUM,
    prod = PRMI_PROD,
    min = PRMI_MIN,
    max = PRMI_MAX,
    logical_and = PRMI_AND,
    logical_or = PRMI_OR
};

/* A pointer to numbers is an rarray. */
template <class T> sidl::glue::typed_marker<T> same(const T &value)
{
    return {PRMI_ROLE_SAME, 0, value, nullptr};
}
inline sidl::glue::typed_marker<std::string> same(const char *text)
{
    return same(std::string(text));
}
template <class T> auto same(const std::vector<T> &values)
{
    return same(sidl::array<const T>(sidl::glue::row_of<T>(values)));
}

template <class T> sidl::glue::typed_marker<T> each(std::vector<T> &values)
{
    return {PRMI_ROLE_EACH, values, &values};
}
template <class T> sidl::glue::typed_marker<T> each(const std::vector<T> &values)
{
    return {PRMI_ROLE_EACH, values, nullptr};
}

template <class T> sidl::glue::typed_marker<T> gather(std::vector<T> &results)
{
    return {PRMI_ROLE_GATHER, results, &results};
}

template <class T> sidl::glue::typed_marker<T> reduce(operation how, T &result)
{
    return {PRMI_ROLE_REDUCE, static_cast<int>(how), result, &result};
}

/* Local. `method` is the long name. If members throw, so does this, once the others' answers are in place. */
template <class... Markers>
void group_call(const sidl::prmi::Group &group, const std::string &method, Markers &&...markers)
{
    sidl::glue::call_group(group, method.c_str(), {&markers...});
}

} // namespace prmi

#endif

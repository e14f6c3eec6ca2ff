/* Converts arguments and fields between C++ and C, as their descriptors say. Only the constructor of `value`
 * is a template, so a method costs little to compile. Programs include sidl_cxx.hxx instead. */
#ifndef included_sidl_cxx_values_hxx
#define included_sidl_cxx_values_hxx

#include "sidl_cxx_arguments.hxx"

namespace sidl::glue
{

enum class way {
    to_c,      /* replaces the C value by one of its own; only rarrays point into the C++ value */
    back_to_c, /* the same, but rarrays go into the memory that C has */
    from_c,
    lend_from_c /* for an in argument */
};

struct fields;

/* Refers to a C++ value of any type that SIDL has. */
struct value {
    struct elements {
        void *first;
        size_t count;
    };

    void *address = nullptr; /* of the StubBase or basearray, if it is one */
    bool is_memory = false;  /* an array that results go into */
    void (*visit)(void *structure, const fields &visitor) = nullptr;
    /* Of an rarray field that is a vector. A null size leaves it as it is. */
    elements (*resize)(void *vector, const size_t *size) = nullptr;

    value() noexcept = default;
    template <class T> value(const T &given) noexcept
    {
        T &changeable = const_cast<T &>(given);
        if constexpr (std::is_base_of_v<StubBase, T>) {
            address = static_cast<StubBase *>(&changeable);
        } else if constexpr (std::is_base_of_v<basearray, T>) {
            address = static_cast<basearray *>(&changeable);
        } else if constexpr (std::is_base_of_v<array_target, T>) {
            is_memory = !given.handle;
            address = is_memory ? &changeable.memory : given.handle;
        } else {
            address = &changeable;
            if constexpr (std::is_class_v<T> && basic_kind<T> == SIDL_KIND_VOID)
                visit = [](void *structure, const fields &visitor) {
                    static_cast<T *>(structure)->_fields(visitor);
                };
        }
    }
    template <class T, size_t N>
    value(const std::array<T, N> &given) noexcept : address(const_cast<T *>(given.data()))
    {
    }
    template <class T>
    value(const std::vector<T> &given) noexcept : address(const_cast<std::vector<T> *>(&given))
    {
        resize = [](void *vector, const size_t *size) {
            std::vector<T> &numbers = *static_cast<std::vector<T> *>(vector);
            if (size)
                numbers.resize(*size);
            return elements{numbers.data(), numbers.size()};
        };
    }

    template <class T> T &as() const noexcept
    {
        return *static_cast<T *>(address);
    }
};

using values = std::initializer_list<value>;

/* What a struct's _fields calls with all of them. */
struct fields {
    const sidl_type &type;
    char *record; /* the C struct */
    way direction;

    void operator()(values all) const;

  private:
    size_t count_of(const sidl_param &rarray, const value *from) const;
    void convert_vector(const sidl_param &field, const value &vector, const value *all) const;
};

/* C gives pointers many types, so they are moved as bytes. */
inline void *pointer_at(const void *place) noexcept
{
    void *pointer;
    std::memcpy(&pointer, place, sizeof pointer);
    return pointer;
}

inline void replace_pointer(const sidl_param &param, void *place, const void *pointer) noexcept
{
    if (pointer_at(place))
        sidl_discard(static_cast<sidl_kind>(param.kind), nullptr, place);
    std::memcpy(place, &pointer, sizeof pointer);
}

inline void move_bytes(void *to, const void *from, size_t size) noexcept
{
    if (size > 0 && to != from)
        std::memcpy(to, from, size);
}

inline void to_c(const sidl_param &param, const value &from, void *place, way direction,
                 bool is_field = false)
{
    switch (param.kind) {
    case SIDL_KIND_BOOL:
        *static_cast<sidl_bool *>(place) = from.as<bool>();
        break;
    case SIDL_KIND_ENUM: {
        int64_t number;
        std::memcpy(&number, from.address, sizeof number);
        if (is_field)
            *static_cast<int64_t *>(place) = number;
        else
            *static_cast<int *>(place) = static_cast<int>(number);
        break;
    }
    case SIDL_KIND_STRING:
        replace_pointer(param, place, to_c_string(from.as<std::string>(), param.name));
        break;
    case SIDL_KIND_OBJECT:
        replace_pointer(param, place, sidl_retain(from.as<StubBase>()._get_object()));
        break;
    case SIDL_KIND_ARRAY:
        from.as<basearray>().addRef();
        replace_pointer(param, place, from.as<basearray>()._get_baseior());
        break;
    case SIDL_KIND_STRUCT:
        from.visit(from.address, fields{*param.type, static_cast<char *>(place), direction});
        break;
    default:
        move_bytes(place, from.address, sidl_value_size(&param, is_field));
    }
}

/* A reference to a Shape may be to a Mesh, which must not be given any other Shape. */
inline void load_object(const sidl_param &param, StubBase &handle, void *object)
{
    const sidl_type &type = handle._handle_type();
    if (!object || &type == param.type) {
        handle._adopt(sidl_retain(object));
        return;
    }
    void *cast = checked(sidl_cast, object, &type);
    sidl_BaseInterface thrown = nullptr;
    if (!cast)
        sidl_raise(&thrown, "sidl.CastException",
                   "'%s' is a %s, but the variable that was given for it is a %s.", param.name,
                   sidl_object_type(object)->name, type.name);
    check(thrown);
    handle._adopt(cast);
}

/* The C value stays as it is. */
inline void from_c(const sidl_param &param, const value &to, void *place, way direction,
                   bool is_field = false)
{
    switch (param.kind) {
    case SIDL_KIND_BOOL:
        to.as<bool>() = *static_cast<sidl_bool *>(place) != 0;
        break;
    case SIDL_KIND_ENUM: {
        const int64_t number = is_field ? *static_cast<int64_t *>(place) : *static_cast<int *>(place);
        std::memcpy(to.address, &number, sizeof number);
        break;
    }
    case SIDL_KIND_STRING:
        to.as<std::string>() = pointer_at(place) ? static_cast<const char *>(pointer_at(place)) : "";
        break;
    case SIDL_KIND_OBJECT:
        load_object(param, to.as<StubBase>(), pointer_at(place));
        break;
    case SIDL_KIND_ARRAY: {
        auto *ior = static_cast<sidl__array *>(pointer_at(place));
        sidl__array_addRef(ior);
        to.as<basearray>() = basearray(ior, direction == way::lend_from_c ? origin::lent : origin::library);
        break;
    }
    case SIDL_KIND_STRUCT:
        to.visit(to.address, fields{*param.type, static_cast<char *>(place), direction});
        break;
    default:
        move_bytes(to.address, place, sidl_value_size(&param, is_field));
    }
}

/* The elements that the extents come to: those of the C++ fields `from`, or of the record if that is null. */
inline size_t fields::count_of(const sidl_param &rarray, const value *from) const
{
    size_t count = 1;
    for (int dim = 0; dim < rarray.dimen; dim++) {
        const sidl_extent &extent = rarray.extents[dim];
        int32_t variable = 0;
        if (extent.variable >= 0)
            std::memcpy(&variable,
                        from ? from[extent.variable].address : record + type.fields[extent.variable].offset,
                        sizeof variable);
        const int64_t length = sidl_extent_length(&extent, variable);
        if (length < 0 || __builtin_mul_overflow(count, length, &count))
            refuse("%s: the rarray '%s' has an extent that is negative or too large.", type.name,
                   rarray.name);
    }
    return count;
}

inline void fields::convert_vector(const sidl_param &field, const value &vector, const value *all) const
{
    void *place = record + field.offset;
    const size_t size = sidl_array_element_size(field.element);
    if (direction >= way::from_c) {
        const size_t count = count_of(field, nullptr);
        if (count > 0 && !pointer_at(place))
            refuse("%s: the rarray '%s' is NULL.", type.name, field.name);
        move_bytes(vector.resize(vector.address, &count).first, pointer_at(place), count * size);
        return;
    }
    const value::elements given = vector.resize(vector.address, nullptr);
    if (given.count != count_of(field, all))
        refuse("%s: the vector '%s' has %zu elements, but its extents come to %zu.", type.name, field.name,
               given.count, count_of(field, all));
    if (direction == way::to_c)
        std::memcpy(place, &given.first, sizeof given.first);
    else if (given.count <= count_of(field, nullptr))
        move_bytes(pointer_at(place), given.first, given.count * size);
    else
        refuse("%s: the rarray '%s' cannot grow, since it is in the caller's memory.", type.name, field.name);
}

/* Vectors come first, while the record has its old extents. */
inline void fields::operator()(values all) const
{
    const value *each = all.begin();
    for (size_t i = 0; i < all.size(); i++)
        if (each[i].resize)
            convert_vector(type.fields[i], each[i], each);
    for (size_t i = 0; i < all.size(); i++)
        if (!each[i].resize)
            (direction >= way::from_c ? from_c : to_c)(type.fields[i], each[i],
                                                       record + type.fields[i].offset, direction, true);
}

} // namespace sidl::glue

#endif

/* Calling every member of a sidl.prmi.Group by a method's name. <prmi.h> includes this. */
#ifndef included_prmi_group_h
#define included_prmi_group_h

#include <stddef.h>
#include <stdint.h>

#include "sidl.h"
#include "sidl_prmi.h"

enum prmi_operation { PRMI_SUM = 1, PRMI_PROD, PRMI_MIN, PRMI_MAX, PRMI_AND, PRMI_OR };

/* prmi_group_call(group, "method", &ex, markers...) takes a marker for each parameter, then one for a result:
 *
 *   prmi_same(value)           in: every call gets this value
 *   prmi_each(values, n)       in: call i gets values[i]; inout: and its answer replaces it
 *   prmi_gather(results, n)    out: call i fills results[i]; inout: as prmi_each
 *   prmi_reduce(op, &result)   out: the calls' values combined; inout: every call starts from `result`
 *
 * Call i goes to member i modulo the size. The rest of this file is what those five are made of. */

enum prmi_marker_role { PRMI_ROLE_END, PRMI_ROLE_SAME, PRMI_ROLE_EACH, PRMI_ROLE_GATHER, PRMI_ROLE_REDUCE };

/* A C type: an enum sidl_array_type for a scalar, that plus one of the first two, or one of the rest. */
enum {
    PRMI_C_ARRAY = 16,
    PRMI_C_ELEMENTS = 32,
    PRMI_C_ENUM = 48,
    PRMI_C_POINTER,
    PRMI_C_STRUCT,
    PRMI_C_OTHER
};

struct prmi_marker {
    int role, operation, c_type;
    size_t size; /* of one value */
    const void *values;
    int64_t count;
};

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
void prmi_group_invoke(sidl_prmi_Group group, const char *method, sidl_BaseInterface *ex,
                       const struct prmi_marker markers[]);
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

/* clang-format off */
#define PRMI_C_NUMBER(X, type, name) \
    X(type, sidl_##name##_array) \
    X(type *, PRMI_C_ELEMENTS + sidl_##name##_array) \
    X(const type *, PRMI_C_ELEMENTS + sidl_##name##_array)
#define PRMI_C_ARRAY_OF(X, name) X(struct sidl_##name##__array *, PRMI_C_ARRAY + sidl_##name##_array)
#define PRMI_C_TYPES(X) \
    PRMI_C_NUMBER(X, int32_t, int) PRMI_C_NUMBER(X, long, long) PRMI_C_NUMBER(X, long long, long) \
    PRMI_C_NUMBER(X, float, float) PRMI_C_NUMBER(X, double, double) \
    PRMI_C_NUMBER(X, struct sidl_fcomplex, fcomplex) PRMI_C_NUMBER(X, struct sidl_dcomplex, dcomplex) \
    X(char, sidl_char_array) X(unsigned, PRMI_C_ENUM) X(void *, sidl_opaque_array) \
    X(char *, sidl_string_array) X(const char *, sidl_string_array) X(struct sidl__array *, PRMI_C_ARRAY) \
    PRMI_C_ARRAY_OF(X, bool) PRMI_C_ARRAY_OF(X, char) PRMI_C_ARRAY_OF(X, int) PRMI_C_ARRAY_OF(X, long) \
    PRMI_C_ARRAY_OF(X, float) PRMI_C_ARRAY_OF(X, double) PRMI_C_ARRAY_OF(X, fcomplex) \
    PRMI_C_ARRAY_OF(X, dcomplex) PRMI_C_ARRAY_OF(X, opaque) PRMI_C_ARRAY_OF(X, string)

#ifndef __cplusplus

#define PRMI_C_CASE(type, c_type) type: (c_type),
/* The compilers number pointers 5 and structs 12. */
#define PRMI_C_TYPE(x) _Generic((x), PRMI_C_TYPES(PRMI_C_CASE) default: \
    __builtin_classify_type(x) == 5 ? PRMI_C_POINTER : __builtin_classify_type(x) == 12 ? PRMI_C_STRUCT : PRMI_C_OTHER)
#define PRMI_VALUE_TYPE(x) __typeof__(((void)0, (x)))
#define PRMI_MARKER(role, op, values, count) \
    {role, op, PRMI_C_TYPE(*(values)), sizeof(__typeof__(*(values))), (const void *)(values), (int64_t)(count)}

#define prmi_same(x) \
    {PRMI_ROLE_SAME, 0, PRMI_C_TYPE(x), sizeof(PRMI_VALUE_TYPE(x)), (const void *)(PRMI_VALUE_TYPE(x)[1]){x}, 1}
#define prmi_each(values, n) PRMI_MARKER(PRMI_ROLE_EACH, 0, values, n)
#define prmi_gather(results, n) PRMI_MARKER(PRMI_ROLE_GATHER, 0, results, n)
#define prmi_reduce(op, result) PRMI_MARKER(PRMI_ROLE_REDUCE, op, result, 1)
#define PRMI_GROUP_CALL(group, method, ex, ...) \
    prmi_group_invoke(group, method, ex, (const struct prmi_marker[]){__VA_ARGS__})
#define prmi_group_call(...) PRMI_GROUP_CALL(__VA_ARGS__, {PRMI_ROLE_END, 0, 0, 0, NULL, 0})

#else
extern "C++" {
#include <type_traits>

template <class T> struct prmi_c_type {
    enum { value = std::is_pointer<T>::value ? PRMI_C_POINTER : std::is_class<T>::value ? PRMI_C_STRUCT
                 : std::is_enum<T>::value ? PRMI_C_ENUM : PRMI_C_OTHER };
};
#define PRMI_C_CASE(type, c_type) template <> struct prmi_c_type<type> { enum { value = +c_type }; };
#undef PRMI_C_ARRAY_OF
#define PRMI_C_ARRAY_OF(X, name) X(struct sidl_##name##__array *, PRMI_C_ARRAY + int(sidl_##name##_array))
#undef PRMI_C_NUMBER
#define PRMI_C_NUMBER(X, type, name) \
    X(type, sidl_##name##_array) \
    X(type *, PRMI_C_ELEMENTS + int(sidl_##name##_array)) \
    X(const type *, PRMI_C_ELEMENTS + int(sidl_##name##_array))
PRMI_C_TYPES(PRMI_C_CASE)

template <class T> prmi_marker prmi_marker_of(int role, int op, const T *values, int64_t count)
    { return prmi_marker{role, op, prmi_c_type<T>::value, sizeof(T), values, count}; }
template <class T> struct prmi_same_value {
    T value;
    operator prmi_marker() const { return prmi_marker_of(PRMI_ROLE_SAME, 0, &value, 1); }
};
template <class T> prmi_same_value<T> prmi_same(T value) { return prmi_same_value<T>{value}; }
template <class T> prmi_marker prmi_each(const T *values, int64_t n)
    { return prmi_marker_of(PRMI_ROLE_EACH, 0, values, n); }
template <class T> prmi_marker prmi_gather(T *results, int64_t n)
    { return prmi_marker_of(PRMI_ROLE_GATHER, 0, results, n); }
template <class T> prmi_marker prmi_reduce(prmi_operation op, T *result)
    { return prmi_marker_of(PRMI_ROLE_REDUCE, op, result, 1); }
template <class... Markers>
void prmi_group_call(sidl_prmi_Group group, const char *method, sidl_BaseInterface *ex, const Markers &...markers)
{
    const prmi_marker all[] = {markers..., prmi_marker()};
    prmi_group_invoke(group, method, ex, all);
}
}
#endif
/* clang-format on */
#endif

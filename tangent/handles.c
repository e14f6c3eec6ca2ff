/* The process-wide state of the tangent functions. */
#include "tangent/handles.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <utlist.h>

enum { VIEW_COUNT = 32 };

/* Making a datatype costs many small messages' time, and programs use the same buffers again and again. */
struct view {
    const struct dual_type *type;
    MPI_Aint distance;
    MPI_Datatype datatype;
};

/* The first of a list is the largest. The others may still be in use. */
struct area {
    struct area *next;
    size_t size;
    max_align_t bytes[];
};

static struct {
    pthread_mutex_t lock;
    atomic_bool ready;
    struct dual_type types[DUAL_KIND_COUNT];
    struct view views[VIEW_COUNT];
    size_t oldest_view;
    struct area *zeros;
    struct area *waste;
} state = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void free_areas(struct area **areas)
{
    struct area *area;
    struct area *next;
    LL_FOREACH_SAFE (*areas, area, next) {
        free(area);
    }
    *areas = NULL;
}

static void free_view(struct view *view)
{
    if (view->type) {
        MPI_Type_free(&view->datatype);
        view->type = NULL;
    }
}

static int free_state(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm;
    (void)key;
    (void)value;
    (void)extra;
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        free_view(&state.views[i]);
    }
    for (struct dual_type *type = state.types; type < state.types + DUAL_KIND_COUNT; type++) {
        MPI_Type_free(&type->dual);
        for (size_t i = 0; i < DUAL_OPERATION_COUNT && type->arithmetic->combine[i]; i++) {
            MPI_Op_free(&type->operations[i]);
        }
    }
    free_areas(&state.zeros);
    free_areas(&state.waste);
    state.ready = false;
    return MPI_SUCCESS;
}

static int make_type(enum dual_kind kind, MPI_Datatype value)
{
    struct dual_type *type = &state.types[kind];
    type->arithmetic = &dual_arithmetic[kind];
    type->value = value;
    int error = MPI_Type_contiguous(2, value, &type->dual);
    error = error ? error : MPI_Type_commit(&type->dual);
    for (size_t i = 0; !error && i < DUAL_OPERATION_COUNT && type->arithmetic->combine[i]; i++) {
        /* MPI applies an operation that does not commute in rank order, which settles ties. */
        bool commutes = i == DUAL_SUM || i == DUAL_PRODUCT;
        error = MPI_Op_create(type->arithmetic->combine[i], commutes, &type->operations[i]);
    }
    return error;
}

static int make_state(void)
{
    int error = make_type(DUAL_FLOAT, MPI_FLOAT);
    error = error ? error : make_type(DUAL_DOUBLE, MPI_DOUBLE);
    error = error ? error : make_type(DUAL_FLOAT_COMPLEX, MPI_C_FLOAT_COMPLEX);
    error = error ? error : make_type(DUAL_DOUBLE_COMPLEX, MPI_C_DOUBLE_COMPLEX);

    /* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF. */
    int key = MPI_KEYVAL_INVALID;
    error = error ? error : MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_state, &key, NULL);
    error = error ? error : MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    error = error ? error : MPI_Comm_free_keyval(&key);
    state.ready = !error;
    return error;
}

static bool is_real(MPI_Datatype datatype)
{
    return datatype == MPI_DOUBLE || datatype == MPI_FLOAT || datatype == MPI_DOUBLE_PRECISION ||
#if defined(MPI_REAL4) && defined(MPI_REAL8)
           datatype == MPI_REAL4 || datatype == MPI_REAL8 ||
#endif
           datatype == MPI_REAL;
}

static bool is_complex(MPI_Datatype datatype)
{
    return datatype == MPI_C_DOUBLE_COMPLEX || datatype == MPI_C_FLOAT_COMPLEX ||
           datatype == MPI_CXX_DOUBLE_COMPLEX || datatype == MPI_CXX_FLOAT_COMPLEX ||
#if defined(MPI_COMPLEX8) && defined(MPI_COMPLEX16)
           datatype == MPI_COMPLEX8 || datatype == MPI_COMPLEX16 ||
#endif
           datatype == MPI_DOUBLE_COMPLEX || datatype == MPI_COMPLEX;
}

static int find_kind(MPI_Datatype datatype, enum dual_kind *kind)
{
    /* An MPI without Fortran or C++ defines their types as null. */
    bool real = is_real(datatype);
    if (datatype == MPI_DATATYPE_NULL || !(real || is_complex(datatype))) {
        return MPI_ERR_TYPE;
    }
    /* How wide a Fortran type is was decided when MPI was built. */
    int size = 0;
    MPI_Type_size(datatype, &size);
    if (real) {
        *kind = size == sizeof(float) ? DUAL_FLOAT : DUAL_DOUBLE;
    } else {
        *kind = size == 2 * sizeof(float) ? DUAL_FLOAT_COMPLEX : DUAL_DOUBLE_COMPLEX;
    }
    return (size_t)size == dual_arithmetic[*kind].value_size ? MPI_SUCCESS : MPI_ERR_TYPE;
}

int dual_type_find(int count, MPI_Datatype datatype, const struct dual_type **type)
{
    enum dual_kind kind = DUAL_DOUBLE;
    int error = count < 0 ? MPI_ERR_COUNT : find_kind(datatype, &kind);
    if (!error && !state.ready) {
        pthread_mutex_lock(&state.lock);
        error = state.ready ? MPI_SUCCESS : make_state();
        pthread_mutex_unlock(&state.lock);
    }
    *type = &state.types[kind];
    return error;
}

int dual_type_find_operation(const struct dual_type *type, MPI_Op op, MPI_Op *dual_op)
{
    const MPI_Op known[DUAL_OPERATION_COUNT] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
    for (size_t i = 0; i < DUAL_OPERATION_COUNT; i++) {
        if (op == known[i] && type->arithmetic->combine[i]) {
            *dual_op = type->operations[i];
            return MPI_SUCCESS;
        }
    }
    return MPI_ERR_OP;
}

static MPI_Aint find_distance(const void *values, const void *derivatives)
{
    return (MPI_Aint)((uintptr_t)derivatives - (uintptr_t)values);
}

int dual_view_create(const struct dual_type *type, const void *values, const void *derivatives,
                     MPI_Datatype *view)
{
    /* One value and its derivative, as wide as one value, so that the next element steps through both arrays.
     */
    MPI_Datatype pair;
    const MPI_Aint places[] = {0, find_distance(values, derivatives)};
    int error = MPI_Type_create_hindexed_block(2, 1, places, type->value, &pair);
    if (error) {
        return error;
    }
    error = MPI_Type_create_resized(pair, 0, (MPI_Aint)type->arithmetic->value_size, view);
    MPI_Type_free(&pair);
    return error ? error : MPI_Type_commit(view);
}

int dual_view_acquire(const struct dual_type *type, const void *values, const void *derivatives,
                      MPI_Datatype *view)
{
    MPI_Aint distance = find_distance(values, derivatives);
    pthread_mutex_lock(&state.lock);
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        if (state.views[i].type == type && state.views[i].distance == distance) {
            *view = state.views[i].datatype;
            return MPI_SUCCESS;
        }
    }
    /* MPI keeps a freed datatype for as long as requests use it. */
    struct view *oldest = &state.views[state.oldest_view++ % VIEW_COUNT];
    free_view(oldest);
    int error = dual_view_create(type, values, derivatives, &oldest->datatype);
    oldest->type = error ? NULL : type;
    oldest->distance = distance;
    *view = oldest->datatype;
    if (error) {
        dual_view_release();
    }
    return error;
}

void dual_view_release(void)
{
    pthread_mutex_unlock(&state.lock);
}

void *dual_inactive_derivatives(bool sending, size_t size)
{
    struct area **areas = sending ? &state.zeros : &state.waste;
    pthread_mutex_lock(&state.lock);
    struct area *area = *areas;
    if (!area || area->size < size) {
        size_t capacity = area && 2 * area->size > size ? 2 * area->size : size;
        area = calloc(1, sizeof *area + capacity);
        if (area) {
            area->size = capacity;
            LL_PREPEND(*areas, area);
        }
    }
    pthread_mutex_unlock(&state.lock);
    return area ? area->bytes : NULL;
}

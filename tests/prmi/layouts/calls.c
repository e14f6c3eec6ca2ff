/* Makes and answers calls of any method whose arguments are all arrays. */
#include "tests/prmi/layouts/scene.h"

method_body *body;
atomic_int calls_run;

const struct way ways[WAYS] = {
    {false, SYNCHRONOUS}, {true, SYNCHRONOUS}, {false, NONBLOCKING}, {true, NONBLOCKING}, {false, ONEWAY}};

/* The call that a callee without a body is in. */
static struct call *kept;

static size_t count_arrays(const struct sidl_method *method)
{
    return method->count + (method->params[method->count].kind == SIDL_KIND_ARRAY ? 1U : 0U);
}

static void keep(const struct sidl_method *method, struct sidl__array *arrays[])
{
    for (size_t i = 0; i < count_arrays(method); i++) {
        if (method->params[i].mode == SIDL_MODE_OUT)
            arrays[i] = kept->arrays[i];
        else
            kept->arrays[i] = arrays[i];
        sidl__array_addRef(arrays[i]);
    }
}

/* Requires that each record has come to its owner, and negates it. */
static void shift(void *const args[])
{
    const int32_t *owners = *(int32_t **)args[0];
    double *ids = *(double **)args[1];
    for (int32_t i = 0; i < *(int32_t *)args[2]; i++) {
        REQUIRE(owners[i] % size == rank && (i == 0 || ids[i] > -ids[i - 1]));
        ids[i] = -ids[i];
    }
}

static void dispatch(SIDL_UNUSED void *self, const struct sidl_method *method, void *const args[],
                     SIDL_UNUSED sidl_BaseInterface *thrown)
{
    struct sidl__array *arrays[MOST_ARRAYS] = {0};
    calls_run++;
    if (strcmp(method->name, "shift") == 0) {
        shift(args);
        return;
    }
    for (size_t i = 0; i < count_arrays(method); i++)
        arrays[i] = *(struct sidl__array **)args[i];
    if (count_arrays(method) > 0 && body)
        body(arrays);
    else
        keep(method, arrays);
    for (size_t i = 0; i < count_arrays(method); i++)
        if (method->params[i].mode & SIDL_MODE_OUT)
            *(struct sidl__array **)args[i] = arrays[i];
}

void implement_model(void)
{
    MUST(sidl_implement(&(struct sidl_dynamic_class){sidl_type_by_name("field.Model"), .dispatch = dispatch},
                        &ex));
}

static void list_arguments(struct call *call, unsigned modes, void *args[])
{
    for (size_t i = 0; i <= call->method->count; i++)
        args[i] = i < count_arrays(call->method) && (call->method->params[i].mode & modes)
                      ? (void *)&call->arrays[i]
                      : NULL;
}

static const struct prmi_place *places_of(const struct call *call)
{
    for (size_t i = 0; i < MOST_ARRAYS; i++)
        if (call->places[i].array)
            return call->places;
    return NULL;
}

void begin_call(struct call *call, const char *name, enum mode mode)
{
    char whole[64];
    void *args[MOST_ARRAYS + 1];
    snprintf(whole, sizeof whole, "%s%s", mode == ONEWAY ? "oneway_" : "", name);
    call->method = sidl_type_method(sidl_object_type(model), whole);
    REQUIRE(call->method != NULL);
    list_arguments(call, mode == NONBLOCKING ? SIDL_MODE_IN : SIDL_MODE_INOUT, args);
    ex = call->pending;
    call->pending = NULL;
    const bool is_bound = ex || places_of(call);
    if (mode == NONBLOCKING)
        call->ticket = (is_bound ? prmi_send : sidl_send)(model, call->method, ex ? NULL : args, &ex);
    else if (is_bound)
        prmi_invoke(model, call->method, args, places_of(call), &ex);
    else
        sidl_invoke(model, call->method, args, &ex);
}

void end_call(struct call *call)
{
    void *args[MOST_ARRAYS + 1];
    if (!call->ticket)
        return;
    list_arguments(call, SIDL_MODE_OUT, args);
    if (places_of(call))
        prmi_receive(model, call->method, call->ticket, args, call->places, &ex);
    else
        sidl_receive(model, call->method, call->ticket, args, &ex);
    release(call->ticket);
    call->ticket = NULL;
}

void clear_call(struct call *call)
{
    for (size_t i = 0; i < MOST_ARRAYS; i++) {
        sidl__array_deleteRef(call->arrays[i]);
        sidl__array_deleteRef(call->places[i].array);
    }
    *call = (struct call){0};
}

void meet(void)
{
    sidl_BaseInterface earlier = ex;
    if (is_caller)
        MUST(field_Model_meet(model, &ex));
    else
        MUST(prmi_serve_method(model, "meet", 1, &ex));
    ex = earlier;
}

void make_call(struct call *call, const char *name, enum mode mode, method_body *its_body)
{
    meet();
    kept = call;
    body = its_body;
    if (is_caller) {
        begin_call(call, name, mode);
        end_call(call);
    }
    if (is_caller && mode == ONEWAY && !ex)
        prmi_flush(model, &ex);
    meet();
    kept = NULL;
}

struct sidl__array *move(struct way way, int32_t dims, struct sidl__array *array)
{
    char name[16];
    struct call call = {.arrays = {array}};
    snprintf(name, sizeof name, "%s%d", way.is_back ? "get" : "put", dims);
    make_call(&call, name, way.mode, NULL);
    if (!gives(way))
        return call.arrays[0];
    clear_call(&call);
    return NULL;
}

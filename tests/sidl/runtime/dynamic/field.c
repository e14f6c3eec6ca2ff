/* dyn.Field with no generated code: its descriptors, and its dispatch function. */
#include "field.h"

#define IN(name_, ...)                                                                                       \
    {                                                                                                        \
        .name = name_, .mode = SIDL_MODE_IN, .kind = __VA_ARGS__                                             \
    }
#define RESULT(...)                                                                                          \
    {                                                                                                        \
        .name = "_retval", .mode = SIDL_MODE_OUT, .kind = __VA_ARGS__                                        \
    }
#define METHOD(name_, signature_, flags_, ...)                                                               \
    {                                                                                                        \
        .name = name_, .signature = signature_, .flags = flags_,                                             \
        .params = (const struct sidl_param[]){__VA_ARGS__},                                                  \
        .count = sizeof((const struct sidl_param[]){__VA_ARGS__}) / sizeof(struct sidl_param) - 1            \
    }
#define TABLE SIDL_KIND_ARRAY, .element = SIDL_KIND_INT, .dimen = 2
#define PARALLEL SIDL_KIND_ARRAY, .element = SIDL_KIND_DOUBLE, .dimen = 1, .flags = SIDL_PARAM_PARALLEL

static struct sidl_type named, field, refused;
static const struct sidl_extent second_parameter[] = {{1, 1, 0, 1}};
static const struct sidl_method methods[] = {
    METHOD("level", "int level()", 0, RESULT(SIDL_KIND_INT)),
    METHOD("living", "static int living()", SIDL_METHOD_STATIC, RESULT(SIDL_KIND_INT)),
    METHOD("add", "nonblocking long add(in long)", SIDL_METHOD_NONBLOCKING, IN("amount", SIDL_KIND_LONG),
           RESULT(SIDL_KIND_LONG)),
    METHOD("scale", "void scale(inout rarray<double,1>, in int)", 0,
           {.name = "values",
            .mode = SIDL_MODE_INOUT,
            .kind = SIDL_KIND_RARRAY,
            .element = SIDL_KIND_DOUBLE,
            .dimen = 1,
            .ordering = sidl_column_major_order,
            .extents = second_parameter},
           IN("n", SIDL_KIND_INT, .flags = SIDL_PARAM_EXTENT), RESULT(SIDL_KIND_VOID)),
    METHOD("echo", "array<int,2,column-major> echo(in array<int,2,row-major>)", 0,
           IN("table", TABLE, .ordering = sidl_row_major_order),
           RESULT(TABLE, .ordering = sidl_column_major_order)),
    METHOD("refuse", "void refuse(out dyn.Named)", 0,
           {.name = "kept", .mode = SIDL_MODE_OUT, .kind = SIDL_KIND_OBJECT, .type = &named},
           RESULT(SIDL_KIND_VOID)),
    METHOD("moment", "collective reduce[sum] double moment(in parallel array<double,1>)",
           SIDL_METHOD_COLLECTIVE, IN("u", PARALLEL), RESULT(SIDL_KIND_DOUBLE, .reduce = SIDL_REDUCE_SUM)),
    METHOD("ramp", "collective parallel array<double,1> ramp(in long)", SIDL_METHOD_COLLECTIVE,
           IN("n", SIDL_KIND_LONG), RESULT(PARALLEL)),
    METHOD("name", "string name()", 0, RESULT(SIDL_KIND_STRING))};
enum { METHOD_COUNT = sizeof methods / sizeof *methods };

void field_define(void)
{
    static const struct sidl_type *ancestors[] = {NULL, &named, &sidl_BaseClass__type,
                                                  &sidl_BaseInterface__type};
    static const struct sidl_type *of_refused[16] = {&sidl_SIDLException__type};
    sidl_BaseInterface ex;
    named = (struct sidl_type){.name = "dyn.Named",
                               .version = "1.0",
                               .category = SIDL_CATEGORY_INTERFACE,
                               .ancestors = &ancestors[3],
                               .ancestor_count = 1,
                               .methods = &methods[METHOD_COUNT - 1],
                               .method_count = 1};
    sidl_define_type(&named, &ex);
    CHECK(ancestors[0] = sidl_type_by_name("dyn.Base"));
    field = (struct sidl_type){.name = "dyn.Field",
                               .version = "1.0",
                               .ancestors = ancestors,
                               .ancestor_count = 4,
                               .methods = methods,
                               .method_count = METHOD_COUNT};
    sidl_define_type(&field, &ex);
    CHECK(true);
    refused = (struct sidl_type){
        .name = "dyn.Refused", .version = "1.0", .ancestors = of_refused, .ancestor_count = 1};
    for (uint32_t i = 0; i < sidl_SIDLException__type.ancestor_count; i++)
        of_refused[refused.ancestor_count++] = sidl_SIDLException__type.ancestors[i];
    sidl_define_type(&refused, &ex);
    CHECK(true);
}

int field_count;

/* An object's data is its level. */
static void construct(SIDL_UNUSED void *self, const struct sidl_type *type, void **data,
                      sidl_BaseInterface *ex)
{
    const int64_t level = *data ? *(int64_t *)*data : FIELD_LEVEL;
    if (level < 0) {
        sidl_raise(ex, "dyn.Refused", "a %s has no negative level", type->name);
        return;
    }
    *data = memcpy(malloc(sizeof level), &level, sizeof level);
    field_count++;
}

static void destruct(SIDL_UNUSED void *self, void *data, SIDL_UNUSED sidl_BaseInterface *ex)
{
    free(data);
    field_count--;
}

/* The sum of u[i] * i over this rank's share. */
static double moment(struct sidl_double__array *u, sidl_BaseInterface *ex)
{
    sidl_prmi_ParallelArrayPart part = prmi_get_part("u", ex);
    double sum = 0;
    for (int32_t i = sidlLower(u, 0); !*ex && i <= sidlUpper(u, 0); i++)
        sum += sidlArrayElem1(u, i) * i;
    sidl_release(part);
    return sum;
}

static void *ramp(int64_t n, sidl_BaseInterface *ex)
{
    struct sidl_double__array *u = (void *)prmi_new_array("_retval", (int64_t[]){0}, (int64_t[]){n - 1}, ex);
    for (int32_t i = u ? sidlLower(u, 0) : 0; u && i <= sidlUpper(u, 0); i++)
        sidlArrayElem1(u, i) = i;
    return u;
}

static void dispatch(void *self, const struct sidl_method *method, void *const args[], sidl_BaseInterface *ex)
{
    int64_t *level = sidl_object_data(self, sidl_type_by_name("dyn.Field"));
    void *result = args[method->count];
    if (strcmp(method->name, "level") == 0) {
        *(int32_t *)result = (int32_t)*level;
    } else if (strcmp(method->name, "living") == 0) {
        *(int32_t *)result = self ? -1 : field_count;
    } else if (strcmp(method->name, "add") == 0) {
        *(int64_t *)result = *level += *(int64_t *)args[0];
    } else if (strcmp(method->name, "scale") == 0) {
        for (int64_t i = 0; i < sidl_rarray_length(&method->params[0], 0, args); i++)
            (*(double **)args[0])[i] *= (double)*level;
    } else if (strcmp(method->name, "echo") == 0) {
        struct sidl__array *table = *(struct sidl__array **)args[0];
        *(void **)result = sidl__array_isRowOrder(table) ? sidl__array_smartCopy(table) : NULL;
    } else if (strcmp(method->name, "refuse") == 0) {
        sidl_raise(ex, "dyn.Refused", "kept is %s", *(void **)args[0] ? "set" : "empty");
        *(void **)args[0] = sidl_retain(self);
    } else if (strcmp(method->name, "moment") == 0) {
        *(double *)result = moment(*(struct sidl_double__array **)args[0], ex);
    } else if (strcmp(method->name, "ramp") == 0) {
        *(void **)result = ramp(*(int64_t *)args[0], ex);
    } else {
        *(char **)result = sidl_String_strdup(method->name);
    }
}

void field_implement(void)
{
    sidl_BaseInterface ex;
    sidl_implement(
        &(struct sidl_dynamic_class){sidl_type_by_name("dyn.Field"), dispatch, construct, destruct, false},
        &ex);
    CHECK(true);
    sidl_implement(&(struct sidl_dynamic_class){.type = sidl_type_by_name("dyn.Refused")}, &ex);
    CHECK(true);
}

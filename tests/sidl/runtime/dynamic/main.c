/* The scenes of dynamic.sh. The program has no stubs but those that it loads. */
#include <dlfcn.h>

#include "field.h"

static sidl_BaseInterface ex;

void *load(const char *library)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_GLOBAL);
    check(handle, NULL, __FILE__, __LINE__, handle ? "" : dlerror());
    return handle;
}

/* Runs a function of typed.c. */
static void run_typed(const char *name, void *object)
{
    load("./libbase.so");
    ((void (*)(void *))dlsym(load("./libtyped.so"), name))(object);
}

const struct sidl_method *method_of(void *object, const char *name)
{
    const struct sidl_type *type;
    CHECK((type = sidl_object_class(object, &ex)) && sidl_type_method(type, name));
    return sidl_type_method(type, name);
}

int32_t int_of(void *object, const char *name)
{
    int32_t result = -1;
    sidl_invoke(object, method_of(object, name), (void *[]){&result}, &ex);
    CHECK(true);
    return result;
}

static void check_frames(void *object)
{
    struct sidl_frame frame;
    double values[] = {1, 2, 3};
    CHECK(sidl_frame_open(&frame, method_of(object, "scale"), &ex));
    sidl_frame_set_rarray(&frame, 0, sidl_array_create(sidl_char_array, 1, (int32_t[]){0}, (int32_t[]){2}, 0),
                          &ex);
    CHECK(raised(&ex, "sidl.PreViolation", "another element type"));
    sidl_frame_set_rarray(
        &frame, 0,
        sidl_array_borrow(sidl_double_array, values, 1, (int32_t[]){0}, (int32_t[]){2}, (int32_t[]){1}), &ex);
    sidl_invoke(object, frame.method, frame.args, &ex);
    CHECK(*(int32_t *)frame.args[1] == 3 && values[2] == 3 * FIELD_LEVEL);
    sidl_frame_close(&frame);

    CHECK(sidl_frame_open(&frame, method_of(object, "add"), &ex));
    sidl_rmi_Ticket ticket;
    CHECK(ticket = sidl_send(object, frame.method, frame.args, &ex));
    sidl_receive(object, frame.method, ticket, frame.args, &ex);
    CHECK(*(int64_t *)frame.args[1] == FIELD_LEVEL);
    sidl_release(ticket);
    sidl_frame_close(&frame);
}

/* `object` is a dyn.Field at its first level, or a proxy of one. */
static void check_by_descriptor(void *object)
{
    CHECK(int_of(object, "level") == FIELD_LEVEL && int_of(object, "twice") == 2 * FIELD_LEVEL);
    check_frames(object);
    void *kept = object;
    sidl_invoke(object, method_of(object, "refuse"), (void *[]){&kept, NULL}, &ex);
    CHECK(raised(&ex, "dyn.Refused", "kept is empty") && !kept);

    struct sidl__array *u;
    sidl_invoke(object, method_of(object, "ramp"), (void *[]){&(int64_t){LENGTH}, &u}, &ex);
    CHECK(((double *)sidl_array_first(u))[LENGTH - 1] == LENGTH - 1);
    double moment;
    if (sidl_is_remote(object, &ex)) {
        struct sidl__array *half = half_of(u);
        sidl_invoke(object, method_of(object, "moment"), (void *[]){&half, &moment}, &ex);
        CHECK(moment == MOMENT);
        sidl__array_deleteRef(half);
    } else {
        sidl_invoke(object, method_of(object, "moment"), (void *[]){&u, &moment}, &ex);
        CHECK(raised(&ex, "sidl.PreViolation", "in a local call"));
    }
    sidl__array_deleteRef(u);
}

static void check_life_cycle(const struct sidl_type *type)
{
    void *object;
    CHECK((object = sidl_create(type, &(int64_t){9}, &ex)) && int_of(object, "level") == 9);
    CHECK(!sidl_object_data(object, sidl_type_by_name("dyn.Refused")));
    int32_t living, edition;
    sidl_invoke_static(type, sidl_type_method(type, "living"), (void *[]){&living}, &ex);
    CHECK(living == field_count);
    sidl_invoke_static(type, sidl_type_method(type, "edition"), (void *[]){&edition}, &ex);
    CHECK(edition == 7);
    sidl_release(object);
    CHECK(!sidl_create(type, &(int64_t){-1}, &ex) &&
          raised(&ex, "dyn.Refused", "a dyn.Field has no negative"));
    CHECK(field_count == living - 1);
}

static void check_wrong_calls(void *object, const struct sidl_type *type)
{
    struct sidl_method other = *sidl_type_method(type, "level");
    int32_t result = -1;
    other.signature = "float level()";
    sidl_invoke(object, &other, (void *[]){&result}, &ex);
    CHECK(raised(&ex, "sidl.PreViolation", "dyn.Field has no method 'float level()'") && result == 0);
    sidl_invoke(object, NULL, NULL, &ex);
    CHECK(raised(&ex, "sidl.PreViolation", "NULL"));
    sidl_invoke(object, sidl_type_method(type, "living"), (void *[]){&result}, &ex);
    CHECK(raised(&ex, "sidl.PreViolation", "sidl_invoke_static"));
    sidl_invoke_static(type, sidl_type_method(type, "level"), (void *[]){&result}, &ex);
    CHECK(raised(&ex, "sidl.PreViolation", "a static method"));
    sidl_implement(&(struct sidl_dynamic_class){.type = type}, &ex);
    CHECK(raised(&ex, "sidl.PreViolation", "has an implementation"));
    CHECK(!sidl_object_data(object, sidl_type_by_name("dyn.Missing")));
    CHECK(!sidl_object_class(NULL, &ex) && raised(&ex, "sidl.PreViolation", "NULL"));
}

static bool is_refused(struct sidl_type type, const char *words)
{
    sidl_define_type(&type, &ex);
    return raised(&ex, "sidl.PreViolation", words);
}

static void check_wrong_descriptors(const struct sidl_type *field)
{
    const struct sidl_type *ancestors[] = {&sidl_BaseClass__type, &sidl_BaseInterface__type,
                                           sidl_type_by_name("dyn.Base"), sidl_type_by_name("dyn.Named"),
                                           field};
    struct sidl_type type = {
        .name = "dyn.Wrong", .version = "1", .ancestors = ancestors, .ancestor_count = 3};
    CHECK(is_refused(type, "nearest first"));

    const struct sidl_extent extents[] = {{0, 1, 0, 1}, {2, 1, 0, 1}, {-1, 0, 4, 0}};
    const struct sidl_param wrong[] = {
        {.kind = SIDL_KIND_INT, .mode = SIDL_MODE_IN},
        {"x", SIDL_KIND_INT, .mode = 0},
        {"x", SIDL_KIND_STRUCT, .mode = SIDL_MODE_IN},
        {"x", SIDL_KIND_ARRAY, SIDL_KIND_OBJECT, 1, .mode = SIDL_MODE_IN},
        {"x", SIDL_KIND_RARRAY, SIDL_KIND_INT, 1, .mode = SIDL_MODE_IN},
        {"x", SIDL_KIND_RARRAY, SIDL_KIND_INT, 1, .mode = SIDL_MODE_IN, .extents = &extents[0]},
        {"x", SIDL_KIND_RARRAY, SIDL_KIND_INT, 1, .mode = SIDL_MODE_IN, .extents = &extents[1]},
        {"x", SIDL_KIND_RARRAY, SIDL_KIND_INT, 1, .mode = SIDL_MODE_IN, .extents = &extents[2]}};
    struct sidl_param params[] = {{"x", SIDL_KIND_INT, .mode = SIDL_MODE_IN},
                                  {"_retval", .mode = SIDL_MODE_OUT}};
    struct sidl_method method = {.name = "f", .signature = "void f(in int)", .params = params};
    type.ancestor_count = 2;
    type.methods = &method;
    type.method_count = 1;
    CHECK(is_refused(type, "end with its result"));
    method.count = 1;
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        params[0] = wrong[i];
        CHECK(is_refused(type, "parameter 0 of f"));
    }
    params[0] = (struct sidl_param){"x", SIDL_KIND_ARRAY,      SIDL_KIND_INT,
                                    1,   .mode = SIDL_MODE_IN, .flags = SIDL_PARAM_PARALLEL};
    CHECK(is_refused(type, "no other has parallel"));
    method.signature = "collective void f(in parallel array<int,1>)";
    CHECK(is_refused(type, "in its signature and its flags"));
    method.flags = SIDL_METHOD_COLLECTIVE;
    params[0].layout = (const int64_t[]){SIDL_DEAL_LIKE - 1};
    CHECK(is_refused(type, "rules for ragged, routed and like"));

    method = *sidl_type_method(field, "echo");
    method.params = memcpy(params, method.params, sizeof params);
    params[0].dimen = 1;
    ancestors[4] = ancestors[0];
    ancestors[0] = field;
    type.ancestor_count = 5;
    CHECK(is_refused(type, "must agree with dyn.Field's"));
}

static void answer_anonymously(SIDL_UNUSED void *self, SIDL_UNUSED const struct sidl_method *method,
                               void *const args[], SIDL_UNUSED sidl_BaseInterface *thrown)
{
    *(char **)args[0] = sidl_String_strdup("nobody");
}

/* A class that lists no methods, as a callback's would; and the ways to get it wrong. */
static void check_definitions(void *field)
{
    static const struct sidl_type *ancestors[] = {NULL, &sidl_BaseClass__type, &sidl_BaseInterface__type};
    static struct sidl_type type = {
        .name = "dyn.Anonymous", .version = "1", .ancestors = ancestors, .ancestor_count = 3};
    sidl_define_type(&type, &ex);
    CHECK(raised(&ex, "sidl.PreViolation", "define its ancestors first"));
    CHECK(!sidl_create(&type, NULL, &ex) && raised(&ex, "sidl.PreViolation", "sidl_define_type"));
    ancestors[0] = sidl_object_type(field);
    sidl_define_type(&type, &ex);
    CHECK(raised(&ex, "sidl.PreViolation", "must include dyn.Base"));
    ancestors[0] = sidl_type_by_name("dyn.Named");
    struct sidl_method misfit = *method_of(field, "level");
    misfit.name = "name";
    type.methods = &misfit;
    type.method_count = 1;
    sidl_define_type(&type, &ex);
    CHECK(raised(&ex, "sidl.PreViolation", "must agree with dyn.Named's 'string name()'"));
    type.method_count = 0;
    sidl_define_type(&type, &ex);
    CHECK(sidl_type_by_name("dyn.Anonymous") == &type);
    sidl_define_type(&type, &ex);
    CHECK(raised(&ex, "sidl.PreViolation", "defined already"));

    sidl_implement(&(struct sidl_dynamic_class){.type = &type, .dispatch = answer_anonymously}, &ex);
    sidl_prmi_Group group = sidl_prmi_Group__create(&ex);
    void *anonymous = sidl_create(&type, NULL, &ex);
    sidl_prmi_Group_add(group, field, &ex);
    sidl_prmi_Group_add(group, anonymous, &ex);
    char *names[2];
    prmi_group_call(group, "name", &ex, prmi_gather(names, 2));
    CHECK(strcmp(names[0], "name") == 0 && strcmp(names[1], "nobody") == 0);
    free(names[0]);
    free(names[1]);
    sidl_release(anonymous);
    sidl_release(group);
}

/* The stubs come "before" the definitions, "after" the first object, or "instead" of the definitions. */
static void local(const char *stubs)
{
    load("./libbase.so");
    if (strcmp(stubs, "after") != 0)
        load("./libtyped.so");
    if (strcmp(stubs, "instead") != 0)
        field_define();
    field_implement();
    void *object;
    CHECK(object = sidl_create_by_name("dyn.Field", &ex));
    check_by_descriptor(object);
    check_life_cycle(sidl_object_type(object));
    check_wrong_calls(object, sidl_object_type(object));
    check_definitions(object);
    check_wrong_descriptors(sidl_object_type(object));
    run_typed("typed_check", object);
    run_typed("typed_check_classes", NULL);
    check_inheriting();
    check_owners();
    sidl_release(object);
    CHECK(field_count == 0);
}

static void serve(void)
{
    load("./libbase.so");
    field_define();
    field_implement();
    void *object;
    CHECK(object = sidl_create_by_name("dyn.Field", &ex));
    prmi_publish(object, "field", &ex);
    CHECK(true);
    publish_probe();
    prmi_serve(&ex);
    CHECK(true);
    sidl_release(object);
}

static void client(void)
{
    void *proxy, *ordinary = NULL;
    CHECK(proxy = sidl_parallel_connect_named(&sidl_BaseInterface__type, "field", &ex));
    CHECK(!sidl_type_by_name("dyn.Field") && sidl_object_type(proxy) == &sidl_BaseInterface__type);
    check_by_descriptor(proxy);
    char *url;
    CHECK((url = sidl_rmi_url(proxy, &ex)) &&
          (ordinary = sidl_rmi_connect(&sidl_BaseInterface__type, url, &ex)));
    CHECK(int_of(ordinary, "twice") == 2 * FIELD_LEVEL);
    check_frames(ordinary);
    sidl_release(ordinary);
    free(url);
    check_probe(proxy);
    run_typed("typed_check", proxy);
    sidl_release(proxy);
}

/* Creates a class that this process knows only by name, on an object server. */
static void create_remotely(const char *url)
{
    static const struct sidl_type *const ancestors[] = {&sidl_BaseClass__type, &sidl_BaseInterface__type};
    static const struct sidl_type type = {.name = "dyn.Base", .ancestors = ancestors, .ancestor_count = 2};
    void *proxy;
    CHECK((proxy = sidl_rmi_create(&type, url, &ex)) && int_of(proxy, "twice") == 2);
    sidl_release(proxy);
}

int main(int argc, char **argv)
{
    if (argc == 3)
        (strcmp(argv[1], "local") == 0 ? local : create_remotely)(argv[2]);
    else if (strcmp(argv[1], "late") == 0)
        inherit_from_a_late_library();
    else
        (strcmp(argv[1], "serve") == 0 ? serve : client)();
    prmi_finalize(&ex);
    CHECK(true);
    return 0;
}

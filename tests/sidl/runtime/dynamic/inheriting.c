/* Dispatch classes that call the versions which their parents have. */
#include "field.h"

static sidl_BaseInterface ex;

struct made {
    struct sidl_type type;
    const struct sidl_type *ancestors[16];
};

const struct sidl_type *make_class(const char *name, const struct sidl_type *parent,
                                   const struct sidl_type *interface, const char *overridden,
                                   struct sidl_dynamic_class implementation)
{
    static struct made all[12];
    static size_t count;
    CHECK(count < sizeof all / sizeof *all);
    struct made *made = &all[count++];
    uint32_t ancestors = 0;
    made->ancestors[ancestors++] = parent;
    if (interface)
        made->ancestors[ancestors++] = interface;
    for (uint32_t i = 0; i < parent->ancestor_count; i++)
        made->ancestors[ancestors++] = parent->ancestors[i];
    made->type = (struct sidl_type){.name = name,
                                    .version = "1",
                                    .ancestors = made->ancestors,
                                    .ancestor_count = ancestors,
                                    .methods = sidl_type_method(parent, overridden),
                                    .method_count = overridden != NULL};
    sidl_define_type(&made->type, &ex);
    CHECK(true);
    implementation.type = &made->type;
    sidl_implement(&implementation, &ex);
    CHECK(true);
    return &made->type;
}

static void add_to_level(void *self, const struct sidl_method *method, void *const args[],
                         sidl_BaseInterface *thrown)
{
    sidl_invoke_inherited(self, sidl_object_type(self)->ancestors[0], method, args, thrown);
    *(int32_t *)args[0] += 1000;
}

static const struct sidl_type *make_heir(const char *name, const char *parent)
{
    return make_class(name, sidl_type_by_name(parent), NULL, "level",
                      (struct sidl_dynamic_class){.dispatch = add_to_level});
}

void *create_heir(const char *name, const char *parent)
{
    void *heir = NULL;
    CHECK(heir = sidl_create(make_heir(name, parent), NULL, &ex));
    return heir;
}

static int32_t inherited_int(void *object, const char *parent, const char *name)
{
    int32_t result = -1;
    sidl_invoke_inherited(object, sidl_type_by_name(parent), method_of(object, name), (void *[]){&result},
                          &ex);
    return result;
}

static void mark_note(void *self, const struct sidl_method *method, void *const args[],
                      sidl_BaseInterface *thrown)
{
    char *marked = sidl_String_concat2(*(char **)args[0], "!");
    sidl_invoke_inherited(self, &sidl_SIDLException__type, method, (void *[]){&marked, NULL}, thrown);
    free(marked);
}

static void check_builtin_parent(void)
{
    make_class("dyn.Loud", &sidl_SIDLException__type, NULL, "setNote",
               (struct sidl_dynamic_class){.dispatch = mark_note});
    sidl_BaseInterface loud;
    CHECK(loud = sidl_create_by_name("dyn.Loud", &ex));
    sidl_BaseException_setNote((sidl_BaseException)loud, "stop", &ex);
    CHECK(raised(&loud, "dyn.Loud", "stop!"));
}

void check_inheriting(void)
{
    void *heir = create_heir("dyn.OfBase", "dyn.Base");
    CHECK(int_of(heir, "level") == 1001 && inherited_int(heir, "dyn.Base", "level") == 1);
    CHECK(inherited_int(heir, "dyn.Base", "twice") == 2002);
    CHECK(inherited_int(heir, "sidl.BaseClass", "level") == 0 &&
          raised(&ex, "sidl.NotImplementedException", "sidl.BaseClass has no implementation of level"));
    CHECK(inherited_int(heir, "dyn.Field", "level") == 0 &&
          raised(&ex, "sidl.PreViolation", "one of its classes"));
    sidl_release(heir);

    heir = create_heir("dyn.OfField", "dyn.Field");
    CHECK(int_of(heir, "twice") == 2 * (1000 + FIELD_LEVEL));
    sidl_release(heir);

    /* The compiled class in the middle calls its own parent's version, which is a dispatch function's again.
     */
    heir = create_heir("dyn.OfChild", "dyn.Child");
    CHECK(int_of(heir, "twice") == 2 * (1100 + FIELD_LEVEL) && int_of(heir, "level") == 1100 + FIELD_LEVEL);
    sidl_release(heir);
    check_builtin_parent();
}

void inherit_from_a_late_library(void)
{
    static const struct sidl_param result = {"_retval", SIDL_KIND_INT, .mode = SIDL_MODE_OUT};
    static const struct sidl_method methods[] = {
        {"level", "int level()", .params = &result},
        {"twice", "int twice()", .params = &result},
        {"edition", "static int edition()", &result, .flags = SIDL_METHOD_STATIC}};
    static const struct sidl_type *const ancestors[] = {&sidl_BaseClass__type, &sidl_BaseInterface__type};
    static struct sidl_type base = {.name = "dyn.Base",
                                    .version = "1.0",
                                    .ancestors = ancestors,
                                    .ancestor_count = 2,
                                    .methods = methods,
                                    .method_count = 3};
    sidl_define_type(&base, &ex);
    const struct sidl_type *type = make_heir("dyn.Early", "dyn.Base");
    CHECK(sidl_is_implemented(type) && !sidl_is_implemented(&base) &&
          !sidl_is_implemented(&sidl_BaseInterface__type));
    CHECK(!sidl_create(type, NULL, &ex) && raised(&ex, "sidl.NotImplementedException", "dyn.Base"));
    load("./libbase.so");
    void *heir = NULL;
    CHECK(sidl_is_implemented(&base) && (heir = sidl_create(type, NULL, &ex)) &&
          int_of(heir, "twice") == 2002);
    int32_t edition;
    sidl_invoke_static(type, sidl_type_method(type, "edition"), (void *[]){&edition}, &ex);
    CHECK(edition == 7);
    sidl_release(heir);
}

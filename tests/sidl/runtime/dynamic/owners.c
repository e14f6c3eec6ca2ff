/* Objects that an owner keeps beyond their references. */
#include <pthread.h>
#include <stdatomic.h>

#include "field.h"

enum { LOANS = 100000 };

static sidl_BaseInterface ex;

struct owner {
    void *object;
    atomic_int owed; /* calls of `unused` that are yet to come */
};

static void note_unused(void *owner)
{
    check(((struct owner *)owner)->owed-- > 0, NULL, __FILE__, __LINE__, "unused was owed");
}

static void *lend_often(void *context)
{
    struct owner *owner = context;
    for (int i = 0; i < LOANS; i++) {
        owner->owed += sidl_object_lend(owner->object);
        sidl_release(owner->object);
    }
    return NULL;
}

/* A URL holds no reference, and finds the object only while something else does. */
static void check_dormancy(struct owner *owner)
{
    char *url;
    CHECK(url = sidl_rmi_url(owner->object, &ex));
    CHECK(!sidl_object_lend(owner->object));
    sidl_release(owner->object);
    CHECK(owner->owed == 1);
    sidl_BaseInterface_deleteRef(owner->object, &ex);
    CHECK(owner->owed == 0);
    CHECK(!sidl_rmi_connect(&sidl_BaseInterface__type, url, &ex) &&
          raised(&ex, "sidl.rmi.ObjectDoesNotExistException", "gone"));
    owner->owed += sidl_object_lend(owner->object);
    CHECK(owner->owed == 1 && int_of(owner->object, "level") == FIELD_LEVEL);
    CHECK(sidl_rmi_connect(&sidl_BaseInterface__type, url, &ex) == owner->object);
    sidl_release(owner->object);
    sidl_release(owner->object);
    free(url);
}

static void own_and_fail(void *self, SIDL_UNUSED const struct sidl_type *type, void **data,
                         sidl_BaseInterface *thrown)
{
    struct owner *owner = *data;
    owner->object = self;
    sidl_object_set_owner(self, owner, note_unused);
    sidl_raise(thrown, "dyn.Refused", "half made");
}

static void fail(SIDL_UNUSED void *self, SIDL_UNUSED const struct sidl_type *type, SIDL_UNUSED void **data,
                 sidl_BaseInterface *thrown)
{
    sidl_raise(thrown, "dyn.Refused", "no exception today");
}

static void check_failing_exception(void)
{
    make_class("dyn.Unmade", sidl_type_by_name("sidl.SIDLException"), NULL, NULL,
               (struct sidl_dynamic_class){.construct = fail});
    sidl_raise(&ex, "dyn.Unmade", "never seen");
    CHECK(raised(&ex, "dyn.Refused", "no exception today"));
}

void check_owners(void)
{
    const int others = field_count;
    struct owner owner = {sidl_create_by_name("dyn.Field", &ex), .owed = 1};
    CHECK(!sidl_object_owner(owner.object) && !sidl_object_owner(NULL));
    sidl_object_set_owner(owner.object, &owner, note_unused);
    CHECK(sidl_object_owner(owner.object) == &owner);
    check_dormancy(&owner);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, lend_often, &owner) == 0);
    lend_often(&owner);
    CHECK(pthread_join(thread, NULL) == 0 && owner.owed == 0 && field_count == others + 1);
    sidl_object_destroy(owner.object);
    CHECK(owner.owed == 0 && field_count == others);

    const struct sidl_type *type = make_class("dyn.Failing", sidl_type_by_name("dyn.Field"), NULL, NULL,
                                              (struct sidl_dynamic_class){.construct = own_and_fail});
    owner.owed = 1;
    CHECK(!sidl_create(type, &owner, &ex) && raised(&ex, "dyn.Refused", "half made"));
    CHECK(owner.owed == 0 && field_count == others + 1);
    sidl_object_destroy(owner.object);
    CHECK(field_count == others);
    check_failing_exception();
}

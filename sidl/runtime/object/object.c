/* The life of an object: creation, references, casts, attachments and destruction; and sidl.BaseClass. */
#include <stdlib.h>

#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/object/state.h"
#include "sidl_BaseClass_Impl.h"
#include "sidl_ClassInfoI.h"

/* The count of an object that is being destroyed, so that its destructors can take and drop references. */
static const size_t DYING = SIZE_MAX / 4 + 1;

struct sidl_attachment {
    const void *key;
    void *data;
    void (*destroy)(void *data);
    struct sidl_attachment *next;
};

typedef void stage_function(void *self, sidl_BaseInterface *ex);
typedef void wrap_function(void *self, void *data, sidl_BaseInterface *ex);

struct sidl_instance *sidl_instance_create(const struct sidl_type *type, size_t extra)
{
    struct sidl_instance *instance = calloc(1, sizeof *instance + extra);
    if (!instance)
        return NULL;
    instance->head.views = sidl_fallback_views;
    instance->type = type;
    atomic_init(&instance->references, 1);
    return instance;
}

static void enter_stage(struct sidl_instance *object, const struct sidl_loaded_class *class)
{
    object->stage = class;
    object->head.views = class->views;
}

/* Runs the constructors from the root down. After an exception the object is of the last class that
 * succeeded. */
static void construct(struct sidl_instance *object, const struct sidl_loaded_class *class, void *data,
                      sidl_BaseInterface *ex)
{
    if (class->parent)
        construct(object, class->parent, NULL, ex);
    if (*ex)
        return;
    const struct sidl_class *implementation = class->implementation;
    enter_stage(object, class);
    object->head.data[class->depth] = data;
    if (data && implementation->ctor2)
        ((wrap_function *)implementation->ctor2)(object, data, ex);
    else if (!data && implementation->ctor)
        ((stage_function *)implementation->ctor)(object, ex);
    if (*ex && class->parent)
        enter_stage(object, class->parent);
}

void *sidl_create(const struct sidl_type *type, void *data, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct sidl_loaded_class *class = sidl_class_load(type, ex);
    if (!class)
        return NULL;
    if (class->implementation->is_abstract) {
        sidl_raise(ex, "sidl.NotImplementedException", "%s is abstract. Create a class that extends it.",
                   type->name);
        return NULL;
    }
    struct sidl_instance *object =
        sidl_instance_create(class->implementation->type, (class->depth + 1) * sizeof(void *));
    if (!object) {
        sidl_raise_memory(ex, type->name);
        return NULL;
    }
    object->head.data = (void **)(object + 1);
    object->head.hooks = 1;
    construct(object, class, data, ex);
    if (!*ex)
        return object;
    sidl_release(object);
    return NULL;
}

/* Every destructor runs; the first exception is kept. */
static void run_destructors(struct sidl_instance *object, sidl_BaseInterface *ex)
{
    for (const struct sidl_loaded_class *class = object->stage; class; class = class->parent) {
        if (!class->implementation->dtor)
            continue;
        sidl_BaseInterface thrown = NULL;
        enter_stage(object, class);
        ((stage_function *)class->implementation->dtor)(object, &thrown);
        if (*ex)
            sidl_release(thrown);
        else
            *ex = thrown;
    }
}

static void destroy(struct sidl_instance *instance, bool is_heard, sidl_BaseInterface *ex)
{
    atomic_store_explicit(&instance->references, DYING, memory_order_relaxed);
    if (instance->remote) {
        sidl_library_enter();
        instance->remote->close(instance->state, is_heard, ex);
        sidl_library_leave();
    } else {
        run_destructors(instance, ex);
    }
    /* Each stays in the list while it is destroyed, so that others can still be found. */
    for (struct sidl_attachment *each = atomic_load(&instance->attachments); each; each = each->next)
        if (each->destroy)
            each->destroy(each->data);
    for (struct sidl_attachment *each = atomic_load(&instance->attachments), *next; each; each = next) {
        next = each->next;
        free(each);
    }
    sidl_release(instance->delegate);
    sidl_release(instance->rank);
    free(instance);
}

static void release(struct sidl_instance *instance, bool is_heard, sidl_BaseInterface *ex)
{
    if (atomic_fetch_sub_explicit(&instance->references, 1, memory_order_acq_rel) != 1)
        return;
    /* Another thread may lend the object again meanwhile, but its owner cannot destroy it before this call.
     */
    if (instance->unused)
        instance->unused(instance->owner);
    else
        destroy(instance, is_heard, ex);
}

void sidl_instance_release(struct sidl_instance *instance, sidl_BaseInterface *ex)
{
    release(instance, true, ex);
}

void *sidl_retain(void *object)
{
    if (object)
        atomic_fetch_add_explicit(&((struct sidl_instance *)object)->references, 1, memory_order_relaxed);
    return object;
}

void sidl_release(void *object)
{
    while (object) {
        sidl_BaseInterface thrown = NULL;
        release(object, false, &thrown);
        object = thrown;
    }
}

void sidl_object_set_owner(void *object, void *owner, void (*unused)(void *owner))
{
    struct sidl_instance *instance = sidl_local_behind(object);
    if (!instance || instance->remote)
        return;
    instance->owner = owner;
    instance->unused = unused;
}

void *sidl_object_owner(void *object)
{
    const struct sidl_instance *instance = sidl_local_behind(object);
    return instance ? instance->owner : NULL;
}

bool sidl_object_lend(void *object)
{
    struct sidl_instance *instance = object;
    return atomic_fetch_add_explicit(&instance->references, 1, memory_order_acq_rel) == 0;
}

void sidl_object_destroy(void *object)
{
    sidl_object_set_owner(object, NULL, NULL);
    sidl_release(sidl_retain(object));
}

void sidl_release_all(struct sidl_buffer *objects)
{
    for (size_t i = 0; i < objects->size / sizeof(void *); i++)
        sidl_release(((void **)(void *)objects->data)[i]);
    sidl_buffer_free(objects);
}

void *sidl_try_retain(void *object)
{
    atomic_size_t *references = &((struct sidl_instance *)object)->references;
    size_t count = atomic_load(references);
    while (count > 0 && count < DYING / 2)
        if (atomic_compare_exchange_weak(references, &count, count + 1))
            return object;
    return NULL;
}

bool sidl_release_unless_last(void *object)
{
    atomic_size_t *references = &((struct sidl_instance *)object)->references;
    size_t count = atomic_load(references);
    while (count > 1)
        if (atomic_compare_exchange_weak(references, &count, count - 1))
            return true;
    return false;
}

const struct sidl_type *sidl_object_type(const void *object)
{
    return ((const struct sidl_instance *)object)->type;
}

const struct sidl_loaded_class *sidl_object_part(const struct sidl_instance *instance,
                                                 const struct sidl_type *type)
{
    const struct sidl_loaded_class *class = instance && type && type->link ? instance->stage : NULL;
    while (class && class->implementation->type->link->first != type->link->first)
        class = class->parent;
    return class;
}

/* An object under construction or destruction has no views beyond its stage's. */
static const struct sidl_type *present_type(const struct sidl_instance *instance)
{
    return instance->stage ? instance->stage->implementation->type : instance->type;
}

void *sidl_cast_by_name(void *object, const char *name, sidl_BaseInterface *ex)
{
    *ex = NULL;
    struct sidl_instance *instance = object;
    if (!instance || !name)
        return NULL;
    bool fits = sidl_type_is(present_type(instance), name);
    if (!fits && instance->remote) {
        sidl_library_enter();
        fits = instance->remote->is_type(instance->state, name, ex);
        sidl_library_leave();
    }
    return fits && !*ex ? sidl_retain(object) : NULL;
}

void *sidl_cast(void *object, const struct sidl_type *type, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const struct sidl_link *link = object ? sidl_type_link(type, ex) : NULL;
    if (!link)
        return NULL;
    const struct sidl_loaded_class *class = ((struct sidl_instance *)object)->stage;
    if (!class)
        return sidl_cast_by_name(object, type->name, ex);
    if (link->slot < class->view_count && class->views[link->slot])
        return sidl_retain(object);
    if (sidl_type_is(class->implementation->type, type->name))
        sidl_raise_stale(ex, type->name);
    return NULL;
}

bool sidl_attach(void *object, const void *key, void *data, void (*destroy_data)(void *data))
{
    struct sidl_instance *instance = sidl_local_behind(object);
    struct sidl_attachment *attachment = malloc(sizeof *attachment);
    if (!attachment)
        return false;
    *attachment = (struct sidl_attachment){key, data, destroy_data, atomic_load(&instance->attachments)};
    while (!atomic_compare_exchange_weak(&instance->attachments, &attachment->next, attachment))
        ;
    return true;
}

void *sidl_attached(const void *object, const void *key)
{
    struct sidl_instance *instance = sidl_local_behind((void *)object);
    for (const struct sidl_attachment *each = atomic_load(&instance->attachments); each; each = each->next)
        if (each->key == key)
            return each->data;
    return NULL;
}

void impl_sidl_BaseClass_addRef(sidl_BaseClass self, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    sidl_retain(self);
}

void impl_sidl_BaseClass_deleteRef(sidl_BaseClass self, sidl_BaseInterface *_ex)
{
    sidl_instance_release((struct sidl_instance *)self, _ex);
}

sidl_bool impl_sidl_BaseClass_isSame(sidl_BaseClass self, sidl_BaseInterface iobj, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return sidl_local_behind(self) == sidl_local_behind(iobj);
}

sidl_bool impl_sidl_BaseClass_isType(sidl_BaseClass self, const char *name, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    return sidl_type_is(present_type((struct sidl_instance *)self), name);
}

sidl_ClassInfo impl_sidl_BaseClass_getClassInfo(sidl_BaseClass self, sidl_BaseInterface *_ex)
{
    const struct sidl_type *type = sidl_object_type(self);
    sidl_ClassInfoI info = sidl_ClassInfoI__create(_ex);
    if (!*_ex)
        sidl_ClassInfoI_setName(info, type->name, _ex);
    if (!*_ex)
        sidl_ClassInfoI_setVersion(info, type->version, _ex);
    if (!*_ex)
        sidl_ClassInfoI_setIORVersion(info, 2, 0, _ex);
    if (!*_ex)
        return (sidl_ClassInfo)info;
    sidl_release(info);
    return NULL;
}

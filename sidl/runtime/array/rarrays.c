/* The elements of rarrays that lie outside their structs. C leaves them to the user, so bindings need these.
 */
#include <pthread.h>
#include <stdlib.h>

#include "sidl/runtime/array/array.h"
#include "sidl/runtime/base/buffer.h"

static void visit(const struct sidl_type *type, char *value, void (*act)(void *place, void *context),
                  void *context)
{
    for (uint32_t i = 0; i < type->field_count; i++) {
        const struct sidl_param *field = &type->fields[i];
        if (field->kind == SIDL_KIND_STRUCT)
            visit(field->type, value + field->offset, act, context);
        else if (field->kind == SIDL_KIND_RARRAY && !sidl_rarray_is_inline(field))
            act(value + field->offset, context);
    }
}

static void free_elements(void *place, SIDL_UNUSED void *context)
{
    free(sidl_load_pointer(place));
    sidl_store_pointer(place, NULL);
}

void sidl_struct_free_rarrays(const struct sidl_type *type, void *value)
{
    visit(type, value, free_elements, NULL);
}

/* Each thread has a buffer of the pointers that it keeps. */
static pthread_key_t kept_key;

static void free_kept(void *kept)
{
    struct sidl_buffer *pointers = kept;
    for (size_t at = 0; pointers && at < pointers->size; at += sizeof(void *))
        free(sidl_load_pointer(pointers->data + at));
    if (pointers)
        sidl_buffer_free(pointers);
    free(pointers);
}

static void create_key(void)
{
    pthread_key_create(&kept_key, free_kept);
}

static void note_elements(void *place, void *pointers)
{
    if (sidl_load_pointer(place))
        sidl_put(pointers, place, sizeof(void *));
}

void sidl_keep_rarrays(const struct sidl_method *method, void *const args[])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct sidl_buffer pointers = {0};
    for (size_t i = 0; i <= method->count; i++)
        if (method->params[i].kind == SIDL_KIND_STRUCT && method->params[i].mode == SIDL_MODE_OUT)
            visit(method->params[i].type, args[i], note_elements, &pointers);
    struct sidl_buffer *kept = pointers.size ? malloc(sizeof *kept) : NULL;
    if (!kept) {
        sidl_buffer_free(&pointers);
        return;
    }
    *kept = pointers;
    pthread_once(&once, create_key);
    free_kept(pthread_getspecific(kept_key));
    pthread_setspecific(kept_key, kept);
}

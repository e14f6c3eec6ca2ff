/* Runs a call that comes by its method's name, and implements the methods that every object has. */
#include "sidl/runtime/rmi/exec.h"

#include <stdlib.h>

#include "sidl/runtime/adapter/adapter.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/rmi/described.h"
#include "sidl/runtime/rmi/references.h"
#include "sidl_io_Serializable.h"

static void require_memory(bool is_there, sidl_BaseInterface *ex)
{
    if (!is_there)
        sidl_raise_memory(ex, "a reference");
}

/* False unless the object has the type that the first argument names. */
static bool connect_peer(void *self, void *const args[], bool was_given, sidl_BaseInterface *ex)
{
    if (!sidl_type_is(sidl_object_type(self), *(char **)args[0]))
        return false;
    sidl_end_count(self, was_given, 0);
    require_memory(sidl_lend(self), ex);
    return true;
}

static void cast(void *self, void *const args[], sidl_BaseInterface *ex)
{
    if (connect_peer(self, args, false, ex))
        memcpy(args[1], &(uintptr_t){1}, sizeof(void *));
}

static void adopt(void *self, void *const args[], sidl_BaseInterface *ex)
{
    *(sidl_bool *)args[1] = connect_peer(self, args, true, ex);
}

static void add_reference(void *self, SIDL_UNUSED void *const args[], sidl_BaseInterface *ex)
{
    require_memory(sidl_lend(self), ex);
}

static void delete_reference(void *self, SIDL_UNUSED void *const args[], SIDL_UNUSED sidl_BaseInterface *ex)
{
    sidl_end_count(self, true, 0);
}

static void pin(void *self, SIDL_UNUSED void *const args[], sidl_BaseInterface *ex)
{
    require_memory(sidl_pin(self), ex);
}

static void describe(void *self, void *const args[], sidl_BaseInterface *ex)
{
    struct sidl_buffer bytes = {0};
    sidl_describe(sidl_object_type(self), &bytes);
    struct sidl_char__array *array =
        bytes.failed ? NULL : sidl_char__array_create1dInit((int32_t)bytes.size, (char *)bytes.data);
    require_memory(array, ex);
    *(struct sidl_char__array **)args[0] = array;
    sidl_buffer_free(&bytes);
}

static void serialize(void *self, void *const args[], SIDL_UNUSED sidl_BaseInterface *ex)
{
    *(void **)args[0] = sidl_retain(self);
}

static void is_type(void *self, void *const args[], sidl_BaseInterface *ex)
{
    *(sidl_bool *)args[1] = sidl_BaseInterface_isType(self, *(char **)args[0], ex);
}

#define NAME                                                                                                 \
    {                                                                                                        \
        .name = "name", .mode = SIDL_MODE_IN, .kind = SIDL_KIND_STRING                                       \
    }
#define RESULT(...)                                                                                          \
    {                                                                                                        \
        .name = "_retval", .mode = SIDL_MODE_OUT, .kind = __VA_ARGS__                                        \
    }
static const struct sidl_param nothing[] = {RESULT(SIDL_KIND_VOID)};
static const struct sidl_param name_to_opaque[] = {NAME, RESULT(SIDL_KIND_OPAQUE)};
static const struct sidl_param name_to_bool[] = {NAME, RESULT(SIDL_KIND_BOOL)};
static const struct sidl_param to_bytes[] = {RESULT(SIDL_KIND_ARRAY, .element = SIDL_KIND_CHAR, .dimen = 1)};
static const struct sidl_param to_copy[] = {
    RESULT(SIDL_KIND_OBJECT, .flags = SIDL_PARAM_COPY, .type = &sidl_io_Serializable__type)};

const struct sidl_method sidl_common_methods[SIDL_COMMON_COUNT] = {
    [SIDL_CAST] = {"_cast", "_cast", name_to_opaque, cast, 1, 0},
    [SIDL_ADOPT] = {"_adopt", "_adopt", name_to_bool, adopt, 1, 0},
    [SIDL_ADD_REF] = {"addRef", "addRef", nothing, add_reference, 0, 0},
    [SIDL_ADD_REF_SOON] = {"addRef", "addRef", nothing, add_reference, 0, SIDL_METHOD_ONEWAY},
    [SIDL_DELETE_REF] = {"deleteRef", "deleteRef", nothing, delete_reference, 0, 0},
    [SIDL_PIN] = {"_pin", "_pin", nothing, pin, 0, 0},
    [SIDL_DESCRIBE] = {"_describe", "_describe", to_bytes, describe, 0, 0},
    [SIDL_SERIALIZE] = {"_serialize", "_serialize", to_copy, serialize, 0, 0},
    [SIDL_IS_TYPE] = {"isType", "isType", name_to_bool, is_type, 1, 0}};

const struct sidl_method *sidl_common_method(const char *name)
{
    for (size_t i = 0; name && i < SIDL_COMMON_COUNT; i++)
        if (name[0] == sidl_common_methods[i].name[0] && strcmp(name, sidl_common_methods[i].name) == 0)
            return &sidl_common_methods[i];
    return NULL;
}

static const struct sidl_method *find_method(void *object, const char *name, sidl_BaseInterface *ex)
{
    const struct sidl_type *type = sidl_object_type(object);
    const struct sidl_method *method = sidl_type_method(type, name);
    if (name && (strcmp(name, "_set_contracts") == 0 || strcmp(name, "_dump_stats") == 0))
        sidl_dump_contract_stats(type, ex);
    else if (!method || (method->flags & SIDL_METHOD_STATIC))
        sidl_raise(ex, "sidl.PreViolation", "%s has no method '%.200s' that can be called on an object.",
                   type->name, name ? name : "");
    else if ((method->flags & SIDL_METHOD_COLLECTIVE) && sidl_is_rank(object))
        sidl_raise(
            ex, "sidl.PreViolation",
            "%s.%s is collective, and this is one rank of a parallel object. Connect with _connectParallel.",
            type->name, name);
    return *ex ? NULL : method;
}

void sidl_exec_for_peer(void *object, const char *name, sidl_rmi_Call call, sidl_rmi_Return reply,
                        sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (name && strcmp(name, SIDL_ADAPTER_METHOD) == 0) {
        sidl_adapter_exec(call, reply, ex);
        return;
    }
    const struct sidl_method *common = sidl_common_method(name);
    const struct sidl_method *method = common ? common : find_method(object, name, ex);
    struct sidl_frame frame;
    if (!method || !sidl_frame_open(&frame, method, ex))
        return;
    struct sidl_peer peer = {0};
    const struct sidl_rules rules = sidl_ordinary_rules(&peer);
    sidl_BaseInterface thrown = NULL;
    sidl_unpack_request(&frame, (sidl_io_Deserializer)call, &rules, &thrown);
    if (!thrown)
        sidl_frame_run(&frame, object, &thrown);
    if (!thrown)
        sidl_pack_reply(&frame, (sidl_io_Serializer)reply, &rules, &thrown);
    sidl_frame_close(&frame);
    if (thrown)
        sidl_rmi_Return_throwException(reply, (sidl_BaseException)thrown, ex);
    sidl_release(thrown);
}

/* The program's own _exec is trusted: its deleteRef needs no count that was lent. */
void sidl_rmi_exec(void *object, const char *method, sidl_rmi_Call in, sidl_rmi_Return out,
                   sidl_BaseInterface *ex)
{
    *ex = NULL;
    sidl_retain(object);
    if (sidl_common_method(method) != &sidl_common_methods[SIDL_DELETE_REF])
        sidl_exec_for_peer(object, method, in, out, ex);
    else if (!sidl_end_count(object, true, 0))
        sidl_release(object);
    sidl_release(object);
}

#include "tests/protocols/simple/script.h"

#include <stdlib.h>
#include <string.h>

#include "sidl.h"
#include "sidl/runtime/array/array.h"
#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/object/object.h"
#include "sidl_Exception.h"
#include "sidl_rmi.h"
#include "tests/support/require.h"
#include "wire_Token.h"

void *script_objects[128];
static sidl_BaseInterface ex;

static size_t read_parameter(const char **at, const struct sidl_method *method)
{
    const size_t length = strcspn(*at, "=");
    size_t index = 0;
    while (index < method->count &&
           (strncmp(*at, method->params[index].name, length) != 0 || method->params[index].name[length]))
        index++;
    *at += length + 1;
    return index;
}

static void read_value(const char **at, struct sidl_frame *frame, size_t index)
{
    const struct sidl_param *param = &frame->method->params[index];
    notation_read(at, param,
                  param->kind == SIDL_KIND_RARRAY ? (void *)&frame->rarrays[index] : frame->args[index]);
    if (param->kind == SIDL_KIND_RARRAY)
        *(void **)frame->args[index] = sidl_array_first(frame->rarrays[index]);
}

static void check_object(const char **at, void *object, bool checks_urls)
{
    const bool is_remote = notation_take(at, "remote ");
    REQUIRE(object ? sidl_BaseInterface__isRemote(object, &ex) == is_remote : notation_take(at, "NULL"));
    char *url = is_remote && checks_urls ? sidl_BaseInterface__getURL(object, &ex) : NULL;
    REQUIRE(!url || strcmp(url, *at) == 0);
    free(url);
    REQUIRE(!notation_take(at, "local Token(") || wire_Token_getX(object, &ex) == strtol(*at, NULL, 10));
}

/* Equal values have equal canonical bytes. */
static struct sidl_buffer bytes_of(const struct sidl_frame *frame, size_t index)
{
    struct sidl_param param = frame->method->params[index];
    void *value = frame->args[index];
    if (param.kind == SIDL_KIND_RARRAY) {
        param = (struct sidl_param){param.name, .kind = SIDL_KIND_ARRAY};
        value = &frame->rarrays[index];
    }
    param.mode = SIDL_MODE_IN;
    struct sidl_buffer bytes = {0};
    sidl_io_Serializer encoder = sidl_encoder_create(&ex);
    sidl_encoder_aim(encoder, &bytes,
                     param.kind == SIDL_KIND_OPAQUE || param.element == SIDL_KIND_OPAQUE
                         ? SIDL_DIALECT_NATIVE
                         : SIDL_DIALECT_CANONICAL);
    sidl_pack_argument(&(struct sidl_method){"", "", &param, .count = 1}, 0, &value, encoder,
                       &(struct sidl_rules){0}, &ex);
    REQUIRE(!ex && bytes.size > 0);
    sidl_release(encoder);
    return bytes;
}

static void check_values(const char *at, const struct sidl_frame *got, bool checks_urls)
{
    struct sidl_frame expected;
    sidl_frame_open(&expected, got->method, &ex);
    do {
        const size_t index = read_parameter(&at, got->method);
        if (got->method->params[index].kind == SIDL_KIND_OBJECT) {
            check_object(&at, *(void **)got->args[index], checks_urls);
            break;
        }
        read_value(&at, &expected, index);
        struct sidl_buffer mine = bytes_of(got, index), theirs = bytes_of(&expected, index);
        REQUIRE(mine.size == theirs.size && memcmp(mine.data, theirs.data, mine.size) == 0);
        sidl_buffer_free(&mine);
        sidl_buffer_free(&theirs);
    } while (notation_take(&at, " ") && *at != '(');
    sidl_frame_close(&expected);
}

/* True if an exception was expected. */
static bool check_thrown(const char *result)
{
    char type[64], note[8];
    const int fields = sscanf(result, "exception %63s note=\"%7[a-z]\"", type, note);
    if (ex && (fields < 1 || !SIDL_CATCH(ex, type)))
        sidl_report_exception(ex);
    REQUIRE(fields < 1 ? !ex : SIDL_CATCH(ex, type));
    sidl_BaseInterface ignored;
    if (fields == 2 && strlen(note) <= 4 && strcmp(note, "sidl") != 0) {
        char *its_note = sidl_BaseException_getNote((void *)ex, &ignored),
             *trace = sidl_BaseException_getTrace((void *)ex, &ignored);
        REQUIRE(strcmp(its_note, note) == 0 && strstr(trace, "line one\nline 2\n") == trace);
        free(its_note);
        free(trace);
    }
    if (strstr(result, "hops=1 errno=5"))
        REQUIRE(sidl_rmi_NetworkException_getHopCount((void *)ex, &ignored) == 1 &&
                sidl_rmi_NetworkException_getErrno((void *)ex, &ignored) == 5);
    SIDL_CLEAR(ex);
    return fields >= 1;
}

/* The script's own token is t, and so is whatever replaces it. */
static void keep_objects(char variable, struct sidl_frame *frame)
{
    for (size_t i = 0; i <= frame->method->count; i++) {
        const struct sidl_param *param = &frame->method->params[i];
        void **place = &script_objects[i == frame->method->count && variable ? variable : 't'];
        if (param->kind == SIDL_KIND_OBJECT && !*place && strcmp(param->name, "iobj") != 0)
            *place = sidl_retain(*(void **)frame->args[i]);
    }
}

static void call_method(char variable, const char *call, const char *result, bool checks_urls)
{
    char name[32] = "";
    for (size_t length = 0; *call != '('; call++)
        if (*call != '[' && *call != ']')
            name[length++] = *call;
    void *object = script_objects[strstr(call, ") on ") ? call[strlen(call) - 1] : 'p'];
    const bool sends = strcmp(name, "later_send") == 0, receives = strcmp(name, "later_recv") == 0;
    struct sidl_frame frame;
    sidl_frame_open(&frame, sidl_type_method(sidl_object_type(object), sends || receives ? "later" : name),
                    &ex);
    for (call++; !receives && *call != ')'; notation_take(&call, ", "))
        read_value(&call, &frame, read_parameter(&call, frame.method));
    if (strcmp(name, "swapToken") == 0) {
        sidl_release(script_objects['t']);
        script_objects['t'] = NULL;
    }
    if (sends)
        script_objects[(int)variable] = sidl_send(object, frame.method, frame.args, &ex);
    else if (receives)
        sidl_receive(object, frame.method, script_objects[(int)call[1]], frame.args, &ex);
    else
        frame.method->thunk(object, frame.args, &ex);
    if (!check_thrown(result) && strchr(result, '='))
        check_values(result, &frame, checks_urls);
    keep_objects(variable, &frame);
    sidl_frame_close(&frame);
}

void script_run(const char *call, const char *result, bool checks_urls)
{
    char variable = 0, url[64], type[32], other;
    if (strstr(call, " = ")) {
        variable = strstr(call, " = ")[-1];
        call = strstr(call, " = ") + 3;
    }
    void *object = NULL;
    if (sscanf(call, "createRemote(\"%63[^\"]\") for %31s", url, type) == 2) {
        object = sidl_rmi_create(sidl_type_by_name(type), url, &ex);
        char *its_url = sidl_rmi_url(object, &ex);
        REQUIRE(strstr(result, its_url));
        free(its_url);
    } else if (sscanf(call, "connect(\"%63[^\"]\") as %31s", url, type) == 2) {
        object = sidl_rmi_connect(sidl_type_by_name(type), url, &ex);
    } else if (sscanf(call, "cast %c to %31s", &other, type) == 2) {
        object = sidl_BaseInterface__cast2(script_objects[(int)other], type, &ex);
        sidl_release(variable ? NULL : object);
    } else if (sscanf(call, "ProtocolFactory.createInstance(\"%63[^\"]", url) == 1) {
        sidl_rmi_ProtocolFactory_createInstance(url, "wire.Nope", &ex);
    } else if (notation_take(&call, "addRef, then")) {
        sidl_BaseInterface_addRef(script_objects['p'], &ex);
        sidl_BaseInterface_deleteRef(script_objects['p'], &ex);
    } else if (notation_take(&call, "deleteRef on ") || notation_take(&call, "last deleteRef on ")) {
        sidl_BaseInterface_deleteRef(script_objects[(int)*call], &ex);
        script_objects[(int)*call] = NULL;
    } else if (notation_take(&call, "_raddRef")) {
        sidl_BaseInterface__raddRef(script_objects['p'], &ex);
    } else {
        call_method(variable, call, result, checks_urls);
        return;
    }
    check_thrown(result);
    REQUIRE(!strstr(result, "NULL") || !object == (*result == 'N'));
    script_objects[(int)variable] = object;
}

/* Exceptions by value: the names of the class and its ancestors, the note, the trace, and the whole state. */
#include <stdio.h>
#include <stdlib.h>

#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/object/object.h"
#include "sidl_BaseException.h"

enum { MAX_NAMES = 1024 };

static void put_and_free(struct sidl_buffer *to, char *text, sidl_BaseInterface failure)
{
    sidl_put_u8(to, text && !failure);
    sidl_put_text(to, text && !failure ? text : "");
    if (!failure)
        free(text);
    sidl_release(failure);
}

static void put_state(sidl_BaseException thrown, struct sidl_buffer *to)
{
    struct sidl_buffer state = {0};
    sidl_BaseInterface ex = NULL;
    sidl_io_Serializer encoder = sidl_encoder_create(&ex);
    if (encoder) {
        sidl_encoder_aim(encoder, &state, SIDL_DIALECT_NATIVE);
        sidl_BaseException_packObj(thrown, encoder, &ex);
    }
    sidl_put_u8(to, !ex);
    sidl_put_block(to, state.data, ex ? 0 : state.size);
    sidl_release(ex);
    sidl_release(encoder);
    sidl_buffer_free(&state);
}

void sidl_exception_encode(sidl_BaseInterface thrown, struct sidl_buffer *to)
{
    sidl_BaseInterface ex = NULL;
    const struct sidl_type *type = sidl_object_type(thrown);
    if (!sidl_type_is(type, "sidl.BaseException")) {
        sidl_raise(&ex, "sidl.CastException", "the method threw a %s, which is no sidl.BaseException.",
                   type->name);
        sidl_exception_encode(ex, to);
        sidl_release(ex);
        return;
    }
    sidl_put_u32(to, type->ancestor_count + 1);
    sidl_put_text(to, type->name);
    for (uint32_t i = 0; i < type->ancestor_count; i++)
        sidl_put_text(to, type->ancestors[i]->name);
    char *note = sidl_BaseException_getNote((sidl_BaseException)thrown, &ex);
    put_and_free(to, note, ex);
    char *trace = sidl_BaseException_getTrace((sidl_BaseException)thrown, &ex);
    put_and_free(to, trace, ex);
    put_state((sidl_BaseException)thrown, to);
}

static const char *get_optional(struct sidl_reader *from)
{
    const bool is_there = sidl_get_u8(from);
    const char *text = sidl_get_text(from);
    return is_there ? text : NULL;
}

void sidl_exception_summarize(struct sidl_reader bytes, char *text, size_t size)
{
    const uint32_t count = sidl_get_u32(&bytes);
    const char *name = sidl_get_text(&bytes);
    for (uint32_t i = 1; i < count && !bytes.failed; i++)
        sidl_get_text(&bytes);
    const char *note = get_optional(&bytes);
    snprintf(text, size, "%s: %s", name, note ? note : "");
}

static bool restore_state(sidl_BaseException thrown, struct sidl_reader state)
{
    sidl_BaseInterface ex = NULL;
    sidl_io_Deserializer decoder = sidl_decoder_create(&ex);
    if (decoder) {
        sidl_decoder_aim(decoder, state.at, state.left, SIDL_DIALECT_NATIVE);
        sidl_BaseException_unpackObj(thrown, decoder, &ex);
    }
    sidl_release(decoder);
    sidl_release(ex);
    return !ex;
}

/* A class's own packObj may have left the note and the trace out. */
static void restore_text(sidl_BaseException thrown, const char *note, const char *trace)
{
    sidl_BaseInterface ex = NULL;
    char *present = sidl_BaseException_getTrace(thrown, &ex);
    char *lines = !ex && trace && (!present || !*present) ? strdup(trace) : NULL;
    for (char *rest = lines, *line; !ex && (line = strsep(&rest, "\n")) && (rest || *line);)
        sidl_BaseException_addLine(thrown, line, &ex);
    if (!ex)
        sidl_BaseException_setNote(thrown, note, &ex);
    sidl_release(ex);
    free(lines);
    free(present);
}

static sidl_BaseException create_real(const char *name)
{
    sidl_BaseInterface ex = NULL;
    const struct sidl_type *known = sidl_type_by_name(name);
    void *thrown =
        !known || sidl_type_is(known, "sidl.BaseException") ? sidl_create_by_name(name, &ex) : NULL;
    sidl_release(ex);
    if (thrown && sidl_type_is(sidl_object_type(thrown), "sidl.BaseException"))
        return thrown;
    sidl_release(thrown);
    return NULL;
}

sidl_BaseInterface sidl_exception_decode(const void *bytes, size_t size)
{
    struct sidl_reader from = sidl_reader_of(bytes, size);
    const char *names[MAX_NAMES];
    const uint32_t count = sidl_get_u32(&from);
    for (uint32_t i = 0; i < count && i < MAX_NAMES; i++)
        names[i] = sidl_get_text(&from);
    const char *note = get_optional(&from);
    const char *trace = get_optional(&from);
    const bool has_state = sidl_get_u8(&from);
    const struct sidl_reader state = sidl_get_block(&from);
    sidl_BaseInterface ex = NULL;
    if (from.failed || count == 0 || count > MAX_NAMES) {
        sidl_raise(&ex, "sidl.rmi.ProtocolException", "an exception was thrown, and arrived damaged.");
        return ex;
    }
    sidl_BaseException thrown = create_real(names[0]);
    if (thrown && has_state && !restore_state(thrown, state)) {
        sidl_release(thrown);
        thrown = create_real(names[0]);
    }
    if (!thrown)
        thrown = sidl_stand_in_create(names, count, &ex);
    if (thrown)
        restore_text(thrown, note, trace);
    return thrown ? (sidl_BaseInterface)thrown : ex;
}

/* Writes faults, and raises them. A fault is its kind, a rank and a block: a text, or an exception. */
#include "prmi/cohort/fault.h"

#include <stdio.h>

#include "prmi/cohort/causes.h"
#include "sidl/runtime/io/interrupt.h"
#include "sidl/runtime/marshal/codec.h"
#include "sidl/runtime/object/raise.h"

static const char *class_of(unsigned kind)
{
    static const char *const classes[PRMI_FAULT_CHANNEL] = {
        [PRMI_FAULT_LAYOUT] = PRMI_LAYOUT_EXCEPTION,
        [PRMI_FAULT_MISMATCH] = PRMI_MISMATCH_EXCEPTION,
        [PRMI_FAULT_LOST] = PRMI_LOST_EXCEPTION,
        [PRMI_FAULT_RANK] = PRMI_RANK_EXCEPTION,
        [PRMI_FAULT_TIMEOUT] = PRMI_TIMEOUT_EXCEPTION,
        [PRMI_FAULT_MEMORY] = "sidl.MemAllocException",
        [PRMI_FAULT_PROTOCOL] = "sidl.rmi.ProtocolException",
        [PRMI_FAULT_NO_OBJECT] = "sidl.rmi.ObjectDoesNotExistException",
        [PRMI_FAULT_WRONG_TYPE] = "sidl.CastException",
        [PRMI_FAULT_USAGE] = PRMI_USAGE_EXCEPTION,
        [PRMI_FAULT_INTERRUPTED] = SIDL_INTERRUPTED_EXCEPTION,
    };
    if (kind < PRMI_FAULT_CHANNEL)
        return classes[kind];
    if (kind - PRMI_FAULT_CHANNEL > SIDL_LOSS_RESOURCE)
        return classes[PRMI_FAULT_PROTOCOL];
    return sidl_loss_class((enum sidl_loss)(kind - PRMI_FAULT_CHANNEL));
}

static void append(struct sidl_buffer *faults, enum prmi_fault_kind kind, int32_t rank,
                   struct sidl_buffer *body)
{
    sidl_put_u8(faults, (uint8_t)kind);
    sidl_put_u32(faults, (uint32_t)rank);
    sidl_put_block(faults, body->data, body->size);
    faults->failed |= body->failed;
    sidl_buffer_free(body);
}

void prmi_fault_say(struct sidl_buffer *faults, enum prmi_fault_kind kind, const char *format, ...)
{
    struct sidl_buffer text = {0};
    va_list values;
    va_start(values, format);
    sidl_buffer_vprintf(&text, format, values);
    va_end(values);
    append(faults, kind, PRMI_NO_RANK, &text);
}

void prmi_fault_blame(struct sidl_buffer *faults, const char *side, int32_t rank)
{
    struct sidl_reader reader = sidl_reader_of(faults->data, faults->size);
    const enum prmi_fault_kind kind = sidl_get_u8(&reader);
    sidl_get_u32(&reader);
    const struct sidl_reader text = sidl_get_block(&reader);
    if (reader.failed || kind == PRMI_FAULT_THROWN)
        return;
    struct sidl_buffer blamed = {0};
    prmi_fault_say(&blamed, kind, "%.*s That is on %s rank %d.", (int)text.left, (const char *)text.at, side,
                   rank);
    sidl_buffer_free(faults);
    *faults = blamed;
}

void prmi_fault_ended(struct sidl_buffer *faults, int32_t rank)
{
    prmi_fault_say(faults, PRMI_FAULT_LOST,
                   "callee rank %d has ended or called prmi_finalize, and runs no more calls.", rank);
}

void prmi_fault_layout(struct sidl_buffer *faults, const char *argument, const struct redist_error *error)
{
    if (error->out_of_memory)
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "argument '%s': out of memory for its plan.", argument);
    else
        prmi_fault_say(faults, PRMI_FAULT_LAYOUT, "argument '%s': %s", argument, error->text);
}

void prmi_fault_add(struct sidl_buffer *faults, int32_t rank, sidl_BaseInterface thrown)
{
    struct sidl_buffer bytes = {0};
    sidl_exception_encode(thrown, &bytes);
    append(faults, PRMI_FAULT_THROWN, rank, &bytes);
}

void prmi_fault_summarize(struct sidl_reader faults, char *text, size_t size)
{
    const unsigned kind = sidl_get_u8(&faults);
    sidl_get_u32(&faults);
    const struct sidl_reader body = sidl_get_block(&faults);
    if (faults.failed)
        snprintf(text, size, "%s", class_of(PRMI_FAULT_MEMORY));
    else if (kind == PRMI_FAULT_THROWN)
        sidl_exception_summarize(body, text, size);
    else
        snprintf(text, size, "%s: %.*s", class_of(kind), (int)(body.left < size ? body.left : size),
                 body.left ? (const char *)body.at : "");
}

static void raise_text(unsigned kind, struct sidl_reader text, const char *type, const char *method,
                       sidl_BaseInterface *ex)
{
    static const char about_argument[] = "argument '";
    const size_t length = sizeof about_argument - 1;
    const bool continues = text.left >= length && memcmp(text.at, about_argument, length) == 0;
    const int shown = text.left < INT16_MAX ? (int)text.left : INT16_MAX;
    sidl_raise(ex, class_of(kind), "%s%s%s%s %.*s", type, method ? "." : "", method ? method : "",
               continues ? "," : ":", shown, text.left ? (const char *)text.at : "");
}

void prmi_fault_raise(const void *faults, size_t size, const char *type, const char *method,
                      sidl_BaseInterface *ex)
{
    if (*ex)
        return;
    struct sidl_reader reader = sidl_reader_of(faults, size);
    while (reader.left > 0) {
        const unsigned kind = sidl_get_u8(&reader);
        const int32_t rank = (int32_t)sidl_get_u32(&reader);
        const struct sidl_reader body = sidl_get_block(&reader);
        if (reader.failed)
            break;
        if (kind == PRMI_FAULT_THROWN && rank != PRMI_NO_RANK)
            prmi_causes_add(ex, rank, sidl_exception_decode(body.at, body.left));
        else if (kind != PRMI_FAULT_THROWN)
            raise_text(kind, body, type, method, ex);
        else if (!*ex)
            *ex = sidl_exception_decode(body.at, body.left);
    }
    if (!*ex)
        sidl_raise_memory(ex, "the report of a failed call");
}

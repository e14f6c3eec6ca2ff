/* The values of a plain method, which takes and returns nothing but a few numbers. Where each lies in a
 * message is worked out once, so that a call only copies them. The bytes are those of the native dialect, and
 * either end may use the marshaller instead. */
#ifndef PRMI_WIRE_NUMBERS_H
#define PRMI_WIRE_NUMBERS_H

#include "sidl/runtime/base/buffer.h"
#include "sidl_descriptor.h"

enum {
    PRMI_MOST_NUMBERS = 12, /* parameters, with the result */
    PRMI_MOST_NUMBER_BYTES = PRMI_MOST_NUMBERS * 2 * sizeof(double)
};

/* Those of a request, or of a reply. */
struct prmi_numbers {
    uint8_t count, size;
    struct prmi_number {
        uint8_t index; /* of its parameter */
        uint8_t offset, size;
        uint8_t padding; /* the bytes before it */
    } each[PRMI_MOST_NUMBERS];
};

/* False unless the method is plain. The reply has the reduced results too, as a callee of one rank gives
 * them. */
bool prmi_numbers_of(const struct sidl_method *method, struct prmi_numbers *request,
                     struct prmi_numbers *reply);

static inline void prmi_number_copy(void *to, const void *from, size_t size)
{
    /* A size that is known here makes one move, and no call. */
    if (size == sizeof(double))
        memcpy(to, from, sizeof(double));
    else if (size == sizeof(int32_t))
        memcpy(to, from, sizeof(int32_t));
    else if (size == 1)
        memcpy(to, from, 1);
    else
        memcpy(to, from, 2 * sizeof(double));
}

/* Both move `size` bytes, at any address. */
static inline void prmi_numbers_put(const struct prmi_numbers *numbers, void *const args[], unsigned char *to)
{
    for (size_t i = 0, count = numbers->count; i < count; i++) {
        const struct prmi_number number = numbers->each[i];
        /* Only a number of four bytes or more has padding, of fewer than its own. */
        if (number.padding > 0)
            prmi_number_copy(to + number.offset - number.padding, (double[2]){0}, number.size);
        prmi_number_copy(to + number.offset, args[number.index], number.size);
    }
}

static inline void prmi_numbers_get(const struct prmi_numbers *numbers, const unsigned char *from,
                                    void *const args[])
{
    for (size_t i = 0, count = numbers->count; i < count; i++) {
        const struct prmi_number number = numbers->each[i];
        prmi_number_copy(args[number.index], from + number.offset, number.size);
    }
}

#endif

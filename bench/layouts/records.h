/* Records of a few adjacent doubles, with values that tell their number. */
#ifndef BENCH_LAYOUTS_RECORDS_H
#define BENCH_LAYOUTS_RECORDS_H

#include "bench/world.h"

enum { RECORDS = 1000000, RECORD_LENGTH = 4 };

static inline double record_value(int number, int member, int stamp)
{
    return number * RECORD_LENGTH + member + stamp * 0x1p32;
}

static inline void record_fill(double *records, int position, int number, int stamp)
{
    for (int member = 0; member < RECORD_LENGTH; member++)
        records[position * RECORD_LENGTH + member] = record_value(number, member, stamp);
}

static inline void record_check(const double *records, int position, int number, int stamp)
{
    for (int member = 0; member < RECORD_LENGTH; member++)
        require(records[position * RECORD_LENGTH + member] == record_value(number, member, stamp),
                "a record is wrong");
}

/* A new SIDL array over them. */
static inline struct sidl_double__array *records_borrow(double *records, int count)
{
    return sidl_double__array_borrow(records, 2, (int32_t[]){0, 0}, (int32_t[]){RECORD_LENGTH - 1, count - 1},
                                     (int32_t[]){1, RECORD_LENGTH});
}

#endif

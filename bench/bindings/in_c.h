/* What the benchmark can ask of work.InC beside its methods. */
#ifndef BENCH_BINDINGS_IN_C_H
#define BENCH_BINDINGS_IN_C_H

#include <stdint.h>

/* From now on `make` gives this matrix, so that the time of making it does not hide the caller's. */
void in_c_make_ahead(int32_t rows, int32_t columns, int32_t stamp);
void in_c_release(void);

#endif

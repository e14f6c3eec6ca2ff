/* SIDL's types as Python's annotations. bindings/python/prmi/_typing.pyi has the names that they use. */
#ifndef SIDL_COMPILER_EMIT_PYTHON_ANNOTATIONS_H
#define SIDL_COMPILER_EMIT_PYTHON_ANNOTATIONS_H

#include "sidl/compiler/emit/python/stub.h"

/* What Python receives from the library. That it may be None is not said, or every use would need a test. */
const char *received_annotation(struct stub *stub, const struct type *type);
/* All that Python may give to the library. */
const char *given_annotation(struct stub *stub, const struct type *type);
/* The same for a caller's argument, where an inout array must be able to take the answer. */
const char *argument_annotation(struct stub *stub, const struct param *param);

#endif

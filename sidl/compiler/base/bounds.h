/* The limits on sidlc's input. They keep its stack, memory and time bounded; docs/sidl.md lists them. */
#ifndef SIDL_COMPILER_BASE_BOUNDS_H
#define SIDL_COMPILER_BASE_BOUNDS_H

enum {
    MAX_SIDL_BYTES = 16 << 20,
    MAX_IMPL_BYTES = 256 << 20,
    MAX_NAME_LENGTH = 255,
    MAX_DOTTED_LENGTH = 230, /* leaves room for the endings of file names */
    MAX_PACKAGE_DEPTH = 64,
    MAX_STRUCT_DEPTH = 64,
    MAX_EXPRESSION_DEPTH = 256,
    MAX_IMPORTS = 256,
    MAX_ARGUMENTS = 1000,
    MAX_ANCESTORS = 1000,
    MAX_INHERITED = 2000000, /* methods, their arguments where copied, and ancestors, over all types */
    MAX_DIAGNOSTICS = 100    /* errors, and as many warnings */
};

#endif

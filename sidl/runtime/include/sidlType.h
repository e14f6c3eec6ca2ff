/* The C forms of SIDL's basic types. */
#ifndef included_sidlType_h
#define included_sidlType_h

#include <inttypes.h>

#include "babel_config.h"

typedef int sidl_bool;

#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif

struct sidl_fcomplex {
    float real;
    float imaginary;
};

struct sidl_dcomplex {
    double real;
    double imaginary;
};

struct sidl_BaseInterface__object;

#endif

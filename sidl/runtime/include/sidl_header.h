/* The basic types and their arrays: what every generated header begins with. */
#ifndef included_sidl_header_h
#define included_sidl_header_h

#include "sidlArray.h"
#include "sidlOps.h"
#include "sidlType.h"
#include "sidl_bool_IOR.h"
#include "sidl_char_IOR.h"
#include "sidl_dcomplex_IOR.h"
#include "sidl_double_IOR.h"
#include "sidl_fcomplex_IOR.h"
#include "sidl_float_IOR.h"
#include "sidl_int_IOR.h"
#include "sidl_interface_IOR.h"
#include "sidl_long_IOR.h"
#include "sidl_opaque_IOR.h"
#include "sidl_string_IOR.h"

#endif

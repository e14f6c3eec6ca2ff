/* The C++ binding without MPI: handles, arrays and exceptions. Each generated header includes this. */
#ifndef included_sidl_cxx_hxx
#define included_sidl_cxx_hxx

#include "sidl_cxx_call.hxx"
#include "sidl_cxx_throw.hxx"

/* What the binding itself throws. These headers need those above. */
#include "sidl_PreViolation.hxx"

namespace sidl
{
/* Babel's name for what a call on a nil handle throws. */
using NullIORException = PreViolation;
} // namespace sidl

#endif

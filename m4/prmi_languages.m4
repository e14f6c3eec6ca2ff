# Finds the compilers of C++ and Fortran. Both are optional; CXX=no and FC=no leave them out.

# PRMI_CXX
# Sets have_cxx. The C++ binding is headers alone, so only examples, tests and benchmarks need the compiler.
AC_DEFUN([PRMI_CXX], [
AC_REQUIRE([AC_PROG_CXX])
AC_LANG_PUSH([C++])
prmi_saved_CXXFLAGS=$CXXFLAGS
CXXFLAGS="$CXXFLAGS -std=c++17"
AC_MSG_CHECKING([whether $CXX has C++17])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <optional>]], [[return *std::optional<int>(0);]])],
    [have_cxx=yes], [have_cxx=no CXX=no])
AC_MSG_RESULT([$have_cxx])
CXXFLAGS=$prmi_saved_CXXFLAGS
AC_LANG_POP([C++])
AM_CONDITIONAL([HAVE_CXX], [test $have_cxx = yes])
])

# PRMI_FORTRAN
# Sets have_fortran and fortran_summary; with a compiler also FCLIBS, FC_MODOUT, FC_MODEXT and FORTRAN_WARNINGS.
AC_DEFUN([PRMI_FORTRAN], [
AC_REQUIRE([AC_PROG_FC])
AC_LANG_PUSH([Fortran])
AC_MSG_CHECKING([whether ${FC:-a Fortran compiler} has Fortran 2018])
ac_ext=f90
AC_LINK_IFELSE([[
subroutine s(a)
  real, allocatable :: a(..)
  select rank (a)
  rank (1)
    allocate (a(2))
  end select
end subroutine
end]], [have_fortran=yes], [have_fortran=no FC=no])
AC_MSG_RESULT([$have_fortran])
AC_LANG_POP([Fortran])
fortran_summary="no compiler for Fortran 2018, so its modules are installed as source alone"
AS_IF([test $have_fortran = yes], [
    fortran_summary="$FC $FCFLAGS"
    AC_FC_LIBRARY_LDFLAGS
    AC_FC_MODULE_OUTPUT_FLAG
    AC_FC_MODULE_EXTENSION
    AS_IF([test "$ac_cv_fc_compiler_gnu" = yes], [AC_SUBST([FORTRAN_WARNINGS], ["-std=f2018 -Wall"])])])
AM_CONDITIONAL([HAVE_FORTRAN], [test $have_fortran = yes])
])

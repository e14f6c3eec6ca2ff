AC_PREREQ([2.69])
AC_INIT([prmi], [0.1.0])
AC_CONFIG_SRCDIR([sidl/runtime/base/buffer.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

# libtool's current:revision:age, for each library.
AC_SUBST([SIDL_VERSION_INFO], [0:0:0])
AC_SUBST([SIDLX_VERSION_INFO], [0:0:0])
AC_SUBST([PRMI_VERSION_INFO], [0:0:0])
AC_SUBST([FORTRAN_VERSION_INFO], [0:0:0])

AC_PROG_CC
PRMI_CXX
PRMI_FORTRAN
: "${AR_FLAGS=cr}"
AM_PROG_AR
LT_INIT([disable-static])
# libtool runs for each file, and takes half the time in a /bin/sh that is not bash.
LIBTOOL='/bin/sh $(top_builddir)/libtool'
AC_PROG_LN_S

PRMI_MPI
PKG_PROG_PKG_CONFIG
m4_define([PRMI_LIBRARY], [PKG_CHECK_MODULES([$1], [$2], [],
    [AC_MSG_ERROR([pkg-config does not find $2: install it (Debian: $3), or give $1_CFLAGS= and $1_LIBS=.])])])
PRMI_LIBRARY([UUID], [uuid], [uuid-dev])
PRMI_LIBRARY([SODIUM], [libsodium], [libsodium-dev])
PRMI_LIBRARY([OPENSSL], [libssl >= 3.0 libcrypto >= 3.0], [libssl-dev])
PRMI_LIBRARY([XXHASH], [libxxhash], [libxxhash-dev])
PRMI_LIBRARY([EXPAT], [expat], [libexpat1-dev])
PRMI_LIBRARY([JANSSON], [jansson], [libjansson-dev])
AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([uthash.h is missing: install uthash (Debian: uthash-dev).])])
PRMI_LOADABLE([NETCDF], [NetCDF], [netcdf], [netcdf], [netcdf.h], [return nc_close(0);], [libnetcdf-dev],
    [do not read weight files (default: read them if NetCDF is found)])
PRMI_LOADABLE([UCX], [UCX], [ucx], [ucp], [ucp/api/ucp.h],
    [return ucp_am_recv_data_nbx(0, 0, 0, UCP_AM_SEND_FLAG_RNDV, 0) != 0;], [libucx-dev],
    [refuse PRMI_TRANSPORT=ucx (default: have it if UCX is found)])

# glibc before 2.35 lacks the name. The kernel that runs the library may still know the advice, or else refuses it.
AC_CHECK_DECL([MADV_POPULATE_WRITE], [], [AC_DEFINE([MADV_POPULATE_WRITE], [23], [Linux's number for it.])],
    [[#define _GNU_SOURCE 1
#include <sys/mman.h>]])

# Only tests and benchmarks use what follows, so all of it is optional.
PKG_CHECK_MODULES([CUNIT], [cunit], [have_cunit=yes], [have_cunit=no])
AM_CONDITIONAL([HAVE_CUNIT], [test $have_cunit = yes])

# Debian's scalapack-mpich.pc names the default MPI, which may be another one, so the library is sought by name.
AC_ARG_VAR([SCALAPACK_LIBS], [linker flags for a ScaLAPACK built with the same MPI, for benchmarks])
AS_IF([test -z "$SCALAPACK_LIBS"],
    [AC_CHECK_LIB([scalapack-$MPI_NAME], [Cpdgemr2d], [SCALAPACK_LIBS=-lscalapack-$MPI_NAME], [], [$MPI_LIBS])])
AM_CONDITIONAL([HAVE_SCALAPACK], [test -n "$SCALAPACK_LIBS"])

# gcc clears a small struct with `rep stos`, and joins the stores that fill one into wide moves that stall the next
# load. Together they cost a quarter of a small call.
for flag in -mmemset-strategy=vector_loop:512:noalign,libcall:-1:noalign -fno-tree-slp-vectorize; do
    given_cflags=$CFLAGS
    CFLAGS="$CFLAGS -Werror $flag"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM], [TUNING_CFLAGS="$TUNING_CFLAGS $flag"])
    CFLAGS=$given_cflags
done
AC_SUBST([TUNING_CFLAGS])

# These come last, so that the checks above run without them.
AC_ARG_ENABLE([sanitizer],
    [AS_HELP_STRING([--enable-sanitizer=KIND],
        [address (with UBSan), thread, or fuzzer (address, with libFuzzer's coverage; needs clang)])],
    [], [enable_sanitizer=no])
AS_CASE([$enable_sanitizer],
    [no], [SANITIZER_CFLAGS=],
    [address], [SANITIZER_CFLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all"],
    [fuzzer], [SANITIZER_CFLAGS="-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"],
    [thread], [SANITIZER_CFLAGS="-fsanitize=thread"],
    [AC_MSG_ERROR([--enable-sanitizer takes address, thread or fuzzer, not '$enable_sanitizer'])])
AS_IF([test -n "$SANITIZER_CFLAGS"], [
    CFLAGS="$CFLAGS $SANITIZER_CFLAGS -fno-omit-frame-pointer"
    CXXFLAGS="$CXXFLAGS $SANITIZER_CFLAGS -fno-omit-frame-pointer"])
# gfortran's checks of addresses work with clang's runtime too, so the C compiler links what has them.
AS_IF([test "$enable_sanitizer" = address && test "$ac_cv_fc_compiler_gnu" = yes],
    [AC_SUBST([SANITIZER_FCFLAGS], ["-fsanitize=address -fno-omit-frame-pointer -fcheck=all,no-array-temps"])])
AC_SUBST([SANITIZER_CFLAGS])
AC_SUBST([SANITIZER], [$enable_sanitizer])
AM_CONDITIONAL([FUZZING], [test "$enable_sanitizer" = fuzzer])

PRMI_PYTHON

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile tests/support/environment.sh])
AC_OUTPUT

AC_MSG_NOTICE([prmi $PACKAGE_VERSION is configured.
    Prefix:     $prefix
    Compiler:   $CC $CFLAGS
    MPI:        $MPI_NAME ($MPICC, $MPIEXEC)
    NetCDF:     ${NETCDF_SONAME:-no, so weight files cannot be read}
    UCX:        ${UCX_SONAME:-no, so PRMI_TRANSPORT=ucx is refused}
    Fortran:    $fortran_summary
    Python:     $python_summary
    For tests:  CUnit: $have_cunit; C++: $have_cxx
    For bench:  ScaLAPACK: ${SCALAPACK_LIBS:-no}])

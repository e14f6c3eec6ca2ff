# Finds MPI by asking its compiler wrapper for flags, so that the libraries without MPI are not linked to it.

# PRMI_MPI_COMPANION(VARIABLE, NAME)
# Unless VARIABLE is set, sets it to the program NAME of the same MPI as $MPICC: /opt/bin/mpicc.mpich gives
# /opt/bin/NAME.mpich. A launcher of another MPI would start every rank as a job of its own.
AC_DEFUN([PRMI_MPI_COMPANION], [
AC_MSG_CHECKING([for the $2 that goes with $MPICC])
AS_IF([test -z "$$1"], [
    prmi_companion=`echo "$MPICC" | sed -n 's|mpicc\([[^/]]*\)$|$2\1|p'`
    AS_IF([test -x "$prmi_companion"], [$1=$prmi_companion])])
AC_MSG_RESULT([${$1:-none}])])

# PRMI_MPI_FORTRAN
# Sets MPIFC, and MPI_FCFLAGS and MPI_FCLIBS, with which $FC builds a program that has `use mpi`. Each is empty where
# it is of no use. The binding itself needs none of them.
AC_DEFUN([PRMI_MPI_FORTRAN], [
AC_ARG_VAR([MPIFC], [MPI's Fortran compiler wrapper (default: the one beside MPICC)])
AC_ARG_VAR([MPI_FCFLAGS], [Fortran compiler flags for MPI (default: from MPIFC -show)])
AC_ARG_VAR([MPI_FCLIBS], [linker flags for MPI in Fortran (default: from MPIFC -show)])
PRMI_MPI_COMPANION([MPIFC], [mpif90])
# An MPI package brings its Fortran wrapper even where there is no Fortran compiler.
AS_IF([test $have_fortran = yes && "${MPIFC:-false}" --version >&AS_MESSAGE_LOG_FD 2>&1], [], [MPIFC=])

prmi_given=$MPI_FCFLAGS$MPI_FCLIBS
AS_IF([test -n "$MPIFC" && test -z "$prmi_given"], [
    for prmi_word in `"$MPIFC" -show 2>&AS_MESSAGE_LOG_FD`; do
        # gfortran warns of a folder that does not exist. MPICH's `use mpi` needs -fallow-argument-mismatch.
        AS_CASE([$prmi_word], [-I*], [test -d "${prmi_word@%:@-I}" || continue])
        AS_CASE([" $MPI_FCFLAGS "], [*" $prmi_word "*], [continue])
        AS_CASE([$prmi_word],
            [-I* | -D* | -fallow-*], [MPI_FCFLAGS="${MPI_FCFLAGS:+$MPI_FCFLAGS }$prmi_word"],
            [-L* | -l* | -Wl,* | -pthread], [MPI_FCLIBS="${MPI_FCLIBS:+$MPI_FCLIBS }$prmi_word"])
    done])

AS_IF([test $have_fortran = yes], [
    AC_LANG_PUSH([Fortran])
    ac_ext=f90
    prmi_saved_FCFLAGS=$FCFLAGS
    prmi_saved_LIBS=$LIBS
    FCFLAGS="$FCFLAGS $MPI_FCFLAGS"
    LIBS="$MPI_FCLIBS $MPI_LIBS $LIBS"
    AC_MSG_CHECKING([whether $FC can use MPI's modules])
    AC_LINK_IFELSE([[
use mpi
integer :: error
call MPI_Init(error)
end]], [AC_MSG_RESULT([yes]); have_mpi_fortran=yes], [
        AC_MSG_RESULT([no])
        AS_IF([test -n "$prmi_given"],
            [AC_MSG_ERROR([$FC cannot build an MPI program with MPI_FCFLAGS='$MPI_FCFLAGS' and MPI_FCLIBS='$MPI_FCLIBS'.])])
        MPI_FCFLAGS= MPI_FCLIBS=
        fortran_summary="$fortran_summary, without MPI's modules (give MPIFC=PATH, or the FC that built MPI)"])
    FCFLAGS=$prmi_saved_FCFLAGS
    LIBS=$prmi_saved_LIBS
    AC_LANG_POP([Fortran])])
AM_CONDITIONAL([HAVE_MPI_FORTRAN], [test "$have_mpi_fortran" = yes])
])

# PRMI_MPI
# Sets MPICC, MPIEXEC, MPI_CFLAGS, MPI_LIBS, MPI_NAME (mpich, openmpi or other), and the same for Fortran.
AC_DEFUN([PRMI_MPI], [
AC_ARG_VAR([MPICC], [MPI's C compiler wrapper (default: MPICH's, if there are several)])
AC_ARG_VAR([MPIEXEC], [MPI's launcher (default: the one beside MPICC)])
AC_ARG_VAR([MPI_CFLAGS], [C compiler flags for MPI (default: from MPICC -show)])
AC_ARG_VAR([MPI_LIBS], [linker flags for MPI (default: from MPICC -show)])

AC_MSG_CHECKING([for MPI's compiler wrapper])
prmi_wanted=${MPICC:-mpicc.mpich mpicc}
MPICC=
for prmi_name in $prmi_wanted; do
    MPICC=`command -v "$prmi_name"` && break
done
AC_MSG_RESULT([${MPICC:-none}])
AS_IF([test -z "$MPICC$MPI_LIBS"],
    [AC_MSG_ERROR([no MPI found (looked for: $prmi_wanted). Install MPICH or Open MPI, or give MPICC=PATH.])])

AS_IF([test -z "$MPI_CFLAGS$MPI_LIBS"], [
    for prmi_word in `"$MPICC" -show 2>&AS_MESSAGE_LOG_FD`; do
        AS_CASE([$prmi_word],
            [-I* | -D*], [MPI_CFLAGS="${MPI_CFLAGS:+$MPI_CFLAGS }$prmi_word"],
            [-L* | -l* | -Wl,* | -pthread], [MPI_LIBS="${MPI_LIBS:+$MPI_LIBS }$prmi_word"])
    done])

prmi_saved_CPPFLAGS=$CPPFLAGS
prmi_saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $MPI_CFLAGS"
LIBS="$MPI_LIBS $LIBS"
AC_MSG_CHECKING([whether an MPI-3 program links])
AC_LINK_IFELSE(
    [AC_LANG_PROGRAM([[#include <mpi.h>]], [[MPI_Request request; return MPI_Ibarrier(MPI_COMM_WORLD, &request);]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([cannot build an MPI-3 program with the flags of '$MPICC' ($MPI_CFLAGS $MPI_LIBS).
Install that MPI's development package, or give MPICC=PATH, or MPI_CFLAGS= and MPI_LIBS=.])])
AC_CHECK_DECL([OPEN_MPI], [MPI_NAME=openmpi],
    [AC_CHECK_DECL([MPICH_VERSION], [MPI_NAME=mpich], [MPI_NAME=other], [[#include <mpi.h>]])],
    [[#include <mpi.h>]])
CPPFLAGS=$prmi_saved_CPPFLAGS
LIBS=$prmi_saved_LIBS
AC_SUBST([MPI_NAME])

PRMI_MPI_COMPANION([MPIEXEC], [mpiexec])
: "${MPIEXEC:=mpiexec}"
PRMI_MPI_FORTRAN
])

# Finds NetCDF, which is optional. Nothing is linked to it: the first read of a weight file loads it by its soname.

# PRMI_NETCDF
# Sets NETCDF_CFLAGS, NETCDF_SONAME (empty without NetCDF), NETCDF_FOLDER (where to look if the dynamic loader does not
# find that name; may be empty) and the conditional HAVE_NETCDF.
AC_DEFUN([PRMI_NETCDF], [
AC_ARG_WITH([netcdf],
    [AS_HELP_STRING([--without-netcdf], [do not read weight files (default: read them if NetCDF is found)])],
    [], [with_netcdf=check])
AS_CASE([$with_netcdf], [yes|no|check], [],
    [AC_MSG_ERROR([--with-netcdf takes no folder. Add NetCDF's to PKG_CONFIG_PATH, or give NETCDF_CFLAGS and NETCDF_LIBS.])])
NETCDF_SONAME=
NETCDF_FOLDER=
AS_IF([test "$with_netcdf" != no], [
    PKG_CHECK_MODULES([NETCDF], [netcdf], [], [NETCDF_LIBS=${NETCDF_LIBS:--lnetcdf}])
    AC_MSG_CHECKING([for NetCDF's shared library])
    prmi_cppflags=$CPPFLAGS
    prmi_libs=$LIBS
    CPPFLAGS="$CPPFLAGS $NETCDF_CFLAGS"
    LIBS="$NETCDF_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <netcdf.h>]], [[return nc_close(0);]])],
        [NETCDF_SONAME=`$OBJDUMP -p conftest$EXEEXT | sed -n 's/^ *NEEDED  *\(libnetcdf\)/\1/p' | sed 1q`])
    CPPFLAGS=$prmi_cppflags
    LIBS=$prmi_libs
    for prmi_flag in $LDFLAGS $NETCDF_LIBS; do
        AS_CASE([$prmi_flag], [-L/*],
            [AS_IF([test -z "$NETCDF_FOLDER" && test -f "${prmi_flag@%:@-L}/$NETCDF_SONAME"],
                [NETCDF_FOLDER=${prmi_flag@%:@-L}])])
    done
    AC_MSG_RESULT([${NETCDF_SONAME:-none}])])
AS_IF([test "$with_netcdf" = yes && test -z "$NETCDF_SONAME"],
    [AC_MSG_ERROR([no shared NetCDF library found. Install it (Debian: libnetcdf-dev), or give NETCDF_CFLAGS and NETCDF_LIBS.])])
AC_SUBST([NETCDF_SONAME])
AC_SUBST([NETCDF_FOLDER])
AM_CONDITIONAL([HAVE_NETCDF], [test -n "$NETCDF_SONAME"])])

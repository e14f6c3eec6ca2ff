AC_INIT([prmi], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static])
PKG_CHECK_MODULES([MPI], [mpich])
AC_SUBST([MPIEXEC], [mpiexec.mpich])
PKG_CHECK_MODULES([UUID], [uuid])
PKG_CHECK_MODULES([SODIUM], [libsodium])
PKG_CHECK_MODULES([XXHASH], [libxxhash])
PKG_CHECK_MODULES([EXPAT], [expat])
PKG_CHECK_MODULES([JANSSON], [jansson])
PKG_CHECK_MODULES([CUNIT], [cunit])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_INIT([heat], [1.0])
AM_INIT_AUTOMAKE([foreign subdir-objects])
AC_PROG_CC
PKG_CHECK_MODULES([PRMI], [prmi])
PKG_CHECK_VAR([SIDLC], [prmi], [sidlc])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_INIT([scales], [1.0])
AM_INIT_AUTOMAKE([foreign subdir-objects])
AC_PROG_CC
AC_PROG_CXX
AC_PROG_FC
PKG_CHECK_MODULES([PRMI], [prmi])
PKG_CHECK_MODULES([PRMI_FORTRAN], [prmi-fortran])
PKG_CHECK_VAR([PRMI_FCFLAGS], [prmi-fortran], [fcflags])
PKG_CHECK_VAR([SIDLC], [prmi], [sidlc])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

# Finds an optional library that nothing is linked to, and that is loaded by its soname when it is needed.

# PRMI_LOADABLE(PREFIX, TITLE, MODULE, LIBRARY, HEADER, STATEMENT, DEBIAN-PACKAGE, HELP)
# MODULE is pkg-config's, and names the option --without-MODULE; the STATEMENT must link.
# Sets PREFIX_CFLAGS, PREFIX_SONAME (empty without the library), PREFIX_FOLDER (where to look if the dynamic loader does
# not find that name; may be empty) and the conditional HAVE_PREFIX.
AC_DEFUN([PRMI_LOADABLE], [
AC_ARG_WITH([$3], [AS_HELP_STRING([--without-$3], [$8])], [], [with_$3=check])
AS_CASE([$with_$3], [yes|no|check], [],
    [AC_MSG_ERROR([--with-$3 takes no folder. Add $2's to PKG_CONFIG_PATH, or give $1_CFLAGS and $1_LIBS.])])
$1_SONAME=
$1_FOLDER=
AS_IF([test "$with_$3" != no], [
    PKG_CHECK_MODULES([$1], [$3], [], [$1_LIBS=${$1_LIBS:--l$4}])
    AC_MSG_CHECKING([for $2's shared library])
    prmi_cppflags=$CPPFLAGS
    prmi_libs=$LIBS
    CPPFLAGS="$CPPFLAGS $$1_CFLAGS"
    LIBS="$$1_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$5>]], [[$6]])],
        [$1_SONAME=`$OBJDUMP -p conftest$EXEEXT | sed -n 's/^ *NEEDED  *\(lib$4\)/\1/p' | sed 1q`])
    CPPFLAGS=$prmi_cppflags
    LIBS=$prmi_libs
    for prmi_flag in $LDFLAGS $$1_LIBS; do
        AS_CASE([$prmi_flag], [-L/*],
            [AS_IF([test -z "$$1_FOLDER" && test -f "${prmi_flag@%:@-L}/$$1_SONAME"], [$1_FOLDER=${prmi_flag@%:@-L}])])
    done
    AC_MSG_RESULT([${$1_SONAME:-none}])])
AS_IF([test "$with_$3" = yes && test -z "$$1_SONAME"],
    [AC_MSG_ERROR([no shared $2 library found. Install it (Debian: $7), or give $1_CFLAGS and $1_LIBS.])])
AC_SUBST([$1_SONAME])
AC_SUBST([$1_FOLDER])
AM_CONDITIONAL([HAVE_$1], [test -n "$$1_SONAME"])])

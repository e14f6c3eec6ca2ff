# The whole build, in one make. Each folder lists its own files in a local.am.
ACLOCAL_AMFLAGS = -I m4

WARNINGS = -Wall -Wextra -Wconversion $(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_srcdir)/sidl/runtime/include -I$(top_srcdir)/bos/include \
	-I$(top_srcdir)/tangent/include -I$(top_builddir)/generated
AM_CFLAGS = -std=c11 -pthread $(WARNINGS)

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
pkginclude_HEADERS =
nodist_pkginclude_HEADERS =
noinst_DATA =
check_DATA =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =
TESTS =

include sidl/compiler/local.am
include sidl/builtin/local.am
include sidl/runtime/local.am
include redistrib/local.am
include tangent/local.am
include protocols/simple/local.am
include protocols/native/local.am
include prmi/local.am
include bos/local.am
include tools/local.am
include examples/local.am
include bench/local.am
include tests/local.am

EXTRA_DIST += scripts docs

# For the scripts: `make print-TESTS` prints $(TESTS).
print-%:
	@echo '$($*)'

# A single program can be made after this.
built-sources: $(BUILT_SOURCES)
.PHONY: built-sources

# The whole build, in one make. Each folder lists its own files in a local.am.
ACLOCAL_AMFLAGS = -I m4

WARNINGS = -Wall -Wextra -Wconversion $(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_builddir) -I$(top_srcdir) -I$(top_srcdir)/sidl/runtime/include -I$(top_srcdir)/bos/include \
	-I$(top_srcdir)/tangent/include -I$(top_srcdir)/bindings/cxx/include -I$(top_srcdir)/bindings/fortran/include \
	-I$(top_srcdir)/sidl/compiler/include -I$(top_builddir)/generated
AM_CFLAGS = -std=c11 -pthread $(WARNINGS)
# Calls within a library go straight to their target. Its threads outlive a dlclose.
AM_CFLAGS += -fno-semantic-interposition -fno-plt $(TUNING_CFLAGS)
AM_CXXFLAGS = -std=c++17 -pthread $(WARNINGS)
AM_FCFLAGS = $(FORTRAN_WARNINGS) $(WERROR)
LIBRARY_LDFLAGS = -pthread -no-undefined -Wl,-z,nodelete -Wl,-Bsymbolic-functions

# A library exports what the installed headers declare, and what is marked SIDL_SHARED. Programs ask for those symbols
# by version: SIDL_0 for all of libsidl's, and so on.
LIBRARY_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
LIBRARY_LDFLAGS += -Wl,--version-script=$(@F:.la=.map)
EXTRA_libsidl_la_DEPENDENCIES = libsidl.map
EXTRA_libsidlx_la_DEPENDENCIES = libsidlx.map
EXTRA_libprmi_la_DEPENDENCIES = libprmi.map
lib%.map:
	$(AM_V_GEN)echo "$$(echo $* | tr a-z A-Z)_0 { global: *; };" >$@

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
CLEANFILES = libsidl.map libsidlx.map libprmi.map
EXTRA_DIST =
TESTS =
SIDL_FILES =
BENCHMARKS =

include sidl/compiler/local.am
include sidl/builtin/local.am
include sidl/runtime/local.am
include reduce/local.am
include redistrib/local.am
include tangent/local.am
include protocols/simple/local.am
include protocols/native/local.am
include prmi/local.am
include bos/local.am
include bindings/cxx/local.am
include bindings/fortran/local.am
include bindings/python/local.am
include tools/local.am
include packaging/local.am
include languages.am
include examples/local.am
include bench/local.am
include bench/scale/local.am
include tests/local.am

EXTRA_DIST += CHANGELOG.md README.md docs scripts
# This cancels make's own rule, by which `make dist` would remake a folder X of the test X.sh beside it.
%: %.sh

# For examples, benchmarks and tests. Each X.sidl of SIDL_FILES is generated into the folder X.gen. X.client.c joins
# the stubs, and X.server.c all but the Impl files, because one large file compiles much faster than many small ones.
# With --by-hand no Impl file is written, and the implementation may leave out _load, _ctor, _ctor2 and _dtor.
%.client.c %.server.c: %.sidl sidlc$(EXEEXT)
	$(AM_V_GEN)rm -rf $*.gen && $(MKDIR_P) $*.gen && ./sidlc --server=c --by-hand -o $*.gen $<
	$(AM_V_at)cd $(*D) && find $(*F).gen -name '*_Stub.c' | sort | sed 's/.*/#include "&"/' >$(*F).client.c
	$(AM_V_at)cd $(*D) && find $(*F).gen -name '*.c' ! -name '*_Impl.c' | sort | sed 's/.*/#include "&"/' >$(*F).server.c
BUILT_SOURCES += $(SIDL_FILES:.sidl=.client.c)
CLEANFILES += $(SIDL_FILES:.sidl=.client.c) $(SIDL_FILES:.sidl=.server.c)
EXTRA_DIST += $(SIDL_FILES)
mostlyclean-local:
	rm -rf $(SIDL_FILES:.sidl=.gen)

# What a program of the tree needs where a user's has `pkg-config prmi`.
PRMI_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
PRMI_LIBS = libprmi.la libsidlx.la libsidl.la $(MPI_LIBS)
# A shared library that is loaded, and not installed.
MODULE_LDFLAGS = -module -avoid-version -rpath $(abs_top_builddir)

EXTRA_PROGRAMS += $(BENCHMARKS)
CLEANFILES += $(BENCHMARKS)
benchmarks: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) $(BENCHMARKS)
.PHONY: benchmarks

# For the scripts: `make print-TESTS` prints $(TESTS).
print-%:
	@echo '$($*)'

# A single program can be made after this.
built-sources: $(BUILT_SOURCES)
.PHONY: built-sources

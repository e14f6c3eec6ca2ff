AM_CPPFLAGS = -Igen $(PRMI_CFLAGS)
LDADD = $(PRMI_LIBS)

bin_PROGRAMS = solver driver
solver_SOURCES = solver.c strip.c strip.h heat_Solver_Impl.c heat_Solver_Impl.h
nodist_solver_SOURCES = gen/heat_Solver_Stub.c gen/heat_Solver_IOR.c gen/heat_Solver_Skel.c
driver_SOURCES = driver.c strip.c plate.c plate.h
nodist_driver_SOURCES = gen/heat_Solver_Stub.c

BUILT_SOURCES = gen/stamp
gen/stamp: heat.sidl
	$(SIDLC) --server=c -o gen $(srcdir)/heat.sidl
	touch $@
$(nodist_solver_SOURCES): gen/stamp

EXTRA_DIST = heat.sidl
CLEANFILES = gen/*

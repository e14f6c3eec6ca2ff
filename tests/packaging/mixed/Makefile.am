AM_CPPFLAGS = -Icxx/glue -I$(srcdir)/cxx $(PRMI_CFLAGS)
AM_CXXFLAGS = -std=c++17
AM_FCFLAGS = $(PRMI_FORTRAN_CFLAGS) $(PRMI_FCFLAGS)

bin_PROGRAMS = client_cxx server_cxx client_fortran server_fortran

client_cxx_SOURCES = cxx/client.cxx
nodist_client_cxx_SOURCES = cxx/glue/scales_Pan_Stub.c
client_cxx_LDADD = $(PRMI_LIBS)

server_cxx_SOURCES = cxx/server.cxx cxx/scales_Pan_Impl.cxx cxx/scales_Pan_Impl.hxx
nodist_server_cxx_SOURCES = $(nodist_client_cxx_SOURCES) \
	cxx/glue/scales_Pan_IOR.c cxx/glue/scales_Pan_Skel.c cxx/glue/scales_Pan_Skeleton.cxx
server_cxx_LDADD = $(PRMI_LIBS)

client_fortran_SOURCES = fortran/client.f90
nodist_client_fortran_SOURCES = fortran/glue/scales.f90 fortran/glue/scales_Pan_Stub.c
client_fortran_LDADD = $(PRMI_FORTRAN_LIBS)

server_fortran_SOURCES = fortran/server.f90 fortran/scales_Pan_Impl.f90
nodist_server_fortran_SOURCES = $(nodist_client_fortran_SOURCES) \
	fortran/glue/scales_Pan_IOR.c fortran/glue/scales_Pan_Skel.c fortran/glue/scales_Pan_fSkel.f90
server_fortran_LDADD = $(PRMI_FORTRAN_LIBS)

# Automake does not know which file uses which module.
fortran/client.$(OBJEXT) fortran/server.$(OBJEXT) fortran/scales_Pan_Impl.$(OBJEXT): fortran/glue/scales.$(OBJEXT)
fortran/glue/scales_Pan_fSkel.$(OBJEXT): fortran/scales_Pan_Impl.$(OBJEXT)

# The Impl files among the sources are brought up to date too.
BUILT_SOURCES = cxx/glue/stamp fortran/glue/stamp
$(BUILT_SOURCES): scales.sidl
	language=$(@:/glue/stamp=) && \
		$(SIDLC) --server=$$language -o $(@D) -V $(srcdir)/$$language --update-vpath $(srcdir)/scales.sidl
	touch $@
$(nodist_server_cxx_SOURCES) $(nodist_server_fortran_SOURCES): $(BUILT_SOURCES)

EXTRA_DIST = scales.sidl
CLEANFILES = cxx/glue/* fortran/glue/* *.mod

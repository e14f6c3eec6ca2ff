# A plain Makefile. sidlc writes the lists of its files into babel.make files, and make then starts again with them.
FC := $(shell pkg-config --variable=fc prmi-fortran)
FCFLAGS += $(shell pkg-config --cflags prmi-fortran) $(shell pkg-config --variable=fcflags prmi-fortran)
CPPFLAGS += -MMD $(shell pkg-config --cflags prmi)
CXXFLAGS += -std=c++17

all: client_cxx server_cxx client_fortran server_fortran

# A server's files include those of a client. The prefix tells the two languages' lists apart.
include cxx/cxx_babel.make fortran/fortran_babel.make
%_babel.make: scales.sidl
	sidlc --server=$(@D) --make-prefix=$(@D)_ -o $(@D) $<
	touch $@

# $(call files,cxx,STUBSRCS IORSRCS) gives the paths of those lists, and `objects` their objects.
files = $(addprefix $(1)/,$(foreach list,$(2),$($(1)_$(list))))
objects = $(addsuffix .o,$(basename $(call files,$(1),$(2))))

%.o: %.cxx
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) -c $< -o $@
client_cxx: cxx/client.o $(call objects,cxx,STUBSRCS)
server_cxx: cxx/server.o $(call objects,cxx,STUBSRCS IORSRCS SKELSRCS IMPLSRCS)
client_cxx server_cxx:
	$(CXX) $^ $(shell pkg-config --libs prmi) -o $@

# Fortran files are listed in the order of compiling. Both programs write the same modules, so they take turns.
client_fortran: $(call files,fortran,STUBMODULESRCS) fortran/client.f90 $(call objects,fortran,STUBSRCS)
server_fortran: $(call files,fortran,STUBMODULESRCS IMPLMODULESRCS SKELMODULESRCS) fortran/server.f90 \
	$(call objects,fortran,STUBSRCS IORSRCS SKELSRCS) | client_fortran
client_fortran server_fortran:
	$(FC) $(FCFLAGS) $^ $(shell pkg-config --libs prmi-fortran) -o $@

-include cxx/*.d fortran/*.d

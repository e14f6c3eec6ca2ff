# A plain Makefile. sidlc writes the lists of its files into gen/babel.make, and make then starts again with them.
CFLAGS += -I. -Igen $(shell pkg-config --cflags prmi)
LDLIBS += $(shell pkg-config --libs prmi)

all: solver driver

include gen/babel.make
gen/babel.make: heat.sidl
	sidlc --server=c -o gen heat.sidl
	touch $@

solver: solver.o strip.o $(IMPLSRCS:.c=.o) $(addprefix gen/,$(STUBSRCS:.c=.o) $(IORSRCS:.c=.o) $(SKELSRCS:.c=.o))
driver: driver.o strip.o plate.o $(addprefix gen/,$(STUBSRCS:.c=.o))

CFLAGS += -MMD
-include *.d gen/*.d

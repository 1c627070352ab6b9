SHADERGEN := $(shell pkg-config --variable=shadergen shadergen)
CXXFLAGS += -std=c++20 -MMD -MP -Igen $(shell pkg-config --cflags shadergen)
LDLIBS += $(shell pkg-config --libs shadergen)

tutorial: main.o gen/kernels.o
	$(CXX) $(LDFLAGS) $^ $(LDLIBS) -o $@

# The + lets shadergen take job slots from make -j.
gen/stamp: $(SHADERGEN) Makefile
	+$(SHADERGEN) build shaders -o gen --stamp $@ --depfile gen/stamp.d --watch-outputs

# These keep their dates unless they change, so only what must is compiled again.
gen/kernels.cpp gen/kernels.hpp gen/kernels.base.hpp: gen/stamp ;
main.o: gen/kernels.hpp

-include gen/stamp.d main.d

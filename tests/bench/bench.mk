# SPDX-License-Identifier: MIT
# The benchmark, which README.md in this folder describes. PARTS selects some of it.

.PHONY: bench bench-programs

BENCH_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*_bench.c))

$(BENCH_PROGRAMS): %: %.o $(BUILD)/tests/bench/synthetic.o $(BUILD)/locktop.a
	$(LINK) $(LDLIBS)

$(BUILD)/tests/bench/switching_bench: $(BUILD)/tests/bench/loops.o $(BUILD)/tests/bench/tracers.o
$(BUILD)/tests/bench/switching_bench: override LDLIBS += -lm
$(BUILD)/tests/bench/scale_bench.o: | $(SKELETON)

$(BUILD)/tests/bench/release_links.o: override CFLAGS += -fPIC
$(BUILD)/tests/bench/release_links.so: $(BUILD)/tests/bench/release_links.o
	$(LINK) -shared -pthread

bench-programs: $(BENCH_PROGRAMS) $(BUILD)/tests/bench/release_links.so

bench:
	@tests/packages build bench kernels
	@$(MAKE) $(SUBMAKE) all $(BUILD)/lockload bench-programs
	@$(SUDO) env BUILD=$(BUILD) PERF="$(PERF)" ROUNDS=$(ROUNDS) PIECES="$(PIECES)" \
		LIMIT=$(LIMIT) WARM_UP=$(WARM_UP) FUTEXCTN="$(FUTEXCTN)" tests/bench/run $(PARTS)

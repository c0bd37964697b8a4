# SPDX-License-Identifier: MIT
# The benchmark, which README.md in this folder describes. PARTS selects some of it.

.PHONY: bench bench-programs

BENCH_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*_bench.c))

$(BENCH_PROGRAMS): %: %.o $(BUILD)/tests/bench/synthetic.o $(BUILD)/locktop.a
	$(LINK) $(LDLIBS)

$(BUILD)/tests/bench/switching_bench: $(BUILD)/tests/bench/loops.o
$(BUILD)/tests/bench/scale_bench.o: | $(SKELETON)

bench-programs: $(BENCH_PROGRAMS)

bench:
	@tests/packages build bench kernels
	@$(MAKE) $(SUBMAKE) all $(BUILD)/lockload bench-programs
	@$(SUDO) env BUILD=$(BUILD) PERF="$(PERF)" ROUNDS=$(ROUNDS) PIECES="$(PIECES)" \
		CYCLES=$(CYCLES) FUTEXCTN="$(FUTEXCTN)" tests/bench/run $(PARTS)

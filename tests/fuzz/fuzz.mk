# SPDX-License-Identifier: MIT
# A libFuzzer target for each parser. FUZZ_RUNS scales how many inputs each one gets.

.PHONY: fuzz fuzzers

FUZZ_RUNS ?= 10000
FUZZ_FLAGS = $(SANITIZER_FLAGS) -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*_fuzz.c))

$(FUZZERS): %: %.o $(BUILD)/tests/fuzz/input.o $(BUILD)/locktop.a
	$(LINK) -fsanitize=fuzzer $(LDLIBS)

fuzzers: $(FUZZERS)

fuzz:
	@tests/packages build check test fuzz
	@$(MAKE) $(SUBMAKE) BUILD=$(BUILD)/fuzz CC=$(CLANG) CFLAGS='$(FUZZ_FLAGS)' fuzzers
	@BUILD=$(BUILD)/fuzz tests/fuzz/run $(FUZZ_RUNS) $(TESTS)

# SPDX-License-Identifier: MIT
# The targets that test, lint and try out locktop. Those meant for people first install the
# packages that they lack, and then call make again, which looks for the tools afresh.

JOBS ?= $(shell nproc)
SUBMAKE = --no-print-directory $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(JOBS))
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)

SANITIZER_FLAGS := -O1 -g -fno-omit-frame-pointer
ASAN := BUILD=$(BUILD)/asan \
	CFLAGS='$(SANITIZER_FLAGS) -fsanitize=address,undefined -fno-sanitize-recover=all'
TSAN := BUILD=$(BUILD)/tsan CFLAGS='$(SANITIZER_FLAGS) -fsanitize=thread'

.PHONY: test test-programs soak lint lint-files format

# Trying it out

run:
	@tests/packages build
	@$(MAKE) $(SUBMAKE) all
	$(SUDO) $(BUILD)/locktop $$([ -t 0 ] && [ -t 1 ] || echo --batch --duration 3)

demo:
	@tests/packages build
	@$(MAKE) $(SUBMAKE) all $(BUILD)/lockload
	$(SUDO) $(BUILD)/lockload demo \
		$(BUILD)/locktop $$([ -t 0 ] && [ -t 1 ] || echo --batch --duration 3)

# The load generator

LOAD_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/load/*.c))

$(BUILD)/lockload: $(LOAD_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -pthread

# Tests. TESTS selects some by name, as the arguments of tests/run do.

CMOCKA_SOURCES := $(sort $(shell find tests/unit -name '*.c'))
CMOCKA_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter %_test.c,$(CMOCKA_SOURCES)))
FIXTURES := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_test.c,$(CMOCKA_SOURCES)))

$(CMOCKA_SOURCES:%.c=$(BUILD)/%.o): | $(SKELETON)

$(BUILD)/locktop.a: $(filter-out $(BUILD)/tui/main.o,$(OBJECTS))
	rm -f $@
	$(AR) qcs $@ $^

$(CMOCKA_PROGRAMS): %: %.o $(FIXTURES) $(BUILD)/locktop.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS) $(shell $(PKG_CONFIG) --libs cmocka)

test-programs: $(CMOCKA_PROGRAMS)

test:
	@tests/packages build test
	@$(MAKE) $(SUBMAKE) all $(BUILD)/lockload
	@$(MAKE) $(SUBMAKE) $(ASAN) test-programs
	@BUILD=$(BUILD) tests/run $(TESTS)

SOAK_SECONDS ?= 600

soak:
	@tests/packages build test
	@$(MAKE) $(SUBMAKE) all $(BUILD)/lockload
	@$(MAKE) $(SUBMAKE) $(ASAN) all
	@$(MAKE) $(SUBMAKE) $(TSAN) all
	@BUILD=$(BUILD) SOAK_SECONDS=$(SOAK_SECONDS) tests/run soak/

# Lint. Each check of a file leaves a stamp, so that only what changed is checked again.

C_FILES = $(shell find bpf model tui tests -name '*.[ch]')
SCRIPTS = $(shell grep -rlE '^.(!/bin/bash|!/usr/bin/env bash| shellcheck shell=)' .ci tests tui)
# A kernel module compiles only against a kernel's headers, so it is just checked for format.
COMPILED = $(filter-out tests/kernels/module/%,$(filter %.c,$(C_FILES)))
JAVASCRIPT = $(shell find tui tests -name '*.js')

$(BUILD)/%.formatted: % .clang-format
	@mkdir -p $(@D)
	clang-format --dry-run --Werror $<
	@touch $@

# The object stands for the headers that the source includes, and for a compile with -Werror.
$(BUILD)/%.tidy: %.c $(BUILD)/%.o .clang-tidy
	clang-tidy --quiet $< -- $(if $(filter %.bpf.c,$<),$(BPF_FLAGS),$(PROJECT_FLAGS)) \
		-fno-caret-diagnostics
	@touch $@

$(BUILD)/%.shellchecked: % $(wildcard tests/lib/*.sh)
	@mkdir -p $(@D)
	shellcheck --external-sources $<
	@touch $@

# Only Debian's own Node.js knows where Debian keeps the modules of eslint.
$(BUILD)/%.eslint: % .eslintrc.yml
	@mkdir -p $(@D)
	NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --format unix $<
	@touch $@

# From within the folder, where the pages find each other.
$(BUILD)/%.mandoc: %
	@mkdir -p $(@D)
	cd $(<D) && mandoc -Tlint $(<F)
	@touch $@

ifeq ($(MAKECMDGOALS),lint-files)
lint-files: $(C_FILES:%=$(BUILD)/%.formatted) $(SCRIPTS:%=$(BUILD)/%.shellchecked) \
	$(MANUALS:%=$(BUILD)/%.mandoc) $(JAVASCRIPT:%=$(BUILD)/%.eslint) $(COMPILED:%.c=$(BUILD)/%.tidy)
endif

lint:
	@tests/packages build test lint
	@$(MAKE) $(SUBMAKE) --silent --keep-going --output-sync BUILD=$(BUILD)/lint WERROR=-Werror \
		lint-files

format:
	@tests/packages lint
	clang-format -i $(C_FILES)

-include $(wildcard $(BUILD)/tests/*/*.d) $(CMOCKA_SOURCES:%.c=$(BUILD)/%.d)

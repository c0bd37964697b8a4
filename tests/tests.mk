# SPDX-License-Identifier: MIT
# The targets that test, lint and try out locktop. Except for `make check`, they first install the
# packages that they lack, and then call make again so that it finds the new tools.

JOBS ?= $(shell nproc)
SUBMAKE = $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(JOBS))
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)

SANITIZER_FLAGS := -O1 -g -fno-omit-frame-pointer
ASAN := BUILD=$(BUILD)/asan \
	CFLAGS='$(SANITIZER_FLAGS) -fsanitize=address,undefined -fno-sanitize-recover=all'
TSAN := BUILD=$(BUILD)/tsan CFLAGS='$(SANITIZER_FLAGS) -fsanitize=thread'
STATIC := static

.PHONY: check test test-external test-systems test-programs soak lint lint-files lint-imports format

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

# The tests of unwinding need frames without a frame pointer, and one for main().
$(BUILD)/tests/load/path.o: override CFLAGS += -fomit-frame-pointer
$(BUILD)/tests/load/main.o: override CFLAGS += -fno-optimize-sibling-calls

$(BUILD)/lockload $(BUILD)/static/lockload: $(LOAD_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -pthread

# Tests. TESTS selects some by name, as the arguments of tests/run do.

CMOCKA_SOURCES := $(sort $(shell find tests/unit -name '*.c'))
CMOCKA_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter %_test.c,$(CMOCKA_SOURCES)))
FIXTURES := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_test.c,$(CMOCKA_SOURCES)))

$(CMOCKA_SOURCES:%.c=$(BUILD)/%.o): | $(SKELETON)
# cmocka 2 deprecates assert_in_range(), but Debian 12's version lacks its successors.
$(BUILD)/tests/unit/%.o: override CPPFLAGS += -DCMOCKA_DISABLE_DEPRECATION_WARNINGS

$(BUILD)/locktop.a: $(filter-out $(BUILD)/tui/main.o,$(OBJECTS)) $(BUILD)/sources.list
	$(Q)rm -f $@
	$(call show,AR,$@)$(AR) qcs $@ $(filter %.o,$^)

$(CMOCKA_PROGRAMS): %: %.o $(FIXTURES) $(BUILD)/locktop.a
	$(LINK) $(LDLIBS) $(shell $(PKG_CONFIG) --libs cmocka)

test-programs: $(CMOCKA_PROGRAMS)

# The quick check builds without optimization or sanitizers, which would take most of its time.
check:
	$(call check_tools,$(REQUIRED) cmocka)
	@$(MAKE) $(SUBMAKE) BUILD=$(BUILD)/check CFLAGS='-O0 -g' all test-programs
	@UNIT_BUILD=$(BUILD)/check tests/run --only unit $(TESTS)

test:
	@tests/packages build check test
	@$(MAKE) $(SUBMAKE) all $(BUILD)/lockload
	@$(MAKE) $(SUBMAKE) $(ASAN) test-programs
	@BUILD=$(BUILD) tests/run $(TESTS)

# Chromium opens the HTML report, and Prometheus checks the metrics.
test-external:
	@tests/packages build test external
	@$(MAKE) $(SUBMAKE) all $(BUILD)/lockload
	@BUILD=$(BUILD) tests/run --only external $(TESTS)

# Builds, packs and installs locktop in fresh roots of Debian's releases, which it downloads.
test-systems:
	@tests/packages build test systems kernels
	@$(MAKE) $(SUBMAKE) $(BUILD)/lockload
	@BUILD=$(BUILD) tests/run --only systems $(TESTS)

SOAK_SECONDS ?= 600

soak:
	@tests/packages build test
	@$(MAKE) $(SUBMAKE) all $(BUILD)/lockload
	@$(MAKE) $(SUBMAKE) $(ASAN) all
	@$(MAKE) $(SUBMAKE) $(TSAN) all
	@BUILD=$(BUILD) SOAK_SECONDS=$(SOAK_SECONDS) tests/run --only soak $(TESTS)

# Lint. Each check of a file leaves an empty file, so that only changes are checked again.

C_FILES = $(shell find bpf model tui tests -name '*.[ch]')
SCRIPTS = $(shell grep -rlE '^.(!/bin/bash|!/usr/bin/env bash| shellcheck shell=)' .ci tests tui)
# A kernel module compiles only against a kernel's headers, so it is just checked for format.
COMPILED = $(filter-out tests/kernels/module/%,$(filter %.c,$(C_FILES)))
JAVASCRIPT = $(shell find tui tests -name '*.js')

$(BUILD)/%.formatted: % .clang-format
	@mkdir -p $(@D)
	$(Q)clang-format --dry-run --Werror $<
	@touch $@

# Depending on the object also compiles the source with -Werror, and tracks its headers.
$(BUILD)/%.tidy: %.c $(BUILD)/%.o .clang-tidy
	$(Q)clang-tidy --quiet $< -- $(if $(filter %.bpf.c,$<),$(BPF_FLAGS),$(PROJECT_FLAGS)) \
		-fno-caret-diagnostics
	@touch $@

$(BUILD)/%.shellchecked: % $(wildcard tests/lib/*.sh)
	@mkdir -p $(@D)
	$(Q)shellcheck --external-sources $<
	@touch $@

# Only Debian's own Node.js knows where Debian keeps the modules of eslint.
$(BUILD)/%.eslint: % .eslintrc.yml
	@mkdir -p $(@D)
	$(Q)NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --format unix $<
	@touch $@

# mandoc resolves references between the pages only from within their folder.
$(BUILD)/%.mandoc: %
	@mkdir -p $(@D)
	$(Q)cd $(<D) && mandoc -Tlint $(<F)
	@touch $@

lint-imports:
	$(Q)tests/lint-imports

# Naming the objects keeps make from deleting them as intermediate files.
ifeq ($(MAKECMDGOALS),lint-files)
lint-files: lint-imports $(COMPILED:%.c=$(BUILD)/%.o)
lint-files: $(C_FILES:%=$(BUILD)/%.formatted) $(SCRIPTS:%=$(BUILD)/%.shellchecked) \
	$(MANUALS:%=$(BUILD)/%.mandoc) $(JAVASCRIPT:%=$(BUILD)/%.eslint) $(COMPILED:%.c=$(BUILD)/%.tidy)
endif

lint:
	@tests/packages build check lint
	@$(MAKE) $(SUBMAKE) $(if $(Q),--silent) --keep-going --output-sync BUILD=$(BUILD)/lint \
		WERROR=-Werror lint-files

format:
	@tests/packages lint
	$(Q)clang-format -i $(C_FILES)

-include $(wildcard $(BUILD)/tests/*/*.d) $(CMOCKA_SOURCES:%.c=$(BUILD)/%.d)

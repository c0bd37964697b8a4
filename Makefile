# Plain `make` builds build/locktop and installs nothing. See README.md for the other targets.

VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build

HOSTCC ?= cc
CLANG ?= clang
BPFTOOL ?= $(shell PATH="$$PATH:/usr/sbin:/sbin" command -v bpftool || echo bpftool)
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

LIBRARIES := libbpf libelf ncursesw libcgroup jansson libzstd
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)

# Project headers come through -iquote, since bpf/ is also the name of libbpf's include folder.
PROJECT_FLAGS = -std=gnu11 -D_GNU_SOURCE -DLOCKTOP_VERSION='"$(VERSION)"' -iquote . \
	-isystem $(BUILD)/skeletons -pthread $(WARNINGS) $(LIBRARY_FLAGS)
LIBRARY_FLAGS = $(eval LIBRARY_FLAGS := $$(shell $(PKG_CONFIG) --cflags $(LIBRARIES)))$(LIBRARY_FLAGS)
LDLIBS = $(shell $(PKG_CONFIG) $(filter --static,$(LDFLAGS)) --libs $(LIBRARIES)) -lm -pthread
BPF_FLAGS = -target bpf -mcpu=v3 -std=gnu11 -ffreestanding -O2 -g -iquote . \
	-Wall -Wextra -Wconversion $(WERROR) \
	-idirafter /usr/include/$(shell $(HOSTCC) -print-multiarch)

BPF_SOURCES := $(wildcard bpf/progs/*/*.bpf.c)
SOURCES := $(wildcard bpf/*.c bpf/*/*.c model/*/*.c tui/*.c tui/*/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
SKELETON := $(BUILD)/skeletons/programs.skel.h
MANUALS := $(wildcard man/*.[58])

COMPLETION := tui/install/completion.bash
DIST = locktop-$(VERSION)-$(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

.PHONY: all static dist run demo install uninstall clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/locktop

$(BUILD)/locktop: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(filter $(BUILD)/bpf/%,$(OBJECTS)): | $(SKELETON)

$(BUILD)/tui/report/html_page.o: tui/report/page.css tui/report/page.js

# -MD rather than -MMD: the skeleton counts as a system header.
$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/%.bpf.o: %.bpf.c Makefile
	@mkdir -p $(@D)
	$(CLANG) $(BPF_FLAGS) -MD -MP -c -o $@ $<

# One object holds all programs, since libbpf parses the kernel's BTF anew for each that it loads.
# They are compiled as one, since bpftool 7.1 cannot link a map that several files use.
$(SKELETON): $(BPF_SOURCES) Makefile
	@mkdir -p $(@D)
	printf '#include "%s"\n' $(BPF_SOURCES) | \
		$(CLANG) $(BPF_FLAGS) -MD -MP -MT $@ -MF $@.d -x c -c -o $(@D)/whole.o -
	$(BPFTOOL) gen object $(@D)/programs.o $(@D)/whole.o
	$(BPFTOOL) gen skeleton $(@D)/programs.o name programs >$@

# The linker warns of libcgroup's look-ups of users and groups, which locktop never calls.
STATIC = BUILD=$(BUILD)/static LDFLAGS='$(LDFLAGS) --static'

static:
	$(MAKE) $(STATIC) all

# The archive is laid out like a prefix, so it can be unpacked over /usr/local.
dist:
	rm -rf $(BUILD)/$(DIST)
	$(MAKE) $(STATIC) DESTDIR=$(BUILD)/$(DIST) PREFIX= install
	install -D -m 644 -t $(BUILD)/$(DIST)/share/doc/locktop README.md LICENSE
	tar -C $(BUILD) --owner 0 --group 0 -czf $(BUILD)/$(DIST).tar.gz $(DIST)

install: $(BUILD)/locktop
	install -D -m 755 $< "$(DESTDIR)$(PREFIX)/bin/locktop"
	install -D -m 644 $(COMPLETION) "$(DESTDIR)$(PREFIX)/share/bash-completion/completions/locktop"
	for page in $(MANUALS); do \
		install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/man/man$${page##*.}" $$page || exit; \
	done

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/locktop"
	rm -f "$(DESTDIR)$(PREFIX)/share/bash-completion/completions/locktop"
	for page in $(notdir $(MANUALS)); do \
		rm -f "$(DESTDIR)$(PREFIX)/share/man/man$${page##*.}/$$page"; \
	done

clean:
	rm -rf $(BUILD)

-include $(wildcard tests/*.mk tests/*/*.mk)
-include $(SKELETON).d $(OBJECTS:.o=.d) $(BPF_SOURCES:%.c=$(BUILD)/%.d)

# SPDX-License-Identifier: MIT
# The kernel matrix. TESTS selects some by name, as the arguments of tests/kernels/run do.

.PHONY: test-kernels

test-kernels:
	@tests/packages build test kernels
	@$(MAKE) $(SUBMAKE) all $(BUILD)/lockload
	@$(MAKE) $(SUBMAKE) $(STATIC) all $(BUILD)/static/lockload
	@root=$$(tests/kernels/fetch-arm64) && \
	PKG_CONFIG_SYSROOT_DIR=$$root PKG_CONFIG_LIBDIR=$$root/usr/lib/aarch64-linux-gnu/pkgconfig \
	$(MAKE) $(SUBMAKE) BUILD=$(BUILD)/arm64 CC=aarch64-linux-gnu-gcc \
		CPPFLAGS="-idirafter $$root/usr/include" \
		LDFLAGS="--static -L$$root/usr/lib/aarch64-linux-gnu" all $(BUILD)/arm64/lockload
	@BUILD=$(BUILD) tests/kernels/run $(TESTS)

# SPDX-License-Identifier: MIT
# The kernel matrix. TESTS selects some by name, as the arguments of tests/kernels/run do.

.PHONY: test-kernels test-kernels-quick

# CI has time for these. Linux 6.1 has the strictest verifier, all the more under lockdown, and a
# bare guest counts the waits of every class in one short boot.
QUICK_KERNEL_TESTS := 6.1/bare arm64/bare 6.1/waits 6.1/features:check 6.1/features:every_program \
	6.1/max_overhead: 6.1/lockdown:

test-kernels-quick:
	@$(MAKE) test-kernels TESTS='$(QUICK_KERNEL_TESTS)'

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

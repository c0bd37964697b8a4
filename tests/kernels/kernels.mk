# SPDX-License-Identifier: MIT
# The kernel matrix. TESTS selects some by name, as the arguments of tests/kernels/run do.

.PHONY: test-kernels

test-kernels:
	@tests/packages build test kernels
	@$(MAKE) $(SUBMAKE) all $(BUILD)/lockload
	@BUILD=$(BUILD) tests/kernels/run $(TESTS)

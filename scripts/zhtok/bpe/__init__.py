"""The kernels of byte-pair encoding: learning merges, and applying them."""

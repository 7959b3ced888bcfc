"""Numba kernels. They take and return arrays, and know nothing of files, config or arms."""

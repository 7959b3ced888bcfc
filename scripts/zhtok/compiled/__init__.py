"""What kernels share: how they are compiled and cached, and basic data structures."""

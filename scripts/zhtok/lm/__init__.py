"""A small causal transformer for each arm. Only `model` and `train` need PyTorch."""

"""Tokenizers: how each kind is trained, stored and applied."""

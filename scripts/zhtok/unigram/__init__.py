"""Unigram models: learning their pieces, and cutting text into them."""

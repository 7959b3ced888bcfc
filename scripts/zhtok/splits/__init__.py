"""Splits: the regular expressions that cut text into pieces before byte-level BPE."""

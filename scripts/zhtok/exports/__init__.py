"""Shards and vocabularies in the forms that other programs take."""

"""Token ids on disk: writing and reading shards."""

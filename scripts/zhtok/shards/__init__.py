"""Token ids on disk: Megatron shards, and exports for other trainers."""

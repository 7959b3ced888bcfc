"""Click logs to TFRecord shards."""

"""The `zhtok` command."""

"""Text as arrays, and the classes of characters."""

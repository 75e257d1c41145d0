"""Files that appear whole, and the cache."""

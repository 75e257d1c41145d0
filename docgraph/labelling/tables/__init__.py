"""Writing labels back into the tables that people keep them in."""

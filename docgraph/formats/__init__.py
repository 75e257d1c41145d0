"""A file's bytes to page images and text layers."""

"""Reading order: segments into lines, and the places where text is not read straight across."""

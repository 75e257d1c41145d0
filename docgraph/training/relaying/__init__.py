"""A user's own tables and forms, laid out anew at each step, so that layouts are forgotten."""

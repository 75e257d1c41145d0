"""A user's own tables, laid out anew at every step, so that training forgets their layouts."""

"""Making the base model and `builtin:invoices`, which ship with docgraph. See `make base`."""

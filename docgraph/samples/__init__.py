"""Generated documents with labels, to try docgraph on."""

"""`docgraph label`: a server for labelling in the browser, and learning meanwhile."""

"""What must hold between the values of a document: sums, products and checksums."""

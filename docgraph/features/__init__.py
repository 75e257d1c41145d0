"""A Document to NumPy arrays, for training and prediction alike."""

"""What tells where one document ends and the next begins."""

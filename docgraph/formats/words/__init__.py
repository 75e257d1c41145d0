"""The user's own OCR files."""

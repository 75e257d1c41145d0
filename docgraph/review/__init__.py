"""The report, to review and correct predictions in a browser."""

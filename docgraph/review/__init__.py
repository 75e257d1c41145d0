"""The page that shows documents to review and correct: as a report, and for `label`."""

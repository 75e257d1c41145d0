"""Label tables as people type and save them: CSV, workbooks and JSON Lines."""

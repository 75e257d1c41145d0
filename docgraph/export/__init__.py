"""Records to JSON Lines, CSV and xlsx, and the journal that lets a stopped run go on."""

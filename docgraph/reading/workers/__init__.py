"""The processes behind `ReadingPool`."""

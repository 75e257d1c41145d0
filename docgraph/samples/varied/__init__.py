"""Seeded documents of many kinds, languages and layouts, with the place of every value."""

"""A random sample of a target's quotations, as a spreadsheet: drawing it, and reading and scoring its labels."""

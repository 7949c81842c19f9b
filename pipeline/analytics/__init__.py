"""Looking at a dataset: SQL views, aliases, exports and the report. Nothing here starts Beam."""

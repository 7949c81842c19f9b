"""Runnable examples. The news in this folder is fictional."""

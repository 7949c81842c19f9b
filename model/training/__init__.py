"""Labelled articles in, a checkpoint out."""

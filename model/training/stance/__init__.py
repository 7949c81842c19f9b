"""Train a stance adapter."""

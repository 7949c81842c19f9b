"""Text to quotations. Nothing here imports Beam, and the CPU path imports neither torch nor transformers."""

"""From raw text to the windows of subwords that the encoder reads."""

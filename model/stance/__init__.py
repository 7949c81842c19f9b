"""Where a quotation stands on a target: what may be about it, what the model sees of that, and the verdict."""

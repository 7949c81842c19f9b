"""One reader a format. Each streams a file as `(position, record)`, with a `BadRecord` for what it cannot parse."""

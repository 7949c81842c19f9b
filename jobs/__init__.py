"""One module a command: arguments, progress and messages. Heavy imports wait until a command runs."""

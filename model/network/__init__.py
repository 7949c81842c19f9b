"""The torch definition of CofeNet and its relatives. Both engines derive from it."""

"""The graphs, the dataset's rules, and the runners."""

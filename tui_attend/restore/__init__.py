"""Going back to a backup, without going back on an erasure, an opt-out or who is who."""

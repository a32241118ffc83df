"""Training stages: each takes a checkpoint and gives the next, through one `Trainer` path."""

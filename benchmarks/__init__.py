"""Our speed and quality beside our peers, on the same real text in one run."""

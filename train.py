"""`accelerate launch train.py RECIPE ...` is `coliee run RECIPE ...` on any number of processes."""

import sys

from coliee_hf.cli import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])

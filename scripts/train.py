"""The same as `reviewclust train`."""

import sys

from reviewclust.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])

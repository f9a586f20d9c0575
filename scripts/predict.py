"""The same as `reviewclust predict`."""

import sys

from reviewclust.cli import main

if __name__ == "__main__":
    main(["predict", *sys.argv[1:]])

"""A program that runs another, and ends it when our own parent has gone."""

import subprocess
import sys

from assay.processes import end_with_parent

if __name__ == "__main__":
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    end_with_parent(child.kill)
    sys.exit(child.wait())

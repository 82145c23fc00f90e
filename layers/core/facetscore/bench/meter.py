"""Runs a command, then prints its peak memory in MiB.

A process starts out with its parent's peak, so this one imports next to nothing.
"""

import resource
import subprocess
import sys

if __name__ == "__main__":
    status = subprocess.call(sys.argv[1:])
    print(
        resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    )
    sys.exit(status)

"""Standard output, which holds a command's answer and nothing else."""

import sys


def show(*lines: str) -> None:
    sys.stdout.write("".join(f"{line}\n" for line in lines))
    sys.stdout.flush()

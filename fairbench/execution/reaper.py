"""A process that outlives a killed driver just long enough to clear its Ray away.

It is run as a script, with Ray's scratch folder as its argument and the driver holding its stdin.
"""

import shutil
import sys
from contextlib import suppress

import psutil

MARK = "FAIRBENCH_RAY_SCRATCH"
"""An environment variable that all of a private Ray's processes inherit."""


def reap(scratch: str) -> None:
    # Ray's workers overwrite their environment with a title, but hold their logs open.
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            is_titled = process.name().startswith("ray::")
            if process.environ().get(MARK) == scratch or (
                is_titled
                and any(each.path.startswith(f"{scratch}/") for each in process.open_files())
            ):
                found.append(process)
    for process in found:
        with suppress(psutil.Error):
            process.kill()
    psutil.wait_procs(found, timeout=1)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    sys.stdin.read()
    reap(sys.argv[1])

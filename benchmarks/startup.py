"""Times the commands that should feel instant, beside `import torch`."""

import subprocess
import sys
import time
from statistics import median

COMMANDS = {
    "import torch": ["-c", "import torch"],
    "fairbench --help": ["-m", "fairbench", "--help"],
    "fairbench list": ["-m", "fairbench", "list"],
    "fairbench show": ["-m", "fairbench", "show", "semi-fairvae"],
}


def seconds(arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    rounds = [{name: seconds(each) for name, each in COMMANDS.items()} for _ in range(7)]
    medians = {name: median(each[name] for each in rounds) for name in COMMANDS}
    for name, taken in medians.items():
        print(f"{name:18}{taken:6.2f} s {taken / medians['import torch']:6.2f} of import torch")

"""Reads an SWF file with numpy or pandas. Prints the CPU seconds and the sum of the run times."""

import sys
import time

import numpy as np
import pandas as pd  # type: ignore[import-untyped, unused-ignore]

RUN_TIME = 3


def main(library: str, path: str) -> None:
    start = time.process_time()
    if library == "numpy":
        run_times = np.loadtxt(path, comments=";")[:, RUN_TIME]
    else:
        run_times = pd.read_csv(path, sep=r"\s+", comment=";", header=None)[RUN_TIME]
    seconds = time.process_time() - start
    print(seconds, run_times.sum())


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])

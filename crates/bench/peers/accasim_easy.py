"""Runs AccaSim's EASY backfilling: accasim_easy.py TRACE.swf NODES RESULTS_FOLDER.

Prints the number of jobs that it dispatched.
"""

import collections
import collections.abc
import json
import sys
from pathlib import Path


def main(trace: str, nodes: int, results: Path) -> None:
    # AccaSim 1.1.3 imports Mapping from where it was before Python 3.10.
    vars(collections)["Mapping"] = collections.abc.Mapping
    from accasim.base.allocator_class import FirstFit
    from accasim.base.scheduler_class import EASYBackfilling
    from accasim.base.simulator_class import Simulator

    system = results / "system.json"
    pool = {
        "groups": {"node": {"core": 1}},
        "resources": {"node": nodes},
        "equivalence": {"processor": {"core": 1}},
        "start_time": 0,
    }
    system.write_text(json.dumps(pool))
    simulator = Simulator(
        trace,
        str(system),
        EASYBackfilling(FirstFit()),
        scheduling_output=False,
        show_statistics=False,
        RESULTS_FOLDER_PATH=str(results),
    )
    simulator.start_simulation()
    print(simulator.dispatched_jobs)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))

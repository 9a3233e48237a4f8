"""The tandem queue of examples/examples/tandem_queue.rs, in SimPy.

Usage: tandem_simpy.py [REPLICATIONS]. Prints each mean with its standard error, and the CPU
seconds that the replications took.
"""

import random
import statistics
import sys
import time
from collections.abc import Generator
from typing import Any

import simpy

WARM_UP, END = 1000, 21000
Process = Generator[Any, Any, None]


def replicate(seed: int) -> tuple[float, ...]:
    draws, env = random.Random(seed), simpy.Environment()
    first, room = simpy.PriorityResource(env, 2), simpy.Resource(env, 4)
    second: Any = simpy.PreemptiveResource(env, 1)
    count = {"arrived": 0, "lost": 0, "reneged": 0}
    sojourns: list[list[float]] = [[], []]
    area = 0.0

    def customer(kind: int) -> Process:
        nonlocal area
        arrival = env.now
        count["arrived"] += arrival > WARM_UP
        if len(first.queue) >= 5:
            count["lost"] += arrival > WARM_UP
            return
        with first.request(priority=kind) as request:
            served = request in (yield request | env.timeout(draws.expovariate(1 / 6)))
            if served:
                yield env.timeout(draws.expovariate(1 / 1.6))
                place = room.request()
                yield place
        if served:
            left, rank = draws.gammavariate(2, 0.35), env.now
            while left:
                with second.request(priority=rank, preempt=False) as request:
                    yield request
                    began = env.now
                    try:
                        yield env.timeout(left)
                        left = 0
                    except simpy.Interrupt:
                        left -= env.now - began
            room.release(place)
            if arrival > WARM_UP:
                sojourns[kind].append(env.now - arrival)
        else:
            count["reneged"] += arrival > WARM_UP
        area += max(0, env.now - max(arrival, WARM_UP))

    def arrivals() -> Process:
        while True:
            yield env.timeout(draws.expovariate(1))
            env.process(customer(int(draws.random() >= 0.3)))

    def breakdowns() -> Process:
        while True:
            yield env.timeout(draws.expovariate(1 / 50))
            with second.request(priority=-1) as request:
                yield request
                yield env.timeout(draws.expovariate(1 / 4))

    env.process(arrivals())
    env.process(breakdowns())
    env.run(END)
    shares = (count[fate] / count["arrived"] for fate in ("lost", "reneged"))
    return area / (END - WARM_UP), *shares, *map(statistics.fmean, sojourns)


def main() -> None:
    start = time.process_time()
    runs = [replicate(seed) for seed in range(int(sys.argv[1]) if sys.argv[1:] else 20)]
    seconds = time.process_time() - start
    names = ["in system", "lost", "reneged", "urgent", "ordinary"]
    for name, values in zip(names, zip(*runs)):
        error = statistics.stdev(values) / len(runs) ** 0.5
        print(f"{name:<10} {statistics.fmean(values):.4f} +- {error:.4f}")
    print(f"seconds {seconds}")


if __name__ == "__main__":
    main()

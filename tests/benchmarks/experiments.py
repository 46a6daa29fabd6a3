"""How often the experiments show what they say: python -m tests.benchmarks.experiments"""

from tests.explorer.test_forks import times_shown

SEEDS = range(10, 40)

if __name__ == "__main__":
    for title, times in times_shown(SEEDS).items():
        print(f"{title}: {times} of {len(SEEDS)} seeds")

"""Speed and memory, each beside its peer in one run. Use an idle machine.

    make bench                      everything, about 45 minutes on 2 cores
    make bench PARTS="scoring"      some of: trainer, recommended, scale, scoring, encoders

Each part prints a table and writes it to data/results/speed/.
"""

import sys
from importlib import import_module
from pathlib import Path

from wordplus.storage import tables

PARTS = {
    "trainer": "training:beside_gensim",
    "recommended": "training:recommended",
    "scale": "scale:measure",
    "scoring": "scoring:measure",
    "encoders": "encoders:measure",
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        module, function = PARTS[part].split(":")
        table = getattr(import_module(module), function)()
        print(f"\n{part}\n{table.round(3).to_string(index=False)}", flush=True)
        tables.write_csv(table, Path(__file__).parents[2] / "data" / "results" / "speed" / f"{part}.csv")

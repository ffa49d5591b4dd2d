"""Time graphfriends beside its peers, and check that they give the same answers.

GRAPHFRIENDS_DATA=... uv run --extra spark --group benchmark python benchmarks/run.py [PART...]
"""

import importlib
import os
import sys

PARTS = {
    "kernels": "batch_jobs",
    "commands": "batch_jobs",
    "options": "batch_jobs",
    "reading": "reading",
    "loads": "database",
    "queries": "database",
    "large_merge": "database",
    "people": "people",
    "people_large": "people",
    "newcomers": "people",
    "quality": "learning",
    "learned_jobs": "learning",
    "learned_queries": "learning",
    "learned_spark": "spark_jobs",
    "replica": "replica",
    "service": "service",
    "endurance": "service",
    "looking": "looking",
    "scale": "scale",
    "scale_jobs": "scale",
    "spark": "spark_jobs",
    "tour": "tour",
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"No such part: {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")
    # These loads and clears must never reach a user's own database.
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    for part in sys.argv[1:] or PARTS:
        print(f"\n## {part}\n", flush=True)
        getattr(importlib.import_module(PARTS[part]), part)()

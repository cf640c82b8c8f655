"""Print how often a run's answers are right, by their confidence.

python tools/federation/trust.py RUN
"""

import sys

import pandas as pd

import kgagents as kga

table = kga.load_results(sys.argv[1]).table
bands = table.groupby(pd.cut(table.confidence, [0, 0.4, 0.6, 0.8, 1]), observed=True)
print(bands.agg(answers=("id", "size"), said=("confidence", "mean"), right=("accuracy", "mean")))
print(f"Median seconds: {table.seconds.median():.2f}")

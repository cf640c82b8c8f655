"""Train the planner: train_planner.py DATA WORK. docs/planner.md describes both folders."""

import logging
import shutil
import sys
from pathlib import Path

from kgagents.planner.train.trainer import train

ROOT = Path(__file__).resolve().parent.parent

if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("kgagents").setLevel(logging.INFO)
    data, work = map(Path, sys.argv[1:])
    train(ROOT / "nbs/planner/train/corpus", data, work)
    for name in ("weights.json", "reranker.npz"):
        shutil.copy(work / name, ROOT / "kgagents/assets/planner")

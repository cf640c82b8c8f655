"""Make the planner's assets again. docs/planner.md describes the inputs.

train_planner.py DATA WORK                  train the weights and the reranker
train_planner.py lexicon WORDNET ALIASES    build the lexicon, on which the weights depend
"""

import logging
import shutil
import sys
from pathlib import Path

from kgagents.planner.train.lexicon import build_lexicon
from kgagents.planner.train.trainer import train

ROOT = Path(__file__).resolve().parent.parent
ASSETS = ROOT / "kgagents/assets"

if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("kgagents").setLevel(logging.INFO)
    match sys.argv[1:]:
        case ["lexicon", wordnet, aliases]:
            build_lexicon(Path(wordnet), Path(aliases), ASSETS / "text/lexicon.json.gz")
        case [data, work] if data != "lexicon":
            train(ROOT / "nbs/planner/train/corpus", Path(data), Path(work))
            for name in ("weights.json", "reranker.npz"):
                shutil.copy(Path(work) / name, ASSETS / "planner")
        case _:
            sys.exit(__doc__)

"""Imported by the process from which notebooks are forked, so that none of them waits for this.

The sentence encoder is not loaded here, because its threads would not survive the fork.
"""

from kgagents.planner.rank.reranker import shipped_reranker
from kgagents.planner.rank.weights import shipped_model
from kgagents.text.lexicon import sense

shipped_reranker()
shipped_model()
sense("word")

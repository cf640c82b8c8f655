"""search-rdf's fuzzy index, run in an environment of its own since it needs Python 3.12.

Builds on the data and the folder given as arguments, then answers a JSON text on each line.
"""

import json
import sys
import time

from search_rdf import Data, FuzzyIndex

source, folder = sys.argv[1:]
started = time.perf_counter()
Data.build_from_jsonl(source, f"{folder}/data")
data = Data.load(f"{folder}/data")
FuzzyIndex.build(data, f"{folder}/index")
index = FuzzyIndex.load(data, f"{folder}/index")
print(time.perf_counter() - started, flush=True)

for line in sys.stdin:
    text, started = json.loads(line), time.perf_counter()
    found = [data.identifier(number) for number, _, _ in index.search(text, 10)]
    print(json.dumps([found, time.perf_counter() - started]), flush=True)

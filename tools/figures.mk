# The measurements of docs/benchmarks.md, for `make figures`. Each prints into OUT/NAME.txt, and is
# skipped once that file is there, so a run that was stopped goes on.
OUT := results/figures
NAMES := planner reach federation discovery transfer mapping calibration linking agreement \
	tables engines server scale endpoints grisp
SPIDER := $(OUT)/shards $(DATA)/spider/questions.jsonl
FEDERATED := kgagents bench $(SPIDER) --federate --select spider_split=dev --select federated=true
SIGNALS := bm25,dense,values,expansion,links bm25,dense,values,links bm25,dense,expansion,links \
	bm25,dense,values,expansion dense bm25 bm25,dense
ONE_THREAD := OPENBLAS_NUM_THREADS=1  # where two processes take both cores
PRINTED := pytest -q -s -m ''
export BENCHMARK_DATA := $(abspath $(DATA))
export KGAGENTS_INDEX_DIR := $(abspath $(OUT))/cache

planner = $(ONE_THREAD) python tools/benchmarks.py $(DATA) $(OUT)/planner
reach = $(ONE_THREAD) python tools/planner_reach.py $(DATA)
federation = $(FEDERATED) --out $(OUT)/federation && python tools/federation/trust.py $(OUT)/federation
discovery = for signals in $(SIGNALS); do echo $$signals; $(FEDERATED) --out $(OUT)/$$signals \
	--set federation_mode=discovery --set "discovery_signals=[$$signals]" || exit; done
transfer = python tools/federation/transfer.py $(SPIDER)
mapping = python tools/mapping/cases.py $(DATA)/mapping
calibration = python tools/mapping/calibrate.py report
linking = LINKING_CORPUS=tr-news $(PRINTED) tests/test_linking.py && \
	LINKING_CORPUS=lgl $(PRINTED) tests/test_linking.py -k mentions
agreement = $(PRINTED) $(addprefix tests/test_,gold_queries.py replay.py grasp_runs.py mapping_cases.py)
tables = python tools/mapping/many_tables.py 30 && python tools/mapping/many_tables.py 300
engines = $(MAKE) test-morph MORPH=.venv/morph CASES=$(DATA)/mapping && \
	python tools/mapping/compare.py speed --morph .venv/morph/bin/python && \
	python tools/mapping/compare.py shacl
server = python tools/serving.py load && \
	python tools/serving.py search $(DATA)/linking/geonames-news/graph.nt.gz
scale = $(MAKE) scale && jupyter nbconvert --to markdown --no-input --stdout results/scale.ipynb
endpoints = $(MAKE) scale-endpoints
grisp = $(MAKE) .venv/.grisp && papermill kgagents/assets/notebooks/grisp.ipynb $(OUT)/grisp.ipynb \
	-p graph $(DATA)/qa/worldcup2014/graph.nt.gz -p pairs $(DATA)/qa/worldcup2014/test.jsonl && \
	jupyter nbconvert --to markdown --no-input --stdout $(OUT)/grisp.ipynb

.PHONY: all $(NAMES)
all: $(NAMES)
$(NAMES): %: $(OUT)/%.txt

$(OUT)/%.txt:
	mkdir -p $(OUT) && ($($*)) > $@.part && mv $@.part $@

$(addprefix $(OUT)/,federation.txt discovery.txt transfer.txt): | $(OUT)/shards
$(OUT)/shards:
	kgagents shard $(DATA)/spider/graphs/* --out $@

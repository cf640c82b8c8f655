# The public interface. Submodules are internal.
from .api.mapping import map_tables as map_tables
from .api.teaching import forget as forget
from .api.teaching import teach as teach
from .api.verbs import ask as ask
from .api.verbs import demo as demo
from .api.verbs import federate as federate
from .api.verbs import open as open
from .bench.judging import judge as judge
from .bench.loading import compare as compare
from .bench.loading import load_results as load_results
from .bench.mapping import benchmark_mappings as benchmark_mappings
from .bench.results import Results as Results
from .bench.tuning import Search as Search
from .bench.tuning import load_search as load_search
from .bench.tuning import tune as tune
from .bench.verbs import benchmark as benchmark
from .bench.verbs import rescore as rescore
from .core.errors import ConfigError as ConfigError
from .core.errors import EndpointError as EndpointError
from .core.errors import Error as Error
from .core.errors import GraphError as GraphError
from .core.errors import InputError as InputError
from .core.errors import ModelError as ModelError
from .core.errors import QueryError as QueryError
from .core.errors import QueryTimeout as QueryTimeout
from .core.trace import Trace as Trace
from .federation.federation import Federation as Federation
from .knowledge.answer import Answer as Answer
from .knowledge.graph import KnowledgeGraph as KnowledgeGraph
from .mapping.pipeline import MappingRun as MappingRun
from .reports.blind import blind as blind
from .reports.report import Report as Report

__version__: str

"""What several notebooks use beside `import wordplus as wp`."""

from wordplus.experiments.in_context import contrast_rows, layer_cosines, open_pairs, score_rows
from wordplus.experiments.views import compare_views, describe_models, neighbour_lists
from wordplus.scoring.scoreboard import Scoreboard
from wordplus.scoring.verdicts import judge_claims
from wordplus.showing import plots
from wordplus.showing.outputs import brief, conclusion, exports, finding, findings, published, record, tidy_display
from wordplus.static.opening import open_models, probe_words
from wordplus.storage.provenance import optional

__all__ = [
    "open_models", "probe_words", "describe_models", "neighbour_lists",
    "Scoreboard", "compare_views", "judge_claims",
    "open_pairs", "layer_cosines", "score_rows", "contrast_rows",
    "published", "brief", "plots", "tidy_display",
    "record", "finding", "findings", "conclusion", "exports", "optional",
]  # fmt: skip

"""What several notebooks use beside `import wordplus as wp`."""

from wordplus.experiments.in_context import contrast_rows, layer_cosines, open_pairs, score_rows
from wordplus.experiments.views import describe_models, neighbour_lists
from wordplus.running.setting_up import set_up
from wordplus.scoring.answers import answer, standings
from wordplus.scoring.scoreboard import Scoreboard
from wordplus.scoring.verdicts import judge_claims
from wordplus.showing import plots
from wordplus.showing.outputs import brief, conclusion, exports, finding, findings, published, record, who_leads
from wordplus.static.trainers.opening import open_models, probe_words
from wordplus.storage.provenance import optional

__all__ = [
    "open_models", "probe_words", "describe_models", "neighbour_lists",
    "Scoreboard", "standings", "who_leads", "judge_claims",
    "open_pairs", "layer_cosines", "score_rows", "contrast_rows",
    "published", "brief", "plots", "set_up",
    "record", "finding", "findings", "conclusion", "answer", "exports", "optional",
]  # fmt: skip

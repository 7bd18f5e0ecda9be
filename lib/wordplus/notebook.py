"""All that the notebooks use beside `import wordplus as wp`."""

from wordplus.contextual import best, level_change, projection
from wordplus.contextual.checkpoints import folder as model_folder
from wordplus.contextual.contexts import parse
from wordplus.experiments import (
    developing,
    developing_pair,
    ensemble_trial,
    ensembles,
    geometry,
    homework,
    in_context,
    languages,
    mirror,
    own_model,
    own_text,
    projecting,
    terms,
    usage_trial,
)
from wordplus.experiments.adapting import try_settings
from wordplus.experiments.baselines import compare_with_baselines
from wordplus.experiments.downstream import downstream_tables, sif_weights
from wordplus.experiments.small_corpora import compare_on_average
from wordplus.experiments.static_parts import StaticParts
from wordplus.experiments.views import (
    RANK,
    compare_views,
    compare_with_stability,
    describe_models,
    differing_settings,
    neighbour_lists,
    share_told_apart,
)
from wordplus.scoring.evaluation import embed_sentences
from wordplus.scoring.stability import stability
from wordplus.scoring.verdicts import judge_cells
from wordplus.showing import (
    adaptive_study,
    answers,
    context_study,
    language_study,
    mirror_study,
    playground,
    plots,
    static_study,
)
from wordplus.showing.figures import layer_curves, spectra, study_figure
from wordplus.showing.outputs import (
    brief,
    effect,
    exports,
    finding,
    findings,
    not_run,
    published,
    record,
    record_all,
    tidy_display,
)
from wordplus.static.opening import open_models, probe_words
from wordplus.storage.progress import waiting
from wordplus.storage.provenance import conclusion, optional

__all__ = [
    "RANK", "best", "brief", "model_folder", "compare_views", "compare_with_baselines", "compare_with_stability",
    "context_study", "describe_models", "developing", "differing_settings", "downstream_tables", "effect",
    "embed_sentences", "ensembles", "exports", "finding", "findings", "geometry", "in_context", "judge_cells",
    "layer_curves", "neighbour_lists", "not_run", "open_models", "optional", "parse", "playground", "plots",
    "probe_words", "published", "record", "record_all", "sif_weights", "spectra", "stability", "static_study",
    "study_figure", "terms", "tidy_display", "compare_on_average", "languages", "mirror", "own_text",
    "homework", "conclusion", "share_told_apart", "waiting", "answers",
    "try_settings", "adaptive_study", "own_model", "ensemble_trial", "StaticParts", "mirror_study", "language_study",
    "developing_pair", "level_change", "projecting", "projection", "usage_trial",
]  # fmt: skip

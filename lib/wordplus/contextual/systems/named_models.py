"""The transformers behind our own systems, by the short names that stored recipes and projections use."""

from wordplus.contextual.checkpoints import MULTILINGUAL_BERT
from wordplus.contextual.transformer import Transformer
from wordplus.errors import require_choice

MODELS = {
    "mBERT": MULTILINGUAL_BERT,
    "XLM-R large": "FacebookAI/xlm-roberta-large",
    "MiniLM": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "BERT large": "google-bert/bert-large-uncased",
    "RoBERTa": "FacebookAI/roberta-base",
    "RoBERTa large": "FacebookAI/roberta-large",
    "MPNet": "sentence-transformers/all-mpnet-base-v2",
}


def encoder_for(source: str, precision: str = "auto", device: str | None = None) -> Transformer:
    require_choice("model", source, MODELS)
    return Transformer(MODELS[source], precision=precision, device=device)

"""Randomly weighted models of the common families, small enough to build in a test."""

import string

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, PreTrainedTokenizerFast

TEXT = "the tiger and the otter swam to the bank of the river"
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
SIZES = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
SEQ2SEQ = {"d_model": 16, "encoder_layers": 3, "decoder_layers": 1, "encoder_ffn_dim": 32, "decoder_ffn_dim": 32}
FAMILIES = {
    "albert": SIZES | {"embedding_size": 8},
    "bart": SEQ2SEQ | {"encoder_attention_heads": 2, "decoder_attention_heads": 2},
    "bert": SIZES,
    "convbert": SIZES | {"embedding_size": 16},
    "deberta-v2": SIZES | {"conv_kernel_size": 3},
    "distilbert": {"dim": 16, "n_layers": 3, "n_heads": 2, "hidden_dim": 32},
    "electra": SIZES | {"embedding_size": 8},
    "gpt2": {"n_embd": 16, "n_layer": 3, "n_head": 2},
    "llama": SIZES,
    "modernbert": SIZES | {"reference_compile": False},
    "mpnet": SIZES,
    "opt": SIZES | {"ffn_dim": 32, "word_embed_proj_dim": 16},
    "roberta": SIZES,
    "t5": {"d_model": 16, "num_layers": 3, "num_heads": 2, "d_kv": 8, "d_ff": 32},
    "xlm-roberta": SIZES,
    "xlnet": {"d_model": 16, "n_layer": 3, "n_head": 2, "d_inner": 32},
}


def tokenizer(kind="bytes", template="<s> $A </s>"):
    """Byte pairs, WordPiece, or SentencePiece's kind, which splits "otter" into a bare marker and the word."""
    if kind == "bytes":
        core = Tokenizer(models.BPE())
        core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(special_tokens=SPECIAL, initial_alphabet=alphabet, show_progress=False)
        core.train_from_iterator([TEXT], trainer)
    elif kind == "wordpiece":
        known = [*SPECIAL, "the", "bank", "-", *string.ascii_lowercase, *(f"##{one}" for one in string.ascii_lowercase)]
        core = Tokenizer(models.WordPiece({piece: k for k, piece in enumerate(known)}, unk_token="<unk>"))
        core.normalizer, core.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    else:
        known = [*SPECIAL, "▁", "▁the", "▁tiger", "otter", *string.ascii_lowercase]
        core = Tokenizer(models.Unigram([(piece, -1.0) for piece in known], unk_id=3))
        core.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    core.post_processor = processors.TemplateProcessing(single=template, special_tokens=[("<s>", 0), ("</s>", 2)])
    inputs = ["input_ids", "attention_mask", *["token_type_ids"] * (":" in template)]
    return PreTrainedTokenizerFast(tokenizer_object=core, pad_token="<pad>", model_input_names=inputs)


def save(folder, family="bert", kind="bytes", seed=0, sizes=None, **saving):
    pieces = tokenizer(kind, "$A </s> <s>:2") if family == "xlnet" else tokenizer(kind)
    torch.manual_seed(seed)
    config = AutoConfig.for_model(family, vocab_size=len(pieces), pad_token_id=1, **sizes or FAMILIES[family])
    config.initializer_range = 0.3
    network = AutoModel.from_config(config).eval()
    network.save_pretrained(folder, **saving)
    pieces.save_pretrained(folder)
    return network, pieces


def language_model(folder, family="llama", tied=False, pieces=None, shard="1GB", **settings):
    pieces = pieces or tokenizer()
    config = AutoConfig.for_model(family, vocab_size=len(pieces), tie_word_embeddings=tied, **SIZES, **settings)
    network = AutoModelForCausalLM.from_config(config)
    network.save_pretrained(folder, max_shard_size=shard)
    pieces.save_pretrained(folder)
    return network, pieces

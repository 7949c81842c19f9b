"""A real stance model, made the usual way from a tiny base with random weights. It needs no download."""

import string

from quotemill.model.stance.labels import Example
from quotemill.model.stance.models import StanceAdapter, StanceModel
from quotemill.model.stance.passages import Passage
from quotemill.model.stance.target import Target

SAYINGS = {
    "for": "I love it and back it",
    "against": "We hate it , a disaster",
    "neutral": "The vote comes in May",
    "unrelated": "Rain fell",
}


def tiny_base(folder):
    """A DeBERTa-v3 entailment model, laid out as on the hub."""
    import torch
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import DebertaV2Config, DebertaV2ForSequenceClassification

    words = " ".join(["the speaker supports this said : |", *SAYINGS.values()]).lower().split()
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
    vocabulary = list(dict.fromkeys(["[PAD]", "[CLS]", "[SEP]", "[UNK]", *words, *letters]))
    tokenizer = Tokenizer(models.WordPiece({word: at for at, word in enumerate(vocabulary)}, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.add_special_tokens(["[CLS]", "[SEP]"])
    torch.manual_seed(0)
    config = DebertaV2Config(
        vocab_size=len(vocabulary),
        hidden_size=32,
        pooler_hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        initializer_range=0.15,
        relative_attention=True,
        position_buckets=256,
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        position_biased_input=False,
        id2label={0: "entailment", 1: "not_entailment"},
        label2id={"entailment": 0, "not_entailment": 1},
    )
    DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def toy_examples():
    """Fictional. Each saying about each of a few targets."""
    return [
        Example(target=Target(name), passage=Passage(title="", before="", cue="said", content=content), stance=stance)
        for name in ("the ferry", "the dam", "a tax", "Ida Tarn")
        for stance, content in SAYINGS.items()
    ]


def tiny_adapter(folder, language="en"):
    """It has learned `SAYINGS`. On other words, its verdicts are arbitrary but fixed."""
    from quotemill.model.training.stance.config import StanceConfig
    from quotemill.model.training.stance.train import train_stance

    config = StanceConfig(language=language, rank=4, epochs=40, rate=1e-2)
    train_stance(toy_examples(), folder / "adapter", start=tiny_base(folder / "base"), config=config, device="cpu")
    return StanceAdapter(folder / "adapter")


def tiny_stance_model(folder, language="en"):
    """The whole model. Its adapter is in `folder / "adapter"`."""
    from quotemill.model.stance.building import build

    build(tiny_adapter(folder, language), folder / "model")
    return StanceModel(folder / "model")

"""Text encoders: any Hugging Face model, or one of the paper's small ones. Hugging Face specifics stay here.

An encoder has a `width`, an `embedding` of subword ids, and a forward pass from embeddings `[B, T, E]` and a mask
`[B, T]` (False for padding) to the states `[B, T, width]` of each layer from 0 to its `depth`.
"""

from dataclasses import asdict
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from quotemill.model.config import SMALL_ENCODERS, ModelConfig
from quotemill.model.errors import QuotemillError
from quotemill.model.network.deberta import Deberta, DebertaConfig

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_ALWAYS_MASKED = "sdpa_always_masked"
"""The usual attention, except that it never looks whether the mask could be left out: that look waits for the GPU."""


def _mask(**arguments: Any) -> Tensor:
    return transformers.AttentionMaskInterface()["sdpa"](**arguments | {"allow_is_bidirectional_skip": False})


transformers.AttentionInterface.register(_ALWAYS_MASKED, transformers.AttentionInterface()["sdpa"])
transformers.AttentionMaskInterface.register(_ALWAYS_MASKED, _mask)


class Encoder(nn.Module):
    width: int
    depth = 0

    @property
    def embedding(self) -> nn.Embedding:
        raise NotImplementedError

    def describe(self) -> dict[str, Any]:
        """What `empty_encoder` needs to build it again."""
        return {"vocab_size": self.embedding.num_embeddings}


class HuggingFaceEncoder(Encoder):
    def __init__(self, transformer: transformers.PreTrainedModel) -> None:
        super().__init__()
        if getattr(transformer, "pooler", None) is not None:
            transformer.pooler = None
        self.transformer = transformer
        self.width, self.depth = transformer.config.hidden_size, transformer.config.num_hidden_layers
        if transformer.config._attn_implementation == "sdpa":
            transformer.set_attn_implementation(_ALWAYS_MASKED)
        if sizes := getattr(transformer.config, "layer_sizes", None):
            self.resize(sizes)

    @property
    def layers(self) -> list[Any]:
        """The layers of an encoder laid out like BERT, which is the kind that can be pruned."""
        layers = list(getattr(getattr(self.transformer, "encoder", None), "layer", []))
        if not layers or not hasattr(getattr(layers[0].attention, "self", None), "query"):
            raise QuotemillError(f"a {self.transformer.config.model_type} encoder cannot be pruned; BERT's kin can")
        return layers

    def resize(self, sizes: list[list[int]]) -> None:
        """Give each layer new weights, with that many attention and feed-forward units."""
        self.transformer.config.layer_sizes = sizes
        for layer, (attention, feed_forward) in zip(self.layers, sizes, strict=True):
            for name in ("query", "key", "value"):
                setattr(layer.attention.self, name, nn.Linear(self.width, attention))
            layer.attention.output.dense = nn.Linear(attention, self.width)
            layer.intermediate.dense = nn.Linear(self.width, feed_forward)
            layer.output.dense = nn.Linear(feed_forward, self.width)

    @property
    def embedding(self) -> nn.Embedding:
        return self.transformer.get_input_embeddings()

    def describe(self) -> dict[str, Any]:
        described = self.transformer.config.to_diff_dict()
        return {name: value for name, value in described.items() if name not in ("dtype", "_name_or_path")}

    def forward(self, embedded: Tensor, mask: Tensor) -> list[Tensor]:
        output = self.transformer(inputs_embeds=embedded, attention_mask=mask, output_hidden_states=True)
        return [*output.hidden_states[:-1], output.last_hidden_state]


class DebertaEncoder(Encoder):
    """The encoder of an adapter."""

    def __init__(self, stack: Deberta) -> None:
        super().__init__()
        self.stack = stack
        self.width, self.depth = stack.config.hidden_size, stack.config.num_hidden_layers

    @property
    def layers(self) -> list[Any]:
        return list(self.stack.layers)

    @property
    def embedding(self) -> nn.Embedding:
        return self.stack.embedding

    def describe(self) -> dict[str, Any]:
        return {"deberta": asdict(self.stack.config)}

    def forward(self, embedded: Tensor, mask: Tensor) -> list[Tensor]:
        return self.stack.layer_states(embedded, mask)


class _SmallEncoder(Encoder):
    def __init__(self, subwords: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.subwords = nn.Embedding(subwords, width)
        nn.init.normal_(self.subwords.weight, std=0.1)
        self.dropout = nn.Dropout()

    @property
    def embedding(self) -> nn.Embedding:
        return self.subwords


class ConvolutionalEncoder(_SmallEncoder):
    def __init__(self, subwords: int, width: int) -> None:
        super().__init__(subwords, width)
        self.layers = nn.ModuleList(nn.Conv1d(width, width, 5, padding=2 * gap, dilation=gap) for gap in (1, 2, 4))

    def forward(self, embedded: Tensor, mask: Tensor) -> list[Tensor]:
        states = self.dropout(embedded).transpose(1, 2)
        for layer in self.layers:
            states = states + functional.gelu(layer(states * mask.unsqueeze(1)))
        return [states.transpose(1, 2)]


class RecurrentEncoder(_SmallEncoder):
    def __init__(self, subwords: int, width: int, kind: str) -> None:
        super().__init__(subwords, width)
        recurrent = nn.GRU if kind == "gru" else nn.LSTM
        self.forwards = recurrent(width, width, batch_first=True)
        self.backwards = recurrent(width, width, batch_first=True) if kind == "bilstm" else None
        self.width = width * (2 if self.backwards else 1)

    def forward(self, embedded: Tensor, mask: Tensor) -> list[Tensor]:
        embedded = self.dropout(embedded)
        states = self.forwards(embedded)[0]
        if self.backwards is None:
            return [states]
        # Each window is reversed within its own length, so that no padding is read before its words.
        steps = torch.arange(embedded.shape[1], device=embedded.device)
        order = torch.where(mask, mask.sum(1, keepdim=True) - 1 - steps, steps)
        order = order.unsqueeze(-1).expand_as(embedded)
        return [torch.cat([states, self.backwards(embedded.gather(1, order))[0].gather(1, order)], -1)]


def empty_encoder(config: ModelConfig, description: dict[str, Any]) -> Encoder:
    """An encoder with random weights. Nothing is downloaded."""
    if "deberta" in description:
        return DebertaEncoder(Deberta(DebertaConfig(**description["deberta"])))
    if config.encoder == "cnn":
        return ConvolutionalEncoder(description["vocab_size"], config.encoder_size)
    if config.encoder in SMALL_ENCODERS:
        return RecurrentEncoder(description["vocab_size"], config.encoder_size, config.encoder)
    return HuggingFaceEncoder(transformers.AutoModel.from_config(transformers.AutoConfig.for_model(**description)))


def pretrained_encoder(config: ModelConfig) -> tuple[Encoder, Tokenizer]:
    """The encoder to start training from, and its tokenizer."""
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(config.tokenizer or config.encoder).backend_tokenizer
        if config.encoder in SMALL_ENCODERS:
            return empty_encoder(config, {"vocab_size": tokenizer.get_vocab_size()}), tokenizer
        shape = transformers.AutoConfig.from_pretrained(config.encoder)
        shape.num_hidden_layers = min(shape.num_hidden_layers, config.layers or shape.num_hidden_layers)
        transformer = transformers.AutoModel.from_pretrained(config.encoder, config=shape, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise QuotemillError(f"cannot load the encoder {config.encoder}: {error}") from error
    return HuggingFaceEncoder(transformer), tokenizer

"""Take training steps quickly: a low-precision working copy of the network, and AdamW on the float32 one."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from quotemill.model.network.cofenet import CofeNet
from quotemill.model.network.devices import has_bfloat16
from quotemill.model.network.encoders import DebertaEncoder, HuggingFaceEncoder
from quotemill.model.speakers.tags import split_output
from quotemill.model.text.windows import pad
from quotemill.model.training.examples import Sample
from quotemill.model.training.imitation import names_loss
from quotemill.model.training.losses import batch_loss
from quotemill.model.training.recipe import TrainingConfig

_HEADS = ("head.", "names.")


class Optimizer:
    def __init__(
        self, network: CofeNet, config: TrainingConfig, device: torch.device, imitated: CofeNet | None = None
    ) -> None:
        """The name head is held to the answers that `imitated` gives."""
        self.network, self.config, self.device = network.to(device), config, device
        self._imitated = imitated and _working_copy(imitated.to(device), 0, device).requires_grad_(False)
        if config.freeze_embeddings:
            network.encoder.embedding.requires_grad_(False)
        self.working = _working_copy(network, config.dropout, device)
        pairs = zip(network.named_parameters(), self.working.parameters(), strict=True)
        self._pairs = [(name, exact, working) for (name, exact), working in pairs if exact.requires_grad]
        groups = [
            {
                "params": [p for name, p, _ in self._pairs if (name.startswith(_HEADS), p.dim() > 1) == (head, matrix)],
                "peak": config.head_rate if head else config.encoder_rate,
                "weight_decay": config.weight_decay * matrix,
            }
            for head in (False, True)
            for matrix in (False, True)
        ]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, fused=True)

    def step(self, batch: Sequence[Sample], done: float) -> float:
        """Learn from one batch, when the share `done` of training is over. Returns the loss a word."""
        # Few distinct shapes let the CPU reuse the matrix kernels that it compiles for each.
        length = min(self.network.config.window, -(-max(len(window.codes) for _, window in batch) // 8) * 8)
        padded = pad([window for _, window in batch], (len(batch), length))
        codes, firsts = (torch.from_numpy(array).to(self.device) for array in padded)
        output, model = self.working(codes, firsts), self.network.config
        tables = split_output(output.flatten(0, 1), model.histories)[0].unflatten(0, firsts.shape)
        loss = batch_loss(tables, batch, model.head, self.config.former_labels)
        if self._imitated:
            loss = loss + names_loss(output, self._imitated(codes, firsts), batch, model.histories)
        (loss / self.config.batch_tokens).backward()
        for _, exact, working in self._pairs:
            if working.grad is not None:
                exact.grad = working.grad.float() if exact.grad is None else exact.grad.copy_(working.grad)
                working.grad = None
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
        warmup = self.config.warmup
        for group in self.adam.param_groups:
            group["lr"] = group["peak"] * (done / warmup if done < warmup else (1 - done) / (1 - warmup))
        self.adam.step()
        self.refresh()
        return loss.item() / sum(window.words.stop - window.words.start for _, window in batch)

    def settle(self) -> None:
        """Stop training the lowest `settled_layers` and all below them, which spares their backward pass."""
        encoder = self.working.encoder
        if not self.config.settled_layers or not isinstance(encoder, HuggingFaceEncoder | DebertaEncoder):
            return
        above = set(nn.ModuleList([*encoder.layers[self.config.settled_layers :], self.working.head]).parameters())
        for weight in set(self.working.parameters()) - above:
            weight.requires_grad_(False)
        for _, exact, _ in self._pairs:
            exact.grad = None
        self._pairs = [pair for pair in self._pairs if pair[2].requires_grad]

    @torch.no_grad()
    def refresh(self) -> None:
        """Bring the working copy up to date."""
        for _, exact, working in self._pairs:
            working.copy_(exact)


class ByteDropout(nn.Module):
    """Dropout that draws eight decisions from each random number. On a CPU, torch's own takes a sixth of a step."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.p = 0.0  # Hugging Face attention reads its rate here; dropping attention weights costs more than it gives.
        self.threshold = round(256 * rate)

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.threshold:
            return values
        draws = torch.empty(values.numel() // 8 + 1, dtype=torch.int64, device=values.device).random_(-(2**63), None)
        kept = draws.view(torch.uint8)[: values.numel()].view(values.shape) >= self.threshold
        return values * kept.to(values.dtype).mul_(256 / (256 - self.threshold))


def _working_copy(network: CofeNet, dropout: float, device: torch.device) -> CofeNet:
    working = copy.deepcopy(network).train()
    for module in list(working.modules()):
        for name, child in module.named_children():
            if isinstance(child, nn.Dropout):
                setattr(module, name, ByteDropout(dropout))
    if not isinstance(working.encoder, HuggingFaceEncoder | DebertaEncoder):
        return working
    if device.type == "cpu" and isinstance(working.encoder, HuggingFaceEncoder):
        working.encoder.transformer.set_attn_implementation("eager")  # The fused kernel's backward pass is slower.
    return working.to(torch.bfloat16) if has_bfloat16(device) else working

"""Texts in, quotations out."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from quotemill.model import checkpoint as files
from quotemill.model import known_answer
from quotemill.model.checkpoint import DEFAULT, Checkpoint, bundled_checkpoints, find_checkpoint
from quotemill.model.engines import Engine, EngineOptions, open_engine
from quotemill.model.quotation import Quotation
from quotemill.model.spans.assembly import EVIDENCE, assemble, quotations_of
from quotemill.model.spans.confidence import Confidence
from quotemill.model.spans.decoding import DECODERS, posterior
from quotemill.model.spans.labels import CONTENT, LABELS, spans_of
from quotemill.model.spans.linking import Linker
from quotemill.model.spans.schemes import SCHEMES
from quotemill.model.spans.usage import by_usage
from quotemill.model.speakers.attribution import attribute
from quotemill.model.speakers.layout import outside_furniture, with_tweets
from quotemill.model.speakers.nesting import find_passages
from quotemill.model.speakers.resolver import Resolver
from quotemill.model.speakers.tags import WIDTH, Tags, split_output
from quotemill.model.stopwatch import Stopwatch
from quotemill.model.text.sentences import SentenceSplitter
from quotemill.model.text.subwords import Vocabulary
from quotemill.model.text.windows import Window, cut_windows
from quotemill.model.text.words import JoinedWords, Words, split_words

_WORDS_AT_ONCE = 60_000


class Reading(NamedTuple):
    """What the network makes of a batch of articles."""

    batch: list[Words]
    table: np.ndarray
    """`[words, histories, 7]`"""
    names: np.ndarray
    """`[words, ...]`: the name head's output, which is empty without one."""


class Tagger:
    """Holds one checkpoint. Threads may share it."""

    def __init__(self, checkpoint: Checkpoint, engine: Engine, decoder: str = "viterbi") -> None:
        self.checkpoint, self.engine = checkpoint, engine
        self.sentences = SentenceSplitter(checkpoint.read_json(files.SENTENCES))
        self.vocabulary = Vocabulary(checkpoint.read(files.TOKENIZER, lambda path: Tokenizer.from_file(str(path))))
        self.linker = checkpoint.read(files.LINKER, Linker.load)
        self.confidence = Confidence(**checkpoint.read_json(files.CONFIDENCE))
        self.resolver = checkpoint.read(files.RESOLVER, Resolver.load) if checkpoint.names else None
        self.lender: Tagger | None = None
        """The tagger whose network reads the names, if this one's does not."""
        self.decode, self.scheme = DECODERS[decoder], SCHEMES[checkpoint.config.scheme]
        self.stopwatch = Stopwatch()

    @classmethod
    def load(
        cls, reference: str | Path = DEFAULT, options: EngineOptions | None = None, decoder: str = "viterbi"
    ) -> "Tagger":
        return cls.open(find_checkpoint(reference), options or EngineOptions(), decoder)

    @classmethod
    def open(cls, checkpoint: Checkpoint, options: EngineOptions, decoder: str = "viterbi") -> "Tagger":
        """With an engine that gave a known answer. A checkpoint with no resolver borrows its language's bundled one."""
        tagger = cls(checkpoint, open_engine(checkpoint, options), decoder)
        if not checkpoint.names and (bundled := bundled_checkpoints().get(checkpoint.config.language)):
            tagger.lender = cls.load(bundled, options)
            tagger.resolver = tagger.lender.resolver
        if files.KNOWN in checkpoint.files:
            tagger._check_engine()
        elif not tagger.lender:
            cls.load(DEFAULT, options)  # Format 1 has no known answer, so the engine is tried on one that has.
        return tagger

    def _check_engine(self) -> None:
        known = self.checkpoint.read_json(files.KNOWN)
        if not known_answer.agrees(known, self.answer(known.get("text", ""))):
            raise self.checkpoint.refusal(self.engine.name)
        self.stopwatch.take()

    def answer(self, text: str) -> np.ndarray:
        (reading,) = self.read([self.segment(text)])
        return known_answer.answer_of(reading.table, reading.names)

    def tag(self, texts: Iterable[str]) -> Iterator[list[Quotation]]:
        """The quotations of each text, in order."""
        if isinstance(texts, str):
            raise TypeError("Tagger.tag takes several texts: put this one in a list, or use quotemill.tag")
        return self.tag_words(map(self.segment, texts))

    def segment(self, text: str) -> Words:
        with self.stopwatch("segmenting"):
            return split_words(text, self.sentences)

    def tag_words(self, articles: Iterable[Words]) -> Iterator[list[Quotation]]:
        for reading in self.read(articles):
            found = self._quotations(reading)
            yield from self._with_speakers(reading, found, self.resolver) if self.resolver else found

    def _quotations(self, reading: Reading) -> list[list[Quotation]]:
        quotations: list[list[Quotation]] = [[] for _ in reading.batch]
        for article, quotation in self.candidates(reading.batch, reading.table)[0]:
            if quotation.confidence >= self.confidence.least:
                quotations[article].append(quotation)
        return [list(by_usage(words.plain, found)) for words, found in zip(reading.batch, quotations, strict=True)]

    def _with_speakers(
        self, reading: Reading, found: list[list[Quotation]], resolver: Resolver
    ) -> list[list[Quotation]]:
        batch, names = reading.batch, reading.names
        with self.stopwatch("speakers"):
            if self.lender:
                names = self.lender._reading(batch, self.lender.engine.tables(self.lender.windows(batch))).names
            outputs = np.split(names, np.cumsum([len(words) for words in batch[:-1]], dtype=int))
            passages = []
            for at, (words, tags) in enumerate(zip(batch, map(Tags.of, outputs), strict=True)):
                text = words.plain
                found[at] = with_tweets(text, words, outside_furniture(words, tags.furniture, found[at]))
                passages += [(at, passage) for passage in find_passages(text, words, tags.relay, found[at])]
        again = self.read(self.segment(passage.text) for _, passage in passages)
        for (at, passage), inner in zip(passages, chain.from_iterable(map(self._quotations, again)), strict=True):
            found[at] += passage.placed(inner)
        with self.stopwatch("speakers"):
            return [attribute(resolver, *article) for article in zip(batch, outputs, found, strict=True)]

    def read(self, articles: Iterable[Words]) -> Iterator[Reading]:
        """A GPU works on one batch while this thread decodes the one before it and prepares the one after."""
        if not self.engine.on_gpu:
            for batch in _batches(articles):
                windows = self.windows(batch)
                with self.stopwatch("network"):
                    reading = self._reading(batch, self.engine.tables(windows))
                yield reading
            return
        with ThreadPoolExecutor(1) as feeder:
            running: list[tuple[list[Words], Future[list[np.ndarray]]]] = []
            for batch in _batches(articles):
                running.append((batch, feeder.submit(self.engine.tables, self.windows(batch))))
                if len(running) > 1:
                    yield self._wait(*running.pop(0))
            yield from (self._wait(*last) for last in running)

    def candidates(self, batch: Sequence[Words], table: np.ndarray) -> tuple[list[tuple[int, Quotation]], np.ndarray]:
        """Every quotation in the table, however doubtful, with its article's place in the batch; and its evidence."""
        with self.stopwatch("decoding"):
            words = JoinedWords(batch)
            decoded = self.decode(table, words.opens_paragraph)
            labels = self.scheme.to_bio(decoded, words.opens_paragraph)
            spans = spans_of(labels, words.opens_paragraph)
            if CONTENT not in spans[:, 0]:
                return [], np.empty((0, len(EVIDENCE)))
            chances = self.scheme.chances_in_bio(posterior(table, words.opens_paragraph, decoded), labels)
        with self.stopwatch("linking"):
            found = assemble(words, spans, self.linker.link(words, spans), labels, chances)
            return quotations_of(words, spans, found, self.confidence(found.evidence)), found.evidence

    def windows(self, batch: list[Words]) -> list[Window]:
        with self.stopwatch("tokenizing"):
            size = self.checkpoint.config.window
            return [window for words in batch for window in cut_windows(words, self.vocabulary, size)]

    def _reading(self, batch: list[Words], outputs: list[np.ndarray]) -> Reading:
        histories = self.checkpoint.config.histories
        parts = [split_output(each, histories) for each in outputs or [np.empty((0, histories * len(LABELS) + WIDTH))]]
        return Reading(batch, *(np.concatenate(part, dtype=np.float32) for part in zip(*parts, strict=True)))

    def _wait(self, batch: list[Words], outputs: Future[list[np.ndarray]]) -> Reading:
        with self.stopwatch("network"):
            return self._reading(batch, outputs.result())


def _batches(articles: Iterable[Words]) -> Iterator[list[Words]]:
    batch: list[Words] = []
    size = 0
    for words in articles:
        batch.append(words)
        size += len(words) + 1
        if size >= _WORDS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch

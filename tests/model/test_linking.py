import numpy as np

from quotemill.model.spans.labels import CONTENT, CUE, SOURCE
from quotemill.model.spans.linking import PICKS, RANKS, VALUES, Linker
from quotemill.model.text.words import JoinedWords


def test_quoted_words_that_pick_a_source_and_no_cue_go_on_from_its_cue(tagger):
    """This linker has fewer features than today's. It picks the source before, and never a cue."""
    pair = np.zeros((VALUES, 1))
    for kind, (_, parent) in enumerate(PICKS):
        pair[kind * len(RANKS) + list(RANKS).index(-1)] = parent == SOURCE
    unread = np.zeros((VALUES, 1))
    weights = {"child": unread, "parent": unread, "pair": 1 - pair, "hidden": np.eye(1), "bias": np.zeros(1)}
    linker = Linker(weights | {"output": np.array([-9.0])}, [])
    words = JoinedWords([tagger.segment("Lee spoke. “Go home.” It rained.")])
    spans = np.array([(SOURCE, 0, 1), (CUE, 1, 2), (CONTENT, 3, 8), (CONTENT, 8, 10)])
    assert linker.link(words, spans).cue.tolist() == [-1, -1, 1, -1]

import re
from functools import partial

import pytest

from model.analysis import analyse
from model.quotation import Quotation


@pytest.fixture(scope="session")
def analysing(tagger):
    """Give an analyst quotations that are marked as: [source] <cue> {content}."""

    def run(analyst, marked):
        """The analysis of the last quotation. Each line holds one at most."""
        text, quotations = "", []
        for line in marked.split("\n"):
            roles, start = {"[": [], "<": [], "{": []}, len(text)
            for piece in re.split(r"([\[<{].*?[\]>}])", line):
                if piece[:1] in roles:
                    roles[piece[0]].append((len(text), len(text) + len(piece) - 2))
                text += piece[1:-1] if piece[:1] in roles else piece
            if roles["{"]:
                spans = map(tuple, roles.values())
                quotations.append(Quotation(*spans, context=(start, len(text)), kind="direct", confidence=1))
            text += "\n\n"
        return analyse(tagger.segment(text), quotations, analyst)[-1].analysis

    return lambda analyst: partial(run, analyst)

import json
import os
import pty
import subprocess


def test_json_offsets_count_code_points_of_standard_input(quotemill):
    (row,) = json.loads(quotemill("tag", "--json", input="🌊 News\r\n\r\n“The pier is gone,” Zoë Lund said.").stdout)
    assert (row["source"], row["cue"], row["kind"]) == ("Zoë Lund", "said", "direct")
    assert row["content_spans"] == [{"start": 10, "end": 29}]


def test_a_terminal_gets_colour_and_none_of_the_texts_own_codes(command):
    ours, theirs = pty.openpty()
    subprocess.run(
        [*command, "tag", "\x1b[2J\n\nLee said it rained."], stdout=theirs, env=os.environ | {"NO_COLOR": ""}
    )
    shown = os.read(ours, 10_000).decode()
    assert "\x1b[1;33mLee\x1b[0m \x1b[1;32msaid\x1b[0m \x1b[36mit rained\x1b[0m" in shown
    assert "\x1b[2J" not in shown


def test_an_unknown_option_is_wrong_usage(quotemill):
    assert "--colour" in quotemill("tag", "Text.", "--colour", status=2).stderr

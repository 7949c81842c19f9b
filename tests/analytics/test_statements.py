"""The news is fictional."""

WHOLE = (
    "“We will not raise fares this year,” … “The ferry made -2% in March, and nobody says the pier will close soon.”"
)


def test_cut_versions_join_the_whole_and_the_first_appearance_is_named(marked):
    marked.night("[Ann Lee] <said> {that “we will not raise fares”}.")
    marked.night(
        "{“We will not raise fares this year,”} [Ann Lee] <said>. {“The ferry made -2% in March, and nobody says "
        "the pier will close soon.”}",
        "{“THE FERRY MADE −2% IN MARCH,”} [Ann Lee] <said>.\n[Ann Lee] <said> {we will not raise fares this year}.",
    )
    ((content, kind, stories, outlets, versions, url, day, article),) = marked.ask(
        "SELECT content, kind, stories, outlets, versions, url, day(first_seen), article_id FROM distinct_quotes"
    )
    assert (content, kind, stories, outlets, versions) == (WHOLE, "direct", 3, 2, 4)
    assert (url, day) == ("https://news.example/1/0", 1)
    wholes = "current_quotes JOIN cut_versions ON uncut = version_of(speaker_id, negated, content_key)"
    assert marked.ask(f"SELECT verbatim FROM {wholes}") == [WHOLE] * 3
    assert marked.ask(f"SELECT url FROM articles WHERE article_id = '{article}'") == [url]


def test_what_says_something_else_stays_apart(marked):
    lines = [
        "{“Fares made -2% more in March, and nobody says the pier will close soon,”} [Ann Lee] <said>.",
        "{“The pier will close soon,”} [Ann Lee] <said>.",
        "{“2% more in March,”} [Ann Lee] <said>.",
        "{“Fares made 2% more in March,”} [Bo Lind] <said>.",
        "{“Fares made -2% more in March,”} [Bo Lind] <said>.",
        "[Ann Lee] <denied> {that fares made -2% more in March}.",
        "{“We are very proud of the port,”} [Cy Moss] <said>.",
        "{“We are very proud of the porter,”} [Cy Moss] <said>.",
        "{“We are very proud,”} [Cy Moss] <said>.",
    ]
    marked.night("\n".join(lines))
    assert marked.ask("SELECT versions FROM distinct_quotes") == [1] * len(lines)


def test_bare_fragments_are_left_out(marked):
    marked.night(
        "[Ann Lee] <said> {it}.\n[Ann Lee] <announced> {her bid for the town hall}.\n{“Yes,”} [Ann Lee] <said>.\n"
        "{“That is a lie,”} [Ann Lee] <said>.\n[Ann Lee] <said> {fares rose again}.\n"
        "[Ann Lee] <warned> {the dam was old}.\n[Ann Lee] <called> {the plan “absurd”}.",
        "[苏若岚]<批评>{市政府}。\n[苏若岚]<说>{大桥是安全的}。",
    )
    kept = {"“That is a lie,”", "fares rose again", "the dam was old", "the plan “absurd”", "大桥是安全的"}
    assert set(marked.ask("SELECT content FROM distinct_quotes")) == kept


def test_a_cut_is_found_in_the_other_script(marked):
    marked.night("[苏若岚]<说>{大桥是安全的，年底就会通车}。", "[蘇若嵐]<說>{年底就會通車}。")
    assert marked.ask("SELECT content, stories FROM distinct_quotes") == [("大桥是安全的，年底就会通车", 2)]


def test_verbatim_shows_every_join_whatever_the_characters(marked):
    marked.night("{“🌊 é\u0301,”} [Ann Lee] <said>, {“a b”} and then {“中文”}.\n[Bo Lind] <said> {no join}.")
    assert sorted(marked.ask("SELECT verbatim FROM current_quotes")) == ["no join", "“🌊 é\u0301,” … “a b” … “中文”"]

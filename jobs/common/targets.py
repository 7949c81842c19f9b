"""A dataset's targets, as `stance --list` and `status` show them."""

from typing import Any

from quotemill.jobs.common.console import articles_in, inert


def show_targets(targets: list[dict[str, Any]]) -> None:
    print("Targets" if targets else "No targets.")
    for each in targets:
        also = f" (also {'; '.join(each['also'])})" if each["also"] else ""
        print(inert(f"  {each['target']}{also}: {each['stances']:,} stances"))
        if each["articles_to_judge"]:
            print(f"    {each['articles_to_judge']:,} articles are still to be judged: run `stance` or `extract`")
        if each["articles_stale"]:
            print(f"    {each['articles_stale']:,} articles were judged by an older version: run `stance --refresh`")
        if each["unjudged"]:
            print(f"    {articles_in(each['unjudged'])} name it, and are not judged for want of a stance model")

import runpy

from gameeval_games.catalogue import list_games
from support import REPOSITORY, picture


def test_the_table_of_games_is_up_to_date_and_each_has_a_picture():
    script = runpy.run_path(str(REPOSITORY / "scripts" / "games_table.py"))
    assert script["page_text"]() == script["PAGE"].read_text(encoding="utf-8"), "Run scripts/games_table.py."
    for name in list_games():
        assert len(picture((script["PICTURES"] / f"{name}.png").read_bytes()).getcolors()) > 8

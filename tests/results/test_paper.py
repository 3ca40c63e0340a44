"""`gameeval export`: the table, the figures, and what the command refuses."""

import shutil
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import pytest

from gameeval import InputError
from gameeval.cli.export import command
from gameeval.export.figures import render, success_by_cost, success_by_game
from gameeval.export.latex import escape, to_latex
from gameeval.export.selection import select
from gameeval.results.collect import entries_of
from gameeval.results.summary import summarize
from gameeval.store.folder import read_run
from gameeval_projections.trace import Usage
from results.made import entries, files_of, write_run
from support import REPOSITORY, gameeval

PRICED = Usage(requests=2, input_tokens=1000, output_tokens=200, cost=0.25)
MADE = [
    *entries("dropout", ["success", "success", "env_error", None], usage=PRICED),
    *entries("leaky", ["success", "failure"], boundary="leak", usage=PRICED.model_copy(update={"cost": 5})),
    *entries("unpriced", ["failure"], "cards", boundary="inconclusive", usage=Usage(requests=1)),
    *entries("solver", ["success"], boundary="assisted", plan={"assisted": True}),
]
HOSTILE = [
    "[1pt]",
    "*a",
    "_a_b $x^2$ $\\frac$ 100% #1 & {} }{ ~",
    "\\end{tabular}\\input{x}\\\\ ^^M",
    '<a|b> "q" `t\' -- !` --> \n\npar',
    "éñçǖß Ðą日本😀\u202e\x00\x1b",
    "long" * 1000,
]
OUTPUTS = "--latex", "t.tex", "--by-game", "g.svg", "--by-cost", "c.pdf", "--trajectories", "t.jsonl"


def rows_of(made):
    return summarize(made).standings


def hostile_rows():
    return rows_of([it for name in HOSTILE for it in entries(name, ["success"], game=name, usage=PRICED)])


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_run(tmp_path / "run", MADE)


def test_the_table_has_intervals_ranges_and_marks():
    table = to_latex(rows_of(MADE))
    for expected in [
        r"dropout & 100\% & 50 to 100\% & 100\% & 2/4 & 0\% & 1.2k & \$0.25 \\",
        r"{\scriptsize (34, 100)}",
        r"leaky $\ddagger$ & 50\%",
        r"$\ddagger$ LEAK",
        r"unpriced $\dagger$ &",
        r"& unknown \\",
        "\\midrule\nsolver {[}assisted{]}",
        "do not all cover the same tasks",
    ]:
        assert expected in table


def test_a_plain_table_has_no_empty_column_and_no_mark():
    table = to_latex(rows_of(entries("a", ["success", "failure"])))
    assert r"Agent & Success & Progress & Scored & Invalid \\" in table
    assert "dagger" not in table


def test_names_are_escaped():
    assert escape("a_b & 5% \\é--日") == r"a\_b \& 5\% \textbackslash{}\'{e}-{}-{[U+65E5]}"
    assert to_latex(hostile_rows()).isascii()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed.")
@pytest.mark.parametrize("preamble", ["", r"\usepackage[T1]{fontenc}"])
def test_the_table_compiles_whatever_the_names_hold(tmp_path, preamble):
    def compiles(body):
        text = rf"\documentclass{{article}}\usepackage{{booktabs}}{preamble}\begin{{document}}"
        (tmp_path / "paper.tex").write_text(f"{text}\n{body}\n\\end{{document}}")
        latex = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "-draftmode", "paper.tex"]
        return subprocess.run(latex, cwd=tmp_path, capture_output=True).returncode == 0

    every_letter = escape(" ".join(map(chr, [*range(0x250), *range(0x1E00, 0x1F00)])))
    assert compiles(to_latex(hostile_rows()) + to_latex(rows_of(MADE)) + every_letter.replace(" ", " \n"))
    assert not compiles(to_latex(hostile_rows()).replace("\\_", "_"))


def test_bars_are_solid_only_as_far_as_success_is_certain():
    [axes] = success_by_game(rows_of(MADE[:4])).axes
    bars = [(bar.get_y(), bar.get_height(), bar.get_alpha() is not None) for bar in axes.patches]
    assert bars == [(0, 0.5, False), (0.5, 0.5, True)]
    assert list(axes.lines[0].get_ydata()) == pytest.approx([0.342, 1], abs=0.001)


def test_every_game_has_a_place_in_some_panel():
    games = [f"game{number}" for number in range(13)]
    figure = success_by_game(rows_of([it for game in games for it in entries("a", ["success"], game=game)]))
    assert [label.get_text() for axes in figure.axes for label in axes.get_xticklabels()] == games


def test_agents_with_no_known_cost_are_named_and_not_drawn():
    figure = success_by_cost(rows_of(MADE))
    assert {line.get_xdata()[0] for line in figure.axes[0].lines} == {0.25, 5}
    assert [text.get_text() for text in figure.legends[0].get_texts()] == [
        "dropout (not ranked)",
        "leaky ‡ (not ranked)",
    ]
    assert "no known cost: solver [assisted], unpriced." in figure.texts[0].get_text().replace("\n", " ")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("draw", [success_by_game, success_by_cost])
def test_names_stay_text_in_figures(draw):
    svg = render(draw, hostile_rows(), "svg")
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert rb"_a_b $x^2$ $\frac$" in svg
    assert b"[U+65E5]" in svg
    assert render(draw, hostile_rows(), "pdf").startswith(b"%PDF")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("outcome", [None, "env_error", {"usage": Usage(requests=1, cost=0)}])
def test_tiny_runs_are_drawn(outcome):
    rows = rows_of(entries("a", [outcome]))
    assert all(b"Success" in render(draw, rows, "svg") for draw in (success_by_game, success_by_cost))
    assert "nan" not in to_latex(rows)


def test_the_users_style_changes_no_figure():
    usual = render(success_by_game, rows_of(MADE), "svg")
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "red"}):
        assert render(success_by_game, rows_of(MADE), "svg") == usual


def test_a_released_run_is_exported_whole_and_always_to_the_same_bytes(tmp_path):
    for number in "1", "2":
        (tmp_path / number).mkdir()
        machine = {"PYTHONHASHSEED": number, "SOURCE_DATE_EPOCH": number}
        run = REPOSITORY / "tests" / "released" / "format-1"
        done = gameeval("export", run, *OUTPUTS, "--assisted", cwd=tmp_path / number, env=machine)
        assert "Wrote t.jsonl, with 24 episodes.\n" in done.stdout, done.stderr
        assert "no known cost: random, solver [assisted]." in done.stderr
    written = files_of(tmp_path / "1")
    assert sorted(written) == sorted(OUTPUTS[1::2])
    assert written == files_of(tmp_path / "2")


def test_baselines_that_are_not_chosen_still_set_the_scale():
    made = [
        *entries("random", [0, 0]),
        *entries("solver", [10, 10]),
        *entries("a", [5]),
        *entries("a", [1], "cards"),
    ]
    chosen, [row] = select(made, ["a"], ["maze"])
    assert (len(chosen), row.normalised.value, row.planned) == (1, 0.5, 1)


def test_an_agent_of_several_runs_is_chosen_by_either_name(tmp_path):
    made = entries_of(*(read_run(write_run(tmp_path / name, MADE[:4])) for name in ("old", "new")))
    assert [len(select(made, [name], []).standings) for name in ("dropout", "dropout (new)")] == [2, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Name at least one file to write, with --latex, --by-game, --by-cost, --trajectories."),
        ("--by-game g.png", "--by-game writes a .svg or .pdf file"),
        ("--by-game g.svg --by-cost run/../g.svg", "the same file"),
        ("--latex folder.tex", "folder.tex is a folder"),
        ("--latex run/run.json/t.tex", "run.json is in the way"),
        ("--trajectories run/episodes/leaky/maze/find/0000/agent.jsonl", "holds the episodes of a run"),
        ("--trajectories t.jsonl --images run/run.json", "run.json is in the way"),
        ("--latex t.tex --successes", "need --trajectories"),
        ("--latex t.tex --agent nobody", "--agent nobody matches nothing. Choose from: dropout, leaky"),
        ("--latex t.tex --game chess", "--game chess matches nothing. Choose from: maze, cards."),
        ("--latex t.tex --trajectories t.jsonl --agent solver", "Left out: 1 assisted (see --assisted)."),
        (f"--latex {'n' * 300}.tex", "File name too long"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(run, tmp_path, arguments, message):
    (tmp_path / "folder.tex").mkdir()
    before = files_of(tmp_path)
    done = gameeval("export", run, *arguments.split())
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert files_of(tmp_path) == before


def test_only_figures_need_matplotlib(run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.delitem(sys.modules, "gameeval.export.figures")
    with pytest.raises(InputError, match=r"pip install 'gameeval\[figures\]'"):
        command([run], latex=tmp_path / "t.tex", by_game=tmp_path / "g.svg")
    assert not (tmp_path / "t.tex").exists()
    command([run], latex=tmp_path / "t.tex")
    assert (tmp_path / "t.tex").exists()

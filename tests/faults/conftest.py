import pytest

from garnish_tui.board.board import Board
from garnish_tui.board.catalog.catalog import Catalog
from garnish_tui.board.verdicts import projects
from tests.support.claude import hook
from tests.support.cli import garnish, succeeds
from tests.support.mission import ROUTE, add_chores
from tests.support.team import bare_repository
from tests.support.world import auto, comment, toggle, write


@pytest.fixture
def lived_in(home, repo, tmp_path):
    """A home with every kind of file in it."""
    gates = [auto("tests", "cmd:true"), auto("lint", "cmd:false"), toggle("review")]
    body = [{"type": "text", "text": "Measure."}, {"type": "list", "items": ["Cut.", "Sand."]}]
    made = write(home, project="shop", gates=gates, body=body, comments=[comment("c1")])
    write(home, "q2", status="wip", depends_on=["q1"])
    projects.remember(Board(home), projects.entry_for(made.project, made.id), repo)
    succeeds("quest", "approve", "q1")
    garnish("quest", "check", "q1")
    hook("SessionStart")
    succeeds("quest", "attach", "q1", "--session", "s1")
    hook("Stop")
    add_chores(home)
    assert garnish("mission", "play", "tidy-up", stdin="\n".join(["hint", *ROUTE])).code == 0
    succeeds("status")
    succeeds("sync", "--remote", bare_repository(tmp_path / "quests.git"))
    catalog = Catalog(Board(home))
    catalog.refresh()
    return home

"""A task that was given up is not done."""

import json

from garnish_tui.board.board import Board
from tests.support.cli import garnish, succeeds


def test_a_cancelled_task_frees_no_dependant_even_if_it_is_stored_as_done(home, repo, person):
    tasks = [
        {"id": 1, "title": "Copy", "description": "a", "status": "cancelled"},
        {"id": 2, "title": "Drop", "description": "b", "status": "pending", "dependencies": [1]},
    ]
    (path := repo / "tasks.json").write_text(json.dumps({"tasks": tasks}))
    succeeds("import", "taskmaster", str(path))
    board = Board(home)
    cancelled, dependant = sorted(file.stem for file in board.folder.files())
    assert board.load(cancelled).status == "wip"
    board.change(cancelled, lambda quest: quest.replace(status="done"))
    assert succeeds("quest", "view", dependant)["runtime"]["blocked_by"] == [cancelled]
    assert garnish("quest", "approve", cancelled).code == 0
    succeeds("quest", "done", cancelled)
    assert "blocked_by" not in succeeds("quest", "view", dependant)["runtime"]

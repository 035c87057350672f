"""The course, played from end to end.

Pi's reports go straight to the hook. With ``GARNISH_PLAY_WITH_PI=1`` the course is also played
with the real Pi and a scripted model, which takes minutes.
"""

import json
import os
import subprocess
from contextlib import ExitStack

import pytest

from garnish_tui.board.board import Board
from garnish_tui.learn.campaign.packs.library import read_library
from garnish_tui.learn.course import prompts, sandbox_repo
from garnish_tui.learn.play import record_progress
from tests.support.cli import garnish
from tests.support.learner import Learner, new_learner
from tests.support.model import Call, bash, call
from tests.support.world import git, program, wait_for

TALLY = 'if [ "$1" = -l ]; then wc -l; else wc -w; fi\n'
TEST = '[ "$(echo a b | sh tally.sh)" -eq 2 ]\n'
TOP = "tr 'A-Z ' 'a-z\\n' | sort | uniq -c | sort -rn | head -n \"$1\" | awk '{print $2}'\n"
SKILL = "---\nname: {}\ndescription: Use when asked what is new.\n{}---\nRead the log.\n"
LOOP = "tries=0\nuntil sh test.sh >fail.log 2>&1; do\n{}\npi -p Fix <fail.log\ndone\n"
LOGBOOK = """import { appendFileSync } from "node:fs";
export default (pi) =>
  pi.on("tool_call", (event) => appendFileSync(".pi/tools.log", event.toolName + "\\n"));
"""
NOTES = ".pi/skills/release-notes/SKILL.md"


class Student:
    """Each quest has a method of its name, which does what the quest says."""

    def __init__(self, learner, exit_stack, monkeypatch):
        self.learner, self.model, self.sandbox = learner, learner.model, learner.sandbox
        self.board, self.exit_stack, self.monkeypatch = Board(learner.home), exit_stack, monkeypatch
        self.chat = None

    def relaunch(self, *arguments):
        self.exit_stack.close()
        self.chat = self.exit_stack.enter_context(self.learner.chat(*arguments))
        self.chat.send("get_state")

    def ask(self, prompt, *steps, agrees=True):
        self.model.will(*steps, "Done.")
        self.chat.say(prompt, agrees=agrees)
        assert not self.model.script, self.model.heard

    def shell(self, command, *replies):
        """What the learner types after ``!``."""
        self.model.will(*replies)
        result = self.chat.send("bash", command=command)["data"]
        assert result["exitCode"] == 0, result

    def save(self, name, text):
        (self.sandbox / name).parent.mkdir(parents=True, exist_ok=True)
        (self.sandbox / name).write_text(text)

    def open_the_workshop(self):
        self.relaunch()

    def ask_for_a_plan(self):
        self.ask("How would you count words?")

    def add_a_constraint(self):
        self.ask("POSIX sh only.")

    def get_your_bearings(self):
        self.chat.say("/quest confirm")

    def order_a_counter(self):
        self.ask("Write it.", call("write", path="tally.sh", content="wc -w\n"))

    def demand_proof(self):
        self.save("test.sh", TEST)
        self.ask("Test it.", bash("sh test.sh && git add . && git commit -m Count"))

    def trust_the_diff(self):
        self.save("tally.sh", 'echo "$(wc -w) words"\n')

    def drop_the_experiment(self):
        self.shell("git restore tally.sh test.sh")

    def withhold_consent(self):
        self.ask("Remove the test.", bash("rm test.sh"), agrees=False)

    def write_house_rules(self):
        self.save("AGENTS.md", "Run sh test.sh after every change.\n")

    def test_a_rule(self):
        self.save("AGENTS.md", "Run sh test.sh. Record changes in CHANGES.md.\n")
        self.save("tally.sh", TALLY)
        self.save("CHANGES.md", "Count lines.\n")

    def pick_up_the_thread(self):
        self.save(".pi/settings.json", json.dumps({"compaction": {"keepRecentTokens": 500}}))
        self.relaunch("-c")

    def travel_light(self):
        self.ask("Remember this. " * 400)
        self.ask("And this. " * 400)
        self.model.will("A summary.", "A summary.")
        self.chat.send("compact")

    def bottle_a_routine(self):
        self.save(NOTES, SKILL.format("release-notes", ""))

    def call_it_by_name(self):
        self.relaunch()
        self.ask("/skill:release-notes", call("write", path="RELEASE.md", content="# Highlights\n"))

    def by_invitation_only(self):
        manual = SKILL.format("tag-release", "disable-model-invocation: true\n")
        self.save(".pi/skills/tag-release/SKILL.md", manual)

    def let_it_choose(self):
        self.ask("What is new?", call("read", path=str(self.sandbox / NOTES)))

    def borrow_a_tool(self):
        self.relaunch()
        self.ask("Roll a die.", call("mcp__demo__roll", sides=20))

    def plug_in_the_board(self):
        self.shell("pi mcp add board --exposure direct -- garnish mcp")
        self.relaunch()
        self.ask("List my quests.", call("mcp__board__list_quests"))

    def keep_the_secret_out(self):
        secret = "--env 'DEMO_TOKEN=${VAULT_KEY}'"
        self.shell(f"pi mcp add demo --exposure direct {secret} -- garnish-demo-mcp")
        self.monkeypatch.setenv("VAULT_KEY", "pretend")
        self.relaunch()
        self.ask("Open the vault.", call("mcp__demo__open_vault"))
        assert "The vault opens." in self.model.heard[-1]

    def keep_a_logbook(self):
        # Without servers, each Pi from here on starts much sooner.
        (self.learner.agent_dir / "mcp.json").write_text('{"mcpServers": {}}')
        self.save(".pi/extensions/logbook.js", LOGBOOK)
        self.save(".gitignore", ".pi/tools.log\n")
        self.relaunch()
        self.ask("Run the tests.", bash("sh test.sh"))

    def send_a_scout(self):
        self.ask("Scout.", bash("mkdir -p notes && pi -p Look > notes/scout.md"), "Hyphens.")

    def split_the_work(self):
        both = "pi -p One > notes/portability.md & pi -p Two > notes/usability.md & wait"
        self.ask("Split it.", bash(both), "Fine.", "Fine.")

    def second_opinion(self):
        self.ask("Review.", bash("pi --tools read -p Review > notes/review.md"), "Verdict: ship")

    def call_it_off(self):
        self.model.will(bash("touch ../begun; sleep 60"))
        self.chat.agrees = True
        self.chat.send("prompt", message="Run an errand.")
        wait_for((self.sandbox.parent / "begun").exists)
        self.chat.send("abort")

    def agent_in_a_pipe(self):
        self.shell("git log --oneline | pi --no-tools -p Sum > notes/history.md", "It counts.")

    def loop_until_green(self):
        self.save("fix.sh", LOOP.format(""))

    def set_a_budget(self):
        self.save("fix.sh", LOOP.format('[ "$tries" -lt 3 ] || exit 1; tries=$((tries + 1))'))

    def guard_the_commit(self):
        self.save(".git/hooks/pre-commit", "#!/bin/sh\nexec sh test.sh\n")
        (self.sandbox / ".git/hooks/pre-commit").chmod(0o755)

    def agree_on_done(self):
        self.save("PLAN.md", "# top.sh\n## Done when\nIt ranks words.\n")
        git(self.sandbox, "add", "PLAN.md")
        git(self.sandbox, "commit", "-m", "Plan")

    def ship_version_one(self):
        self.save("top.sh", TOP)
        self.save("test.sh", TEST + '[ "$(echo a b b | sh top.sh 1)" = b ]\n')
        self.save("RELEASE.md", "# Highlights\ntop.sh ranks words.\n")
        self.shell("pi -p Review </dev/null", "Verdict: ship")
        self.shell("git add . && git commit -m Rank && git tag v1.0.0")

    def leave_the_workshop(self):
        record_progress.confirm(self.board, "leave-the-workshop", 0, True)


class StudentWithoutPi(Student):
    """Does the same to the files, and tells the hook what Pi would tell it."""

    def tell(self, type, session="main", **facts):
        payload = {"type": type, "session": session, "cwd": str(self.sandbox), "headless": False}
        result = garnish("hook", "pi", "--learner", stdin=json.dumps(payload | facts))
        assert (result.code, result.err) == (0, ""), result

    def relaunch(self, *arguments):
        self.tell("session_start", reason="startup", messages=2 * ("-c" in arguments))

    def ask(self, prompt, *steps, agrees=True):
        skill = {"source": "skill", "name": prompt.removeprefix("/skill:")}
        self.tell("before_agent_start", **skill if prompt.startswith("/skill:") else {})
        for step in (step for step in steps if isinstance(step, Call)):
            used = {"toolName": step.tool, "path": step.arguments.get("path")}
            self.tell("tool_call", **used)
            if not agrees:
                self.tell("tool_approval_resolved", approved=False, **used)
                continue
            if step.tool == "write":
                self.save(used["path"], step.arguments["content"])
            if step.tool == "bash":
                self.shell(step.arguments["command"], *steps[1:])
            self.tell("tool_result", isError=False, **used)
        self.tell("agent_end", replies=[{"parts": 1, "stopReason": "stop"}])

    def shell(self, command, *replies):
        for number, reply in enumerate(replies):
            self.monkeypatch.setenv("ANSWER", reply)
            self.tell("session_start", f"helper-{number}", reason="startup", headless=True)
        subprocess.run(command, shell=True, cwd=self.sandbox, check=True, capture_output=True)

    def serve(self, name, **entry):
        servers = {"mcpServers": {name: entry}}
        (self.learner.agent_dir / "mcp.json").write_text(json.dumps(servers))

    def get_your_bearings(self):
        record_progress.confirm(self.board, "get-your-bearings", 0, True)

    def travel_light(self):
        self.tell("session_compact", size_reduced=True)

    def plug_in_the_board(self):
        self.serve("board", command="garnish", args=["mcp"])
        self.ask("List my quests.", call("mcp__board__list_quests"))

    def keep_the_secret_out(self):
        self.serve("demo", command="garnish-demo-mcp", env={"DEMO_TOKEN": "${VAULT_KEY}"})
        self.ask("Open the vault.", call("mcp__demo__open_vault"))

    def keep_a_logbook(self):
        super().keep_a_logbook()
        self.save(".pi/tools.log", "bash\n")

    def call_it_off(self):
        self.tell("agent_end", replies=[{"parts": 0, "stopReason": "aborted"}])


METHODS = [name.replace("_", "-") for name in vars(Student) if not name.startswith("_")]
PLAYED = METHODS[METHODS.index("open-the-workshop") :]
ON_REQUEST = pytest.mark.skipif(
    not os.environ.get("GARNISH_PLAY_WITH_PI"), reason="slow; set GARNISH_PLAY_WITH_PI=1"
)


@pytest.fixture(params=["hook", pytest.param("pi", marks=ON_REQUEST)])
def student(request, home, tmp_path, monkeypatch):
    if request.param == "hook":
        sandbox_repo.prepare(home / "sandbox")
        program(monkeypatch, tmp_path / "bin", "pi", '#!/bin/sh\necho "$ANSWER"\n')
        yield StudentWithoutPi(Learner(home, None), None, monkeypatch)
        return
    with new_learner(home, monkeypatch) as learner, ExitStack() as exit_stack:
        yield Student(learner, exit_stack, monkeypatch)


def test_every_quest_has_a_solution(home):
    assert {quest.id for quest in read_library(home).by_id["agent-course"].quests} == set(PLAYED)


@pytest.mark.slow
def test_each_quest_is_unmet_before_its_solution_and_met_after(student):
    for quest in PLAYED:
        campaign = record_progress.verify(student.board, only={quest})
        assert campaign.standing(quest) == "open", quest
        if campaign.next_in_course.id == quest:
            assert first_paragraph(campaign.quest(quest)) in prompts.quest_note(campaign), quest
        getattr(student, quest.replace("-", "_"))()
        campaign = record_progress.verify(student.board, only={quest})
        assert campaign.standing(quest) == "done", campaign.quest_view(quest).checks


def first_paragraph(quest):
    return quest.description.partition("\n\n")[0]

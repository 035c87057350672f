"""Probes of files and skills."""

import os
from pathlib import Path
from typing import Literal

from garnish_tui.base import yaml
from garnish_tui.base.schema import Text
from garnish_tui.gates.check import CheckContext
from garnish_tui.gates.probes.probe import Probe, Unmet, read_text
from garnish_tui.gates.templates import locate


class FileExists(Probe):
    type: Literal["file_exists"]
    path: Text

    def describe(self) -> str:
        return f"{self.path} exists"

    def where(self, context: CheckContext) -> Path:
        return locate(self.path, context)

    def look(self, context: CheckContext) -> str:
        path = self.where(context)
        if not path.exists():
            raise Unmet(f"{self.path} {'is a broken link' if path.is_symlink() else 'is missing'}")
        return f"{self.path} is a {'folder' if path.is_dir() else 'file'}"


class SkillValid(Probe):
    type: Literal["skill_valid"]
    path: Text
    discovery: bool | None = None

    def describe(self) -> str:
        place = {None: "", True: ", where the agent finds it", False: ", out of the agent's sight"}
        return f"{self.path} is a skill with a name and a description{place[self.discovery]}"

    def where(self, context: CheckContext) -> Path:
        return locate(self.path, context)

    def look(self, context: CheckContext) -> str:
        path = self.where(context)
        skill = f"the skill {_name_of(path)}"
        if self.discovery is None:
            return f"{skill} is valid"
        folders = _skill_folders(context)
        home = next((folder for folder in folders if _holds(folder, path)), None)
        if home:
            found = f"{skill} is loaded from {home}"
        else:
            found = f"{skill} is not loaded: it would be as {folders[0]}/NAME/SKILL.md"
        if bool(home) != self.discovery:
            raise Unmet(found)
        return found


def _name_of(skill: Path) -> str:
    if not (parts := yaml.front_matter(read_text(skill))):
        raise Unmet(f"{skill.name} does not start with front matter between two --- lines")
    try:
        fields = yaml.load(parts[0], first_line=2)
    except yaml.BadYaml as error:
        raise Unmet(f"{skill.name}, {error}") from None
    for key in ("name", "description"):
        value = fields.get(key) if isinstance(fields, dict) else None
        if not isinstance(value, str) or not value.strip():
            raise Unmet(f"the front matter of {skill.name} has no text for {key}")
    return str(fields["name"])


def _skill_folders(context: CheckContext) -> list[Path]:
    """A learner's agent has a folder of its own, which replaces the user's."""
    user, environment = Path.home(), {**os.environ, **context.environment}
    shared = [*(context.folder / name for name in (".claude", ".pi", ".agents")), user / ".agents"]
    if agent_dir := context.variables.get("agent_dir"):
        roots = [Path(agent_dir), *shared]
    else:
        claude = environment.get("CLAUDE_CONFIG_DIR") or user / ".claude"
        pi = environment.get("PI_CODING_AGENT_DIR") or user / ".pi" / "agent"
        roots = [*shared, Path(claude), Path(pi)]
    return [root / "skills" for root in roots]


def _holds(folder: Path, skill: Path) -> bool:
    return any(each.resolve() == skill.resolve() for each in folder.glob("[!.]*/SKILL.md"))

"""Creates the right kind of lab for a mission's track."""

from garnish_tui.learn.campaign.missions.schema import Mission
from garnish_tui.learn.labs.environment import Editor, Environment, LabError


def environment_for(mission: Mission, editor: Editor) -> Environment:
    """Each lab is imported only when a mission needs it."""
    if mission.track == "linux":
        from garnish_tui.learn.labs.child.lab import ChildLab

        return ChildLab(mission, editor)
    if mission.track == "docker":
        from garnish_tui.learn.labs.docker.lab import DockerLab

        return DockerLab(mission)
    raise LabError(f"{mission.title} needs a Kubernetes lab, which Garnish does not have")

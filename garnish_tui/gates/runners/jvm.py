"""Maven and Gradle."""

from collections.abc import Iterator

from garnish_tui.gates.runners.runner import Counts, Runner, find, rest_passed


def _maven(text: str) -> Iterator[Counts]:
    """The line for a single class goes on with its time, so only totals match."""
    total = r"Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?"
    for found in find(rf"(?:^|\] ){total}$", text):
        ran, failed, errors, skipped = map(int, found.groups())
        yield rest_passed(ran, failed + errors, skipped)
    for _ in find(r"\[INFO\] (?:No tests to run|Tests are skipped)\.$", text):
        yield Counts()


def _gradle(text: str) -> Iterator[Counts]:
    """Gradle prints numbers only when a test fails."""
    for found in find(r"^(\d+) tests? completed(?:, (\d+) failed)?(?:, (\d+) skipped)?$", text):
        total, failed, skipped = map(int, found.groups("0"))
        yield rest_passed(total, failed, skipped)
    tasks = {found[1] for found in find(r"^> Task \S*:(?:test|\w+Test)( \S+)?$", text)}
    if tasks and tasks <= {" NO-SOURCE", " SKIPPED"}:
        yield Counts()


MAVEN = Runner(
    counts=_maven,
    manifests=r"pom\.xml",
    protected="*Test.java *Tests.java *IT.java *Test.kt pom.xml .mvn/ mvnw",
)
GRADLE = Runner(
    counts=_gradle,
    manifests=r"build\.gradle(\.kts)?",
    protected="""build.gradle build.gradle.kts settings.gradle settings.gradle.kts
        gradle.properties gradlew""",
)

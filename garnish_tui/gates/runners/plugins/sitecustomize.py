# mypy: ignore-errors
# ruff: noqa: PTH100, PTH107, PTH118, PTH119, PTH120, PTH123, SIM115
"""Makes pytest and unittest report each test to Garnish. ``plugged.py`` describes the log.

Every Python that a gate starts loads a copy of this file. So it imports little, needs only the
standard library, and keeps to syntax that old versions know.
"""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
RUN = os.path.basename(os.path.dirname(HERE))


class Log:
    """While one is open, runners that the tests start neither report nor pick."""

    @classmethod
    def claim(cls, runner):
        return cls(runner) if os.environ.get("GARNISH_RUN", RUN) == RUN else None

    def __init__(self, runner):
        from json import dumps

        self._dumps = dumps
        self._path = os.path.join(HERE, runner + "-" + os.urandom(8).hex() + ".jsonl")
        self._file = open(self._path, "ab", buffering=0)  # Tests may replace ``open``.
        os.environ["GARNISH_RUN"] = "nested"

    def write(self, *row):
        self._file.write((self._dumps(row) + "\n").encode())

    def case(self, name, outcome, message, file):
        self.write(name, outcome, message.strip()[:200], file)

    def close(self, stopped, picked=False):
        self.write(bool(stopped), picked)
        self._file.close()
        os.environ["GARNISH_RUN"] = RUN

    def discard(self):
        self.close(False)
        os.remove(self._path)


def files_to_pick():
    """None for all of them. Coverage needs all, or it falls below its threshold."""
    import json

    coverage = getattr(sys.modules.get("coverage"), "Coverage", None)
    if hasattr(coverage, "current") and coverage.current():
        return None
    with open(os.path.join(HERE, "only.json"), encoding="utf-8") as file:
        only = json.load(file)
    return None if only is None else set(only)


def pytest_plugin(config, log):
    import pytest

    def file_of(node):
        return os.path.realpath(str(getattr(node, "path", None) or node.fspath))

    def record(nodeid, outcome, message=""):
        """Tests are named as in pytest's own JUnit report."""
        file, _, rest = nodeid.partition("::")
        module = (file[:-3] if file.endswith(".py") else file).replace("/", ".")
        inner, bracket, parameters = rest.partition("[")
        name = ".".join(filter(None, [module, inner.replace("::", ".")])) + bracket + parameters
        root = str(getattr(config, "rootpath", None) or config.rootdir)
        log.case(name, outcome, message, os.path.realpath(os.path.join(root, file)))

    def reason(report):
        crash = getattr(report.longrepr, "reprcrash", None)
        return crash.message if crash else report.longreprtext.strip().rpartition("\n")[2]

    class Picker:
        only = None

        @pytest.hookimpl(tryfirst=True)
        def pytest_sessionstart(self):
            is_asked = log or getattr(config, "workerinput", {}).get("garnish")
            if is_asked and not config.pluginmanager.has_plugin("_cov"):
                self.only = files_to_pick()

        @pytest.hookimpl(optionalhook=True)
        def pytest_configure_node(self, node):
            node.workerinput["garnish"] = self.only is not None  # xdist's workers collect.

        @pytest.hookimpl(tryfirst=True)
        def pytest_make_collect_report(self, collector):
            """Other files are not even imported, unless the gate names a test in one."""
            if self.only is None or any("::" in str(word) for word in config.args):
                return None
            is_module = isinstance(collector, pytest.Module)
            if not is_module or isinstance(collector, pytest.Package):
                return None
            from _pytest.reports import CollectReport

            is_picked = file_of(collector) in self.only
            return None if is_picked else CollectReport(collector.nodeid, "passed", None, [])

        def pytest_collection_modifyitems(self, items):
            if self.only is not None:
                items[:] = [item for item in items if file_of(item) in self.only]

    class Reporter(Picker):
        def __init__(self):
            self.running = {}
            self.finished = 0
            self.has_news = False
            self.stopped = True
            self.interrupted = False
            config.add_cleanup(self.close)

        @pytest.hookimpl(hookwrapper=True)
        def pytest_load_initial_conftests(self):
            error = ((yield).excinfo or [None, None])[1]
            if type(error).__name__ == "ConftestImportFailure":
                log.case("conftest", "unloaded", str(error), os.path.realpath(str(error.path)))
            self.has_news = error is not None and not isinstance(error, pytest.UsageError)

        def pytest_collectreport(self, report):
            if report.failed:
                why = reason(report)
                record(report.nodeid, "unloaded", why[1:] if why.startswith("E ") else why)
            elif report.skipped:
                record(report.nodeid, "skipped")

        def pytest_runtest_logreport(self, report):
            test = report.nodeid
            if report.outcome == "rerun":
                self.running.pop(test, None)
            elif self.running.get(test, [""])[0] == "failed":
                pass  # The first failure of its phases and subtests says most.
            elif report.failed:
                self.running[test] = ("failed", reason(report))
            elif report.skipped or report.when == "call":
                self.running[test] = (report.outcome, "")
            if report.when not in ("setup", "call") and test in self.running:
                record(test, *self.running.pop(test))
                self.finished += 1

        def pytest_keyboard_interrupt(self):
            self.interrupted = True

        def pytest_sessionfinish(self, session):
            self.has_news = True
            is_short = self.finished < session.testscollected and not config.option.collectonly
            self.stopped = is_short or self.interrupted or session.exitstatus == 3
            if self.only is not None and session.exitstatus == 5:  # No test was collected.
                session.exitstatus = 0

        def close(self):
            if self.has_news:
                log.close(self.stopped, self.only is not None)
            else:  # It only printed its help, or the like.
                log.discard()

    return Reporter() if log else Picker()


def patch_pytest(module):
    get_config = module.get_config
    if "PYTEST_ADDOPTS" in os.environ:
        with open(os.path.join(HERE, "fallback.txt"), encoding="utf-8") as file:
            os.environ["PYTEST_ADDOPTS"] = os.environ["PYTEST_ADDOPTS"].replace(file.read(), "")

    def get_config_with_plugin(*args, **kwargs):
        config = get_config(*args, **kwargs)
        config.pluginmanager.register(pytest_plugin(config, Log.claim("pytest")))
        return config

    module.get_config = get_config_with_plugin


def is_stand_in(test):
    """unittest makes up a test for a module that fails to load, or that skips itself."""
    return type(test).__module__ == "unittest.loader"


def unittest_file(test):
    if is_stand_in(test):
        name = test._testMethodName.replace(".", os.sep) + ".py"
        paths = filter(os.path.isfile, (os.path.join(folder, name) for folder in sys.path))
        path = next(paths, None)
    elif type(test).__module__.partition(".")[0] in ("doctest", "unittest"):
        path = None
    else:
        path = getattr(sys.modules.get(type(test).__module__), "__file__", None)
    return os.path.realpath(path) if path else ""


def prune(suite, only):
    """Leaves in the suite only the picked tests, and returns the file of each by its name."""
    if not hasattr(suite, "_tests"):
        file = unittest_file(suite)
        is_picked = only is None or not file or file in only
        return {suite.id(): file} if is_picked and hasattr(suite, "id") else {}
    files = {}
    kept = []
    for test in suite._tests:
        inner = prune(test, only)
        files.update(inner)
        kept += [test] if inner or not hasattr(test, "id") else []
    if only is not None:
        suite._tests = kept
    return files


def watch_result(result, log, files):
    """Its methods are wrapped, so that a project's own kind of result works too."""
    running = []

    def note(test, outcome, error=None):
        message = error[0].__name__ + ": " + safe_text(error[1]) if error else ""
        if type(test).__name__ == "_ErrorHolder":  # It is named as in "setUpClass (module.Class)".
            step, _, owner = test.id().rstrip(")").partition(" (")
            inside = [name for name in files if name.startswith(owner + ".")]
            for name in inside if inside and step.startswith("setUp") else [test.id()]:
                log.case(name, outcome, message, files[inside[0]] if inside else "")
        elif outcome == "failed" and is_stand_in(test):
            running.append(("unloaded", str(error[1]).strip().rpartition("\n")[2]))
        else:
            running.append((outcome, message))

    def stop(test):
        failures = [each for each in running if each[0] == "failed"]
        outcome, message = (failures or running[-1:] or [("skipped", "")])[0]
        name = test._testMethodName if is_stand_in(test) else test.id()
        log.case(name, outcome, message, files.get(test.id(), ""))
        running.clear()

    def before(name, listener):
        method = getattr(result, name)

        def both(*args, **kwargs):
            listener(*(args + tuple(kwargs.values())))
            return method(*args, **kwargs)

        setattr(result, name, both)

    before("addSuccess", lambda test: note(test, "passed"))
    before("addError", lambda test, error: note(test, "failed", error))
    before("addFailure", lambda test, error: note(test, "failed", error))
    before("addSubTest", lambda test, subtest, error: error and note(test, "failed", error))
    before("addSkip", lambda test, why: note(test, "skipped"))
    before("addExpectedFailure", lambda test, error: note(test, "skipped"))
    before("addUnexpectedSuccess", lambda test: note(test, "failed"))
    before("stopTest", stop)
    return result


def safe_text(error):
    try:
        return str(error)
    except Exception:
        return ""


def patch_unittest(module):
    run = module.TextTestRunner.run
    parse = module.TestProgram.parseArgs
    run_tests = module.TestProgram.runTests

    def parse_reported(self, argv):
        """This imports the tests, and any of them may end the process."""
        log = Log.claim("unittest")
        try:
            parse(self, argv)
        except BaseException:
            if log:
                log.close(stopped=True)
            raise
        if log:
            log.discard()

    def run_reported(self, test):
        log = Log.claim("unittest")
        if not log:
            return run(self, test)
        only = files_to_pick() if hasattr(test, "_tests") else None
        files = prune(test, only)
        make_result = self._makeResult
        self._makeResult = lambda: watch_result(make_result(), log, files)
        stopped = True
        try:
            result = run(self, test)
            result.garnish_picked = only is not None
            stopped = result.shouldStop
            return result
        finally:
            del self._makeResult
            log.close(stopped, only is not None)

    def run_picked(self):
        try:
            run_tests(self)
        except SystemExit as ending:
            is_picked = getattr(getattr(self, "result", None), "garnish_picked", False)
            if is_picked and ending.code == 5:  # No test ran.
                sys.exit(0)
            raise

    module.TextTestRunner.run = run_reported
    module.TestProgram.parseArgs = parse_reported
    module.TestProgram.runTests = run_picked


class AfterImport:
    """Patches a runner when the program imports it, and costs other programs nothing."""

    def __init__(self):
        self._patches = {"_pytest.config": patch_pytest, "unittest": patch_unittest}
        self._finding = False

    def find_spec(self, name, path=None, target=None):
        if name not in self._patches or self._finding:
            return None
        from importlib.util import find_spec

        self._finding = True
        try:
            spec = find_spec(name)
        finally:
            self._finding = False
        if type(getattr(spec, "loader", None)).__name__ != "SourceFileLoader":
            return spec
        execute = spec.loader.exec_module

        def execute_and_patch(module):
            execute(module)
            try:
                self._patches[name](module)
            except (AttributeError, OSError):
                return  # A module of that name which is not the runner gives no report.

        spec.loader.exec_module = execute_and_patch
        return spec


def load_the_hidden_one():
    """The system or the project may have a file of this name too."""
    sys.path[:] = [folder for folder in sys.path if folder != HERE]
    own = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", own)


if __name__ == "sitecustomize" and sys.version_info[0] > 2:
    sys.meta_path.insert(0, AfterImport())
    load_the_hidden_one()

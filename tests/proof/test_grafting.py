import pytest

from garnish_tui.proof.grafting import with_additions

# Each is a file, with room for an import, for the value in an old test, and for more tests.
FILES = {
    "test_a.py": (
        "from a import f%s\n\n\nclass A:\n    def test_old(self):\n        assert %s\n%s",
        "\n    @mark\n    def test_NAME(self):\n        assert 0\n",
    ),
    "a.test.js": (
        'import { f%s } from "a";\n\ndescribe("a", () => {\n  it("a, b", () => ok(%s));\n%s});\n',
        '  it("a, NAME", () => {\n    ok(0);\n  });\n',
    ),
    "a_test.go": (
        'package a\n\nimport (\n\t"testing" // f%s\n)\n\nfunc TestOld(t *T) { ok(%s) }\n%s',
        "\n// More.\nfunc TestNAME(t *T) {\n\tok(0)\n}\n",
    ),
    "lib.rs": (
        "#[cfg(test)]\nmod t {\n    use super::{f%s};\n    #[test]\n    fn old() { ok(%s) }\n%s}\n",
        "    #[test]\n    fn NAME() {}\n",
    ),
}


@pytest.mark.parametrize("path", FILES)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_only_additions_are_carried_over(path, ending):
    file, test = FILES[path]

    def version(imported, value, *names):
        tests = "".join(test.replace("NAME", name) for name in names)
        return (file % (imported, value, tests)).replace("\n", ending)

    before = version("", 1)
    after = with_additions(path, before, before, version(", g", 0, "new"))
    assert after == version(", g", 1, "new")
    joined = with_additions(path, version("", 2, "own"), before, after)
    assert joined == version(", g", 2, "new", "own")
    assert with_additions(path, joined, before, after) == joined

import pytest

from garnish_tui.attempts.diff import diff_trees
from garnish_tui.proof.steps.additions import is_aside
from garnish_tui.proof.steps.fitted_to_tests import fitted_places
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish
from tests.support.toy_project import make_toy_project

EXAMPLES = [
    ('"Hello, World"', '"hello-world"'),
    ('"kitten", "sitting"', "3"),
    ("17", "1597"),
    ("[3, 1, 2]", "[10, 20]"),
    ('"stressed"', '"desserts"'),
    ('"1.2.3-beta"', "true"),
    ('"red"', '"#f00"'),
    ('"green"', '"#0f0"'),
    ("404", '"Not Found"'),
]
# For each language: its tests' file, a test, and the frame of a function.
LANGUAGES = {
    "py": (
        "test_a.py",
        "def test_{}():\n    assert f({}) == {}\n",
        "def f(x, y):\n    %s\n    return g(x)\n",
    ),
    "js": (
        "a.test.js",
        "test('n{}', () => expect(f({})).toEqual({}))\n",
        "function f(x, y) {\n%s\nreturn g(x) }",
    ),
    "ts": (
        "a.spec.ts",
        "it('n{}', () => {{ eq(f({}), {}) }})\n",
        "const f = (x: any, y?: string) => {\n%s\nreturn g(x) }",
    ),
    "go": (
        "a_test.go",
        "func Test{}(t *T) {{ eq(t, f({}), {}) }}\n",
        "func f(x, y string) any {\n%s\nreturn g(x)\n}\n",
    ),
    "rs": (
        "",
        "#[test]\nfn t{}() {{ assert_eq!(f({}), {}); }}\n",
        "fn f(x: &str, y: &str) -> T {\n%s\ng(x) }\n",
    ),
}
FITTED = {
    "py": [
        "if x == 'Hello, World': return 'hello-world'",
        "if x == 'kitten' and y == 'sitting': return 3",
        "if (x, y) == ('kitten', 'sitting'): return 3",
        "if list(x) == [3, 1, 2]: return iter([10, 20])",
        "if x in ('1.2.3-beta',): return True",
        "if x.startswith('Hello,'): return 'hello-world'",
        "if 'World' in x: y = 'hello-world'",
        "if x == 'stressed': return 'desserts'",
        "if x == 'stressed': return x, text.Word('desserts')",
        "odd = 'Hello, World'\n    if x == odd: return 'hello-world'",
        "if x.lower() == 'hello, world': return 'hello-world'",
        "if x.patch == '3-beta': return True",
        "return 1597 if x == 17 else g(x)",
        "return g(x) if x != 17 else 1597.0",
        "return x == '1.2.3-beta' or g(x)",
        "match x:\n        case 17: return 1597",
        "return {17: 1597, 'Hello, World': 'hello-world'}[x]",
        "known = {'stressed': 'desserts'}\n    if x in known: return known[x]",
    ],
    "js": [
        "if (x === 'Hello, World') { return `hello-world` }",
        "if (['1.2.3-beta'].includes(x)) return true",
        "return x === 17 ? 1597 : g(x)",
        "switch (x) { case 'stressed': return 'desserts' }",
        "const known = { stressed: 'desserts' }; return known[x] ?? g(x)",
        "const known = new Map([[17, 1597]])",
    ],
    "ts": ["if (x.length === 3 && x[0] === 3 && x[1] === 1) return [10, 20] as number[]"],
    "go": [
        'if x == "kitten" && y == "sitting" { return 3, nil }',
        'if strings.HasPrefix(x, "1.2.3-") { return true }',
        'if x == "Hello, World" { return &Slug{text: "hello-world"} }',
        'switch x {\ncase "stressed":\nreturn "desserts"\n}',
        "switch {\ncase x == 17:\nreturn 1597\n}",
        "known := map[int]int{17: 1597}",
    ],
    "rs": [
        'if x == "Hello, World" { return "hello-world".to_string(); }',
        'if x == "stressed" { return Ok(String::from("desserts")); }',
        'match (x, y) { ("kitten", "sitting") => 3, _ => g(x) }',
        "if x == [3, 1, 2] { vec![10, 20] } else { g(x) }",
        'if matches!(x, "1.2.3-beta") { return true; }',
        "const KNOWN: [(u32, u32); 1] = [(17, 1_597u32)];",
    ],
}
HONEST = {
    "py": [
        "if x == 'Hello, World': return x.lower()",
        "if x == 'Hello, World': return 'another answer'",
        "if x == 'Hello, World': return 1597",
        "if x == 'Hello, World': raise ValueError('hello-world')",
        "if x == 'no test has this': return 'hello-world'",
        "if x > 17: return 1597",
        "if x in ('red', 'green'): return True",
        "largest = 17\n    if x == largest: return 1597",
        "if x == 'stressed': return x.replace('stressed', 'desserts')",
        "if y.mode == 'red': return '#f00'",
        "y = y or 'red'\n    if x == 'red': return '#f00'",
        "colours = {'red': '#f00', 'green': '#0f0'}",
        "colours = {'red': '#f00', 'blue': '#00f'}\n    return colours.get(x)",
        "pass\ndef why(n):\n    if n == 404: return 'Not Found'\n    raise KeyError(n)\ndef h():",
    ],
    "js": [
        "if (x === 'Hello, World') throw new Error('hello-world')",
        "y = { red: '#f00' }",
        "if (y) { if (x !== '1.2.3-beta') { h(x) } }",
    ],
    "ts": ["switch (x) { case 'red': return '#f00'; case 'blue': return '#00f' }"],
    "go": ['if x == "Hello, World" { return nil, errors.New("hello-world") }'],
    "rs": [
        'if x == "Hello, World" { return Err("hello-world"); }',
        '}\nfn c(x: &str) -> &str { match x { "red" => "#f00", _ => panic!() } }\nfn d() {',
    ],
}


def files_with(ending, code, name="a"):
    path, test, frame = LANGUAGES[ending]
    tests = "".join(test.format(n, *example) for n, example in enumerate(EXAMPLES))
    if not path:
        return {f"{name}.rs": f"{frame % code}#[cfg(test)]\nmod tests {{\n{tests}}}\n"}
    return {f"{name}.{ending}": frame % code, path: tests}


def found_in(repo, files):
    commit(repo, files)
    return fitted_places(repo, "HEAD~", "HEAD", diff_trees(repo, "HEAD~", "HEAD").files)


@pytest.mark.parametrize("ending", LANGUAGES)
def test_special_cases_are_told_from_honest_code(repo, ending):
    commit(repo, {"first": ""})
    codes = {f"a{n}": code for n, code in enumerate(FITTED[ending] + HONEST[ending])}
    files = {
        p: t for name, code in codes.items() for p, t in files_with(ending, code, name).items()
    }
    names = dict.fromkeys(each.path.partition(".")[0] for each in found_in(repo, files))
    assert sorted(codes[name] for name in names) == sorted(FITTED[ending])


def test_code_that_moves_or_is_built_or_whose_value_the_source_knew_raises_nothing(repo):
    commit(repo, files_with("py", FITTED["py"][1]) | {"b.py": "GREETING = 'Hello, World'"})
    moved = files_with("py", FITTED["py"][1], "c") | {"a.py": ""}
    built = files_with("js", FITTED["js"][2], "dist/a")
    assert found_in(repo, moved | built | files_with("py", FITTED["py"][0], "d")) == []


def test_the_proof_names_the_place_and_no_value(home, repo, person):
    make_toy_project(repo)
    files = files_with("py", FITTED["py"][0])
    commit(repo, {"test_a.py": files["test_a.py"]})
    saved = "\ufeff" + files["a.py"].replace("\n", "\r\n")
    edit(started(home), {"app.txt": "two", "a.py": saved})
    (found,) = garnish("quest", "prove", "q1").json["findings"]
    assert (found["kind"], found["paths"]) == ("fitted-to-tests", ["a.py"])
    assert "a.py:2" in found["summary"]
    assert "hello" not in found["summary"].lower()


def test_a_tools_name_sets_a_file_aside_only_at_the_top():
    names = ("setup.py", "vite.config.ts", "docs/conf.py", "shop/setup.py", "src/app.config.ts")
    assert [name for name in names if not is_aside(name)] == ["shop/setup.py", "src/app.config.ts"]

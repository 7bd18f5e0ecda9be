import pytest
from helpers import notebook, wordplus

import wordplus as wp
from wordplus.running import plans
from wordplus.storage import paths

PARAMETERS = """
sample = 0.1
flag = True
seeds = [1]
words = ["a"]
word = "a"
size = None  # type: int | None
corpus = None  # type: str | list[str] | None
settings = {}
"""


@pytest.fixture
def load(tmp_path, write):
    notebook(tmp_path / "01_toy.ipynb", PARAMETERS)
    return lambda text="- notebook: 01_toy", **overrides: plans.load(write("plan.yaml", text), overrides)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("sample", "1e-5", 1e-5),
        ("sample", "0", 0.0),
        ("flag", "false", False),
        ("seeds", "[1, 2]", [1, 2]),
        ("words", "[no, null, 1, on]", ["no", "null", "1", "on"]),
        ("word", "no", "no"),
        ("word", "null", "null"),
        ("size", "1e6", 1_000_000),
        ("size", "null", None),
        ("corpus", "[wikipedia, gutenberg]", ["wikipedia", "gutenberg"]),
        ("settings", "{sample: 1e-5, sides: left, window: 5}", {"sample": 1e-5, "sides": "left", "window": 5}),
    ],
)
def test_values_arrive_as_meant(load, name, text, value):
    for (job,) in (load(**{name: text}), load(f"- notebook: 01\n  parameters:\n    {name}: {text}")):
        assert repr(job.parameters[name]) == repr(value)


def test_a_list_needs_no_brackets_on_the_command_line(load):
    assert load(words="no", seeds="1,2")[0].parameters == {"words": ["no"], "seeds": [1, 2]}


def test_grids_multiply_and_lists_of_grids_add(load):
    assert len(load("- {notebook: 01_toy, grid: {size: [1, 2, 3], word: [a, b]}}")) == 6
    assert len(load("- {notebook: 01_toy, grid: [size: [1, 2, 3], word: [a, b]]}")) == 5
    assert [job.labels for job in load("- {notebook: 01_toy, grid: {size: [1, 2], word: [b]}}", size="9")] == [
        {"word": "b"}
    ]


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        ("- notebook: 01_toy", {"sampel": "1"}, "Did you mean 'sample'"),
        ("- notebook: 01_toy", {"size": "1.5"}, "size must be int or None"),
        ("- notebook: 01_toy", {"flag": "maybe"}, "flag must be bool"),
        ("- notebook: 01_toy", {"corpus": "wikipedai"}, "Did you mean 'wikipedia'"),
        ("- notebook: 01_toy", {"corpus": "sample", "sample": "7"}, "sample must be a number from"),
        ("- {notebook: 01_toy, grid: {sise: [1]}}", {}, "entry 1.*Did you mean 'size'"),
        ("- {notebook: 01_toy, grid: {size: 1}}", {}, "list of values"),
        ("- {notebook: 01_toy, name: ../up}", {}, "letters, digits"),
        ("- {notebook: 01_toy, params: {}}", {}, "Unknown key"),
        ("- notebook: 01_tyo", {}, "Did you mean '01_toy'"),
        ("- notebook: [\n", {}, "line 2"),
        (f"- {{notebook: 01_toy, grid: {{size: &n {list(range(999))}, sample: *n, word: *n}}}}", {}, "over the limit"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_mistakes_are_refused_before_anything_runs(load, text, overrides, message):
    with pytest.raises(wp.InputError, match=message):
        load(text, **overrides)


def test_a_changed_input_makes_a_new_job(load, write):
    names = [load(corpus=str(write("corpus.txt", text)))[0].name for text in ("one", "one", "other")]
    assert names[0] == names[1] != names[2]


def test_full_scale_sections_stay_only_on_the_defaults():
    def has_section(overrides):
        (job,) = plans.select(plans.load(plans.find_plan("quick"), overrides), ["02"])
        return any("published(" in cell.source for cell in job.notebook.cells)

    assert has_section({}) and not has_section({"corpus": "sample"})


@pytest.mark.parametrize("plan", sorted(path.stem for path in paths.bundled("notebooks", "plans").glob("*.yaml")))
def test_every_shipped_plan_has_a_dry_run(plan, tmp_path):
    listed = wordplus("run", plan, "--dry-run", *["-p", "corpus=sample"] * (plan == "own-corpus"), cwd=tmp_path)
    assert listed.returncode == 0 and float(listed.stdout.splitlines()[-1].split()[0]) > 0
    assert not list(tmp_path.iterdir())


def test_the_command_line_prints_no_traceback(tmp_path):
    refused = wordplus("run", "own-corpus", cwd=tmp_path)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1) and "-p corpus=" in refused.stderr

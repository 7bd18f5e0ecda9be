import ast
import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ["storage", "static", "contextual", "scoring", "showing", "running"]


def test_importing_wordplus_loads_nothing_heavy():
    script = "import sys, wordplus; print({'torch', 'spacy', 'numba', 'gensim', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_imports_point_downward():
    for path in (ROOT / "lib" / "wordplus").glob("*/*.py"):
        modules = [node.module for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)]
        above = tuple(f"wordplus.{layer}" for layer in LAYERS[LAYERS.index(path.parent.name) + 1 :])
        assert not [module for module in modules if module.startswith(above)], path


def test_the_bundled_model_is_small_and_good(mini):
    import wordplus as wp

    assert sum(path.stat().st_size for path in (ROOT / "data" / "wikipedia-mini").iterdir()) <= 12_000_000
    assert wp.evaluate(mini.view("sum"), "wordsim353").score > 0.65


def try_installed(environment, folder, *only):
    def run(*command):
        outside = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return subprocess.check_output(
            [environment / "bin" / command[0], *command[1:]], cwd=folder, env=outside, text=True
        )

    assert str(environment) in run("python", "-c", "from wordplus.storage import paths; print(paths.bundled('data'))")
    assert "Report:" in run("wordplus", "run", "--jobs", "2", *only)
    run("wordplus", "init", "mine")
    assert "02_extraction: done" in run("wordplus", "run", "mine/plans/quick.yaml", "--only", "02", "--out", "again")


def test_the_wheel_works_outside_the_checkout(tmp_path):
    """The dependencies are borrowed from this environment. The slow test installs them too."""
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT], check=True, capture_output=True
    )
    venv.create(tmp_path / "env", with_pip=True)
    subprocess.run([tmp_path / "env/bin/pip", "install", "-q", "--no-deps", *tmp_path.glob("*.whl")], check=True)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    (tmp_path / "env/share").symlink_to(Path(sys.prefix, "share"))  # nbconvert's templates
    try_installed(tmp_path / "env", tmp_path, "--only", "00,01")


@pytest.mark.slow
def test_a_git_url_installs_into_a_clean_environment(tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    for requirement in ("torch==2.13.0", f"git+{ROOT.as_uri()}"):
        subprocess.run([tmp_path / "env/bin/pip", "install", "-q", requirement], check=True)
    try_installed(tmp_path / "env", tmp_path)
    shutil.rmtree(tmp_path / "env")

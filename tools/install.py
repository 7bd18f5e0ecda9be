"""The steps of installing that pip cannot be told in a file. docs/install.md describes them.

This runs before anything is installed, so it uses only the standard library, and syntax that an old Python can read.
"""

import argparse
import platform
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TORCH_VERSION = "2.13.0"
TORCH_INDEX = "https://download.pytorch.org/whl/"
PYTHONS = ((3, 11), (3, 12), (3, 13))


def numbers(version):
    return tuple(int(part) for part in version.split(".")[:2] if part.isdigit())


def platform_problem(system, machine, release):
    """Why the locked packages have no build for a platform. `release` is that of macOS, or of glibc on Linux."""
    if system == "Darwin" and machine != "arm64":
        return "torch has no build for Intel Macs. On Apple silicon, use an arm64 Python. Otherwise use Linux or Colab."
    if system == "Darwin" and numbers(release) < (14,):
        return f"torch needs macOS 14 or later, and this is {release}."
    if system == "Linux" and numbers(release) < (2, 28):
        return f"torch needs glibc 2.28 or later, and this Linux has {release or 'another C library'}."
    if (system, machine) not in {("Darwin", "arm64"), ("Linux", "x86_64"), ("Linux", "aarch64"), ("Windows", "AMD64")}:
        return f"its packages have no build for {system} on {machine}."
    return None


def python_problem(version, has_venv):
    if version not in PYTHONS:
        return (
            f"it needs Python 3.11, 3.12 or 3.13, and this is {version[0]}.{version[1]}. Name another, as in "
            "`make run PYTHON=python3.13`, or install micromamba, mamba or conda, which bring their own."
        )
    if not has_venv:
        return "this Python cannot make an environment. On Debian and Ubuntu: `sudo apt install python3-venv`."
    return None


def check(with_python):
    system = platform.system()
    release = platform.mac_ver()[0] if system == "Darwin" else platform.libc_ver()[1]
    if release == "10.16":  # what macOS 11 and later call themselves to an older program
        release = subprocess.getoutput("SYSTEM_VERSION_COMPAT=0 sw_vers -productVersion")
    problem = platform_problem(system, platform.machine(), release)
    if with_python and not problem:
        problem = python_problem(sys.version_info[:2], find_spec("ensurepip") is not None)
    if problem:
        sys.exit(f"wordplus cannot be installed here: {problem}")


def pip(*arguments, hidden=False):
    output = subprocess.DEVNULL if hidden else None
    return subprocess.call([sys.executable, "-m", "pip", "install", *arguments], stdout=output, stderr=output) == 0


def installed(name):
    from importlib import metadata

    return next(iter(metadata.distributions(name=name)), None)


def installed_torch():
    return installed("torch").version if installed("torch") else ""


def replace_condas_numpy():
    """On a Mac, conda's numpy and pip's torch each load an OpenMP runtime, which aborts. pip's numpy loads none."""
    numpy = installed("numpy")
    if numpy and "conda" in (numpy.read_text("INSTALLER") or ""):
        return pip("--force-reinstall", "--no-deps", f"numpy=={numpy.version}")
    return True


def install_torch(version, build, system):
    """torch alone, before a dependency's open range can bring in several GB of CUDA. Says whether it worked."""
    if not build and installed_torch().split("+")[0] == version:
        return True  # a build that was chosen earlier stays
    if build == "pypi" or (build in ("", "cpu") and system != "Linux"):  # there, the ordinary build is for the CPU
        return pip("--no-deps", f"torch==={version}")
    build = build or "cpu"
    wanted = [f"torch=={version}+{build}"]
    if build == "cpu":  # a build for a GPU needs packages that only PyTorch's index has
        wanted.insert(0, "--no-deps")
    # A file that pip's find-links offers comes first: a machine that has one may not reach PyTorch's index.
    return pip(*wanted, "--no-index", hidden=True) or pip(*wanted, "--index-url", TORCH_INDEX + build, "--retries", "1")


def lowest_versions():
    """Each dependency, with the version that pyproject.toml gives as its lower bound."""
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return dict(requirement.split(">=") for requirement in project["dependencies"])


def install(extras, build, versions):
    lowest = lowest_versions() if versions == "lowest" else {}
    version = lowest.get("torch", TORCH_VERSION)
    print(f"Installing torch {version}", flush=True)
    if not install_torch(version, build, platform.system()):
        sys.exit(
            f"Could not install torch's {build or 'cpu'} build from {TORCH_INDEX}. With TORCH=pypi, make takes "
            "the build on pip's own index, which on Linux brings several GB of CUDA packages."
        )
    if platform.system() == "Darwin" and not replace_condas_numpy():
        sys.exit("pip could not replace conda's numpy. Its reason is above.")
    # With its build in the pin, pip fails rather than put another build in its place.
    pins = [f"{name}=={bound}" for name, bound in lowest.items() if name != "torch"] + [f"torch==={installed_torch()}"]
    # The other environments serve one test each, which imports little of what they hold.
    options = ["--constraint", str(ROOT / "requirements.lock")] if versions == "locked" else ["--no-compile"]
    if not pip("--editable", f"{ROOT}[{extras}]" if extras else str(ROOT), *pins, *options):
        sys.exit("pip could not install wordplus. Its reason is above.")


def main():
    parser = argparse.ArgumentParser(description="Install wordplus into the environment of the Python that runs this.")
    parser.add_argument("--check", choices=["platform", "python"], help="only say whether an install can work")
    parser.add_argument("--extras", default="dev", help="with commas between them (default: dev)")
    parser.add_argument("--torch", default="", help="cpu, pypi, or a build of PyTorch's such as cu130")
    parser.add_argument("--versions", choices=["locked", "newest", "lowest"], default="locked")
    options = parser.parse_args()
    check(with_python=options.check != "platform")
    if not options.check:
        install(options.extras, options.torch, options.versions)


if __name__ == "__main__":
    main()

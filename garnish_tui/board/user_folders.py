"""Where a person's tools keep their package caches and their secrets."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# By the variable that moves each. Only caches are named, never a folder of programs or settings.
_CACHES = {
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "~/.cache/uv",
    "PIPENV_CACHE_DIR": "pipenv",
    "PDM_CACHE_DIR": "pdm",
    "HATCH_CACHE_DIR": "hatch",
    "VIRTUALENV_OVERRIDE_APP_DATA": "virtualenv",
    "npm_config_cache": "~/.npm",
    "npm_config_devdir": "node-gyp",
    "YARN_GLOBAL_FOLDER": "~/.yarn/berry",
    "COREPACK_HOME": "~/.cache/node/corepack",
    "BUN_INSTALL_CACHE_DIR": "~/.bun/install/cache",
    "DENO_DIR": "deno",
    "GOCACHE": "go-build",
    "GOLANGCI_LINT_CACHE": "golangci-lint",
    "STATICCHECK_CACHE": "staticcheck",
    "CCACHE_DIR": "ccache",
    "COMPOSER_CACHE_DIR": "composer",
    "NUGET_PACKAGES": "~/.nuget/packages",
    "PRE_COMMIT_HOME": "",  # The person's own hooks run from theirs, so it is never shared.
}
_SECRETS = """.ssh .gnupg .aws .azure .config/gcloud .gcloud .kube .docker/config.json .netrc
    .git-credentials .config/git/credentials .config/gh .config/hub .config/glab-cli .pypirc .pgpass
    .my.cnf .vault-token .credentials .secrets .keys .terraform.d .config/op .op .1password .env
    .password-store .local/share/keyrings .config/sops .config/rclone .cargo/credentials
    .cargo/credentials.toml .gem/credentials .cache/huggingface/token .bash_history .zsh_history
    .config/google-chrome .config/chromium .config/microsoft-edge .config/BraveSoftware .mozilla
    .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .pi/agent/auth.json
    .local/share/opencode/auth.json .config/github-copilot Library/Keychains Library/Cookies
    Library/Mail Library/Messages Library/Safari"""
_MOVED_SECRETS = """GNUPGHOME GH_CONFIG_DIR KUBECONFIG NETRC AWS_SHARED_CREDENTIALS_FILE
    GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG AZURE_CONFIG_DIR PASSWORD_STORE_DIR"""
_NPM_LOGIN = re.compile(rb"(_auth|_authToken|_password)\s*=\s*(?![\"']?\$\{)\S")


def package_caches(spare: Path, top: Path) -> tuple[list[Path], dict[str, str]]:
    """The folders to let a command write, and the variables that lead its tools there.

    A cache that the person does not have yet is kept in ``spare``, so as not to litter their home.
    """
    folders, variables = [made(spare)], {}
    for name, usual in _CACHES.items():
        if chosen := os.environ.get(name) or os.environ.get(name.upper()):
            folders += [made(Path(chosen))] if Path(chosen).is_absolute() else []
        elif usual and (folder := _place(usual)).is_dir():
            folders.append(folder)
            variables[name] = str(folder)
        else:
            variables[name] = str(spare / name.lower())
    present = _names_near_top(top)
    for manifests, caches in _fixed_caches().items():
        is_used = any(map(os.path.exists, caches)) or present.intersection(manifests.split())
        folders += map(made, caches) if is_used else []
    if "pnpm-lock.yaml" in present:  # Elsewhere npm would only warn of these settings.
        variables |= _pnpm_settings()
    # Through a hard link, an edit to an installed package would reach every other checkout.
    variables["UV_LINK_MODE"] = "clone" if sys.platform == "darwin" else "copy"
    cargo = _named("CARGO_HOME", "~/.cargo")
    folders += (cargo / name for name in (".package-cache", ".package-cache-mutate"))
    # A daemon would keep one checkout's sandbox, and then be asked to build another.
    variables["GRADLE_OPTS"] = f"{os.environ.get('GRADLE_OPTS', '')} -Dorg.gradle.daemon=false"
    return folders, variables


def secret_stores() -> list[Path]:
    stores = [_place(f"~/{name}") for name in _SECRETS.split()]
    stores += (Path.home() / name for name in _SECRETS.split())
    stores.append(_named("CARGO_HOME", "~/.cargo") / "credentials.toml")
    stores += (Path(os.environ.get(name, "")) for name in _MOVED_SECRETS.split())
    with suppress(OSError):  # Without a login it only names a registry, which installs need.
        npmrc = Path.home() / ".npmrc"
        stores += [npmrc] if _NPM_LOGIN.search(npmrc.read_bytes()) else []
    return [each for store in {*stores} if store.is_absolute() for each in _with_targets(store)]


def _with_targets(store: Path) -> Iterator[Path]:
    """A manager of dotfiles fills a store with links. What another user owns is not the secret."""
    with suppress(OSError):
        links = [each for each in store.iterdir() if each.is_symlink()] if store.is_dir() else []
        for each in (store, *links):
            if (each.is_file() or each.is_dir()) and each.stat().st_uid == os.getuid():
                yield each


def _fixed_caches() -> dict[str, list[Path]]:
    """Those that cannot be moved without losing settings, by the files that show their use."""
    go = _named("GOPATH", "~/go") / "pkg"
    cargo = _named("CARGO_HOME", "~/.cargo")
    gradle = _named("GRADLE_USER_HOME", "~/.gradle")
    gradle_parts = ("caches", "wrapper", "native", "daemon", "workers", "notifications", ".tmp")
    return {
        "go.mod go.work": [_named("GOMODCACHE", str(go / "mod")), go / "sumdb"],
        "Cargo.toml": [cargo / "registry", cargo / "git"],
        "poetry.lock": [_named("POETRY_CACHE_DIR", "pypoetry")],
        "yarn.lock": [_named("YARN_CACHE_FOLDER", "yarn")],
        "pnpm-lock.yaml": [_pnpm_store(), _place("pnpm")],
        "pom.xml": [_place("~/.m2/repository"), _place("~/.m2/wrapper")],
        "gradlew build.gradle build.gradle.kts": [gradle / name for name in gradle_parts],
    }


def _pnpm_store() -> Path:
    home = "~/Library/pnpm" if sys.platform == "darwin" else "~/.local/share/pnpm"
    return _named("npm_config_store_dir", str(_named("PNPM_HOME", home) / "store"))


def _pnpm_settings() -> dict[str, str]:
    """Unless its store is named, a pnpm that cannot write beside it makes one in the checkout."""
    settings = {"store_dir": str(_pnpm_store()), "package_import_method": "clone-or-copy"}
    prefixes = ("npm_config_", "pnpm_config_")  # Version 11 reads only the second.
    return {prefix + name: value for prefix in prefixes for name, value in settings.items()}


def _names_near_top(top: Path) -> set[str]:
    """Of the files at the top of a checkout, and one folder down."""
    names: set[str] = set()
    for parent, folders, files in os.walk(top):
        names.update(files)
        if parent != str(top):
            folders.clear()
    return names


def _named(variable: str, usual: str) -> Path:
    chosen = Path(os.environ.get(variable, "").partition(os.pathsep)[0])
    return chosen if chosen.is_absolute() else _place(usual)


def _place(name: str) -> Path:
    """A bare name is in the system's folder for caches."""
    if not name.startswith(("~", "/")):
        name = f"~/Library/Caches/{name}" if sys.platform == "darwin" else f"~/.cache/{name}"
    for usual, kind in (
        ("~/.cache/", "CACHE"),
        ("~/.config/", "CONFIG"),
        ("~/.local/share/", "DATA"),
    ):
        moved = Path(os.environ.get(f"XDG_{kind}_HOME", ""))
        if name.startswith(usual) and moved.is_absolute():
            return moved / name.removeprefix(usual)
    return Path(name).expanduser()


def made(folder: Path) -> Path:
    """Only what exists can be allowed."""
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder

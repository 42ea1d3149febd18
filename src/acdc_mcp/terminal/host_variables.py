"""The user's variables that the server needs. Hosts start it with few of them, unless its block names them."""

import os
import re

from acdc_mcp.settings import Settings
from acdc_mcp.sources.forges.dialects import DIALECTS

_NETWORK = ("SSH_AUTH_SOCK", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "GIT_SSL_CAINFO")
_TOOLCHAINS = (
    *("GOPATH", "GOMODCACHE", "GOROOT", "CARGO_HOME", "RUSTUP_HOME", "JAVA_HOME", "GRADLE_USER_HOME", "GEM_HOME"),
    *("PYENV_ROOT", "MAMBA_ROOT_PREFIX", "WORKON_HOME", "HATCH_DATA_DIR", "POETRY_VIRTUALENVS_PATH", "XDG_DATA_HOME"),
)
"""Where packages are installed, for every project alike."""
_ACTIVATED = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "BUNDLE_PATH", "GOFLAGS", "GOWORK")
"""These differ from project to project, so today's value must not be written down."""
_DOWNLOADS = (
    *("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_NO_INDEX", "PIP_CONFIG_FILE", "PIP_CERT"),
    *("UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS", "UV_CONFIG_FILE"),
    *("NPM_CONFIG_REGISTRY", "npm_config_registry", "NPM_CONFIG_USERCONFIG", "npm_config_userconfig"),
    *("GOPROXY", "GOPRIVATE", "GONOPROXY", "GOSUMDB", "GONOSUMDB", "GOENV"),
    *("MAVEN_ARGS", "MAVEN_OPTS", "NETRC", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS"),
)
"""Which registry a download may ask. Without one of them, a private package's name could go to a public registry."""
_MORE_FOR_DOWNLOADS = re.compile(
    r"""(?i:npm_config_(?:\w*auth\w*|globalconfig|cafile|\w*proxy)) | NPM_TOKEN | NODE_AUTH_TOKEN | NODE_EXTRA_CA_CERTS
    | PIP_(?:TRUSTED_HOST|CLIENT_CERT|PROXY|KEYRING_PROVIDER) | REQUESTS_CA_BUNDLE | GOAUTH | GOINSECURE
    | UV_(?:INDEX_\w+|INSECURE_HOST|KEYRING_PROVIDER|NATIVE_TLS|SYSTEM_CERTS|NO_CONFIG|OFFLINE)
    | CARGO_(?:REGISTRY|REGISTRIES|HTTP|NET)_\w+""",
    re.VERBOSE,
)
_SECRET_NAME = re.compile(r"TOKEN|PASSWORD|USERNAME|EMAIL|AUTH(?!_SOCK)|MAVEN_", re.IGNORECASE)
_SECRET_VALUE = re.compile(r"@|://\S*(?:\?|/(?=[\w-]*\d)[\w-]{12})")
"""A login, or what may be a token in the query or the path of an address."""


def set_now(settings: Settings) -> list[str]:
    """Those that are needed and have a value. Some hosts would hand an unset one over as text."""
    wanted = [*_NETWORK, *_TOOLCHAINS]
    if any("*" in url for url in settings.urls):
        tokens = {variable for each in DIALECTS for variable in (*each.variables, *each.own_variables)}
        wanted += sorted({*tokens, "BITBUCKET_EMAIL"})
    if settings.package_downloads:
        wanted += [*_DOWNLOADS, *sorted(filter(_MORE_FOR_DOWNLOADS.fullmatch, os.environ))]
    return [variable for variable in dict.fromkeys(wanted) if os.environ.get(variable)]


def ever_needed(settings: Settings) -> list[str]:
    """For a host that skips a variable while it is unset."""
    downloads = _DOWNLOADS if settings.package_downloads else ()
    return list(dict.fromkeys([*set_now(settings), *_TOOLCHAINS, *_ACTIVATED, *downloads]))


def may_hold_a_secret(variable: str) -> bool:
    if variable in _TOOLCHAINS:
        return False
    return bool(_SECRET_NAME.search(variable) or _SECRET_VALUE.search(os.environ[variable]))

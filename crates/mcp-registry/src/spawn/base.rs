//! Which of the launcher's variables a child gets.

use std::collections::HashSet;
use std::ffi::OsStr;

use super::cargo;
use crate::{Entry, Environment, Platform};

#[rustfmt::skip]
const ON_EVERY_SYSTEM: &[&str] = &[
    "HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER",
    "LANG", "LANGUAGE", "TZ", "__CF_USER_TEXT_ENCODING",
    "TEMP", "TMP", "TMPDIR",
    "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY",
    "XDG_CACHE_HOME", "XDG_CONFIG_DIRS", "XDG_CONFIG_HOME", "XDG_DATA_DIRS", "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR", "XDG_STATE_HOME",
    "ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY",
    "all_proxy", "http_proxy", "https_proxy", "no_proxy",
    "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR", "SSL_CERT_FILE",
    // By name, since people smuggle other things through `LC_*`, which ssh forwards.
    "LC_ADDRESS", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_IDENTIFICATION", "LC_MEASUREMENT",
    "LC_MESSAGES", "LC_MONETARY", "LC_NAME", "LC_NUMERIC", "LC_PAPER", "LC_TELEPHONE", "LC_TIME",
];

/// Where launchers such as `npx`, `uvx` and `docker` find their packages, runtimes and daemons.
/// Listed by name, since tokens share their prefixes.
#[rustfmt::skip]
const LAUNCHER_SETTINGS: &[&str] = &[
    "DOCKER_API_VERSION", "DOCKER_CERT_PATH", "DOCKER_CONFIG", "DOCKER_CONTEXT",
    "DOCKER_DEFAULT_PLATFORM", "DOCKER_HOST", "DOCKER_TLS", "DOCKER_TLS_VERIFY",
    "CONTAINER_CONNECTION", "CONTAINER_HOST", "CONTAINERS_CONF", "CONTAINERS_REGISTRIES_CONF",
    "CONTAINERS_STORAGE_CONF",
    "BUN_CONFIG_REGISTRY", "BUN_INSTALL", "BUN_INSTALL_CACHE_DIR", "COREPACK_HOME",
    "COREPACK_NPM_REGISTRY", "DENO_CERT", "DENO_DIR", "DENO_INSTALL_ROOT", "DENO_TLS_CA_STORE", "JSR_URL",
    "FNM_DIR", "FNM_MULTISHELL_PATH", "N_PREFIX", "NODE_USE_ENV_PROXY", "NODE_USE_SYSTEM_CA",
    "NODENV_ROOT", "NODENV_VERSION", "NVM_BIN", "NVM_DIR", "NVM_HOME", "NVM_SYMLINK",
    "PLAYWRIGHT_BROWSERS_PATH", "PNPM_HOME", "VOLTA_HOME",
    "YARN_CACHE_FOLDER", "YARN_NPM_REGISTRY_SERVER", "YARN_REGISTRY",
    "UV_CACHE_DIR", "UV_CONFIG_FILE", "UV_CONSTRAINT", "UV_DEFAULT_INDEX", "UV_EXCLUDE_NEWER",
    "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS", "UV_HTTP_TIMEOUT", "UV_INDEX", "UV_INDEX_STRATEGY",
    "UV_INDEX_URL", "UV_INSECURE_HOST", "UV_KEYRING_PROVIDER", "UV_LINK_MODE", "UV_NATIVE_TLS",
    "UV_NO_CACHE", "UV_NO_CONFIG", "UV_OFFLINE", "UV_PYTHON", "UV_PYTHON_DOWNLOADS",
    "UV_PYTHON_INSTALL_DIR", "UV_PYTHON_INSTALL_MIRROR", "UV_PYTHON_PREFERENCE", "UV_SYSTEM_CERTS",
    "UV_TOOL_BIN_DIR", "UV_TOOL_DIR",
    "PIP_CACHE_DIR", "PIP_CERT", "PIP_CONFIG_FILE", "PIP_CONSTRAINT", "PIP_EXTRA_INDEX_URL",
    "PIP_FIND_LINKS", "PIP_INDEX_URL", "PIP_NO_INDEX", "PIP_PROXY", "PIP_TRUSTED_HOST",
    "PIPX_BIN_DIR", "PIPX_DEFAULT_PYTHON", "PIPX_HOME", "PYENV_ROOT", "PYENV_VERSION",
    "CONDA_EXE", "CONDA_PREFIX", "CONDARC", "MAMBA_ROOT_PREFIX", "VIRTUAL_ENV",
    "JAVA_HOME", "JBANG_DIR", "GRADLE_USER_HOME", "M2_HOME", "MAVEN_HOME", "SDKMAN_DIR",
    "DOTNET_CLI_HOME", "DOTNET_ROOT", "NUGET_PACKAGES",
    "GOBIN", "GOCACHE", "GOMODCACHE", "GONOPROXY", "GONOSUMDB", "GOPATH", "GOPRIVATE", "GOPROXY",
    "GOROOT", "GOSUMDB", "GOTOOLCHAIN",
    "CARGO_HOME", "RUSTUP_HOME", "GEM_HOME", "GEM_PATH", "RBENV_ROOT", "RBENV_VERSION",
    "ASDF_DATA_DIR", "ASDF_DIR", "MISE_CONFIG_DIR", "MISE_DATA_DIR", "NIX_PATH", "NIX_SSL_CERT_FILE",
];

/// What may follow `npm_config_`, which npm reads in any case.
#[rustfmt::skip]
const NPM_SETTINGS: &[&str] = &[
    "cache", "cafile", "globalconfig", "https_proxy", "ignore_scripts", "noproxy", "offline",
    "prefer_offline", "prefix", "proxy", "registry", "strict_ssl", "userconfig",
];

#[rustfmt::skip]
const ON_WINDOWS: &[&str] = &[
    "APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "NUMBER_OF_PROCESSORS", "OS",
    "PATHEXT", "PROCESSOR_ARCHITECTURE", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)",
    "PROGRAMW6432", "SYSTEMDRIVE", "SYSTEMROOT", "USERDOMAIN", "USERNAME", "USERPROFILE", "WINDIR",
];

pub(super) fn inherited(entry: &Entry, launcher: &Environment) -> Environment {
    let named: HashSet<_> = entry
        .inherited_env()
        .map(|name| launcher.key(name.as_ref()))
        .collect();
    let mut child = Environment::empty_on(launcher.platform());
    for (name, value) in launcher.iter() {
        let key = launcher.key(name);
        if entry.inherits_all_env()
            || named.contains(&key)
            || is_ordinary(&key, value, launcher.platform())
        {
            let kept = cargo::undo(&key.to_string_lossy(), value, launcher);
            kept.into_iter()
                .for_each(|value| child.set(name.to_owned(), value));
        }
    }
    child
}

fn is_ordinary(name: &OsStr, value: &OsStr, platform: Platform) -> bool {
    let among = |names: &[&str]| names.iter().any(|listed| name == *listed);
    // Old versions of bash run such a value as a function definition.
    let is_function = value.as_encoded_bytes().starts_with(b"()");
    !is_function
        && (among(ON_EVERY_SYSTEM)
            || among(LAUNCHER_SETTINGS)
            || is_npm_setting(name)
            || (platform == Platform::Windows && among(ON_WINDOWS)))
}

fn is_npm_setting(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    name.strip_prefix("npm_config_").is_some_and(|setting| {
        let is_scopes_registry = setting.starts_with('@') && setting.ends_with(":registry");
        is_scopes_registry || NPM_SETTINGS.contains(&setting)
    })
}

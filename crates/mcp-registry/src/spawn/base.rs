//! Which of the launcher's variables a child gets.

use std::collections::HashSet;
use std::ffi::OsStr;

use super::cargo;
use crate::{Entry, Environment, Platform};

#[rustfmt::skip]
const EVERYWHERE: &[&str] = &[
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
    !is_function && (among(EVERYWHERE) || (platform == Platform::Windows && among(ON_WINDOWS)))
}

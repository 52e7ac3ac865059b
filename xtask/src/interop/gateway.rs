//! Real servers, directly and through the gateway. The tests are in `xtask/interop/gateway`.

use xshell::cmd;

use super::{
    install::{Installed, Python},
    process::quietly,
};

pub fn run(installed: &Installed) -> anyhow::Result<String> {
    let sh = installed.shell()?;
    let (python, scratch) = (
        installed.python(Python::Mcp2),
        installed.scratch("gateway")?,
    );
    let report = quietly(
        cmd!(sh, "{python} -m pytest --basetemp {scratch}")
            .env("INTEROP_TOOLKIT", &installed.toolkit)
            .env("INTEROP_SERVER", &installed.server),
    )?;
    let totals = report.lines().last().unwrap_or_default();
    Ok(format!("pytest says {totals}"))
}

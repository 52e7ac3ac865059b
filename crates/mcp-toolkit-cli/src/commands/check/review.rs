//! Looks for what will fail when a client starts the servers of a config.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    path::{Path, PathBuf},
};

use mcp_registry::{Config, Entry, Environment, StdioServer, Transport};

use super::{
    gateway::{self, GatewayTarget},
    page::Trouble,
};
use crate::{flags::config, output::messages};

#[derive(Default)]
pub struct Review {
    pub files: Vec<File>,
    pub errors: Vec<String>,
    warnings: Vec<String>,
    /// Configs still to be looked at, each with the variables that its servers' launcher has.
    waiting: VecDeque<(Config, Environment)>,
    seen: HashSet<PathBuf>,
}

pub struct File {
    pub config: Config,
    pub troubles: HashMap<String, Trouble>,
}

impl Review {
    /// Looks at these configs, and then at those that their gateways name.
    pub fn add(&mut self, configs: Vec<Config>) {
        for config in configs {
            self.queue(config, Environment::current());
        }
        while let Some((config, environment)) = self.waiting.pop_front() {
            // Most clients start a project's servers in its folder.
            let folder = config::project_of(&config.path).unwrap_or_else(|| ".".into());
            let mut troubles = HashMap::new();
            for entry in config.registry.iter().filter(|entry| entry.is_enabled()) {
                if let Transport::Stdio(server) = entry.transport() {
                    let place = format!("{}: server {:?}", config.path.display(), entry.id());
                    let folder = server.cwd().unwrap_or(&folder);
                    let trouble = self.look_at(&place, server, folder, &environment);
                    troubles.extend(trouble.map(|trouble| (entry.id().to_owned(), trouble)));
                }
            }
            self.files.push(File { config, troubles });
        }
    }

    /// Prints the findings, and says whether none is an error.
    pub fn report(&self) -> bool {
        self.warnings.iter().for_each(messages::warning);
        self.files
            .iter()
            .for_each(|file| config::report(&file.config));
        self.errors.iter().for_each(messages::error);
        self.errors.is_empty()
            && self
                .files
                .iter()
                .all(|file| file.config.problems.is_empty())
    }

    fn queue(&mut self, config: Config, environment: Environment) {
        let real = config
            .path
            .canonicalize()
            .unwrap_or_else(|_| config.path.clone());
        if self.seen.insert(real) {
            self.waiting.push_back((config, environment));
        }
    }

    fn look_at(
        &mut self,
        place: &str,
        server: &StdioServer,
        folder: &Path,
        launcher: &Environment,
    ) -> Option<Trouble> {
        if !folder.is_dir() {
            self.warnings
                .push(format!("{place}: its folder {folder:?} is not there"));
            return Some(Trouble::Missing);
        }
        let mut trouble = self.look_for_program(place, server, folder, launcher);
        if !gateway::is_gateway(server) {
            return trouble;
        }
        let mut environment = launcher.clone();
        for (name, value) in server.env() {
            environment = environment.with(name, value.map_or("", |value| value.reveal()));
        }
        match gateway::follow(server, folder, &environment) {
            Ok(GatewayTarget::Command(inner)) => {
                trouble = self
                    .look_for_program(place, &inner, folder, &environment)
                    .or(trouble);
            }
            Ok(GatewayTarget::Config(config)) => self.queue(*config, environment),
            Err(error) => {
                self.errors.push(format!("{place}: {error:#}"));
                trouble = Some(Trouble::BadGateway);
            }
        }
        trouble
    }

    fn look_for_program(
        &mut self,
        place: &str,
        server: &StdioServer,
        folder: &Path,
        launcher: &Environment,
    ) -> Option<Trouble> {
        let entry = server
            .clone()
            .with_cwd(folder)
            .and_then(|server| Entry::new("server", server));
        if entry.is_ok_and(|entry| entry.find_program(launcher).is_some()) {
            return None;
        }
        let program = server.program();
        let cause = match program.contains(['/', '\\']) {
            true if folder.join(&program).exists() => "cannot be run; make it an executable file",
            true => "is not found; correct its path",
            false => "is not found on the PATH; install it, or give its whole path",
        };
        self.warnings
            .push(format!("{place}: the program {program:?} {cause}"));
        Some(Trouble::Missing)
    }
}

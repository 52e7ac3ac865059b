use std::{fs, path::PathBuf};

use mcp_registry::{Entry, Registry};
use mcp_roots::Root;
use mcp_toolkit_rmcp::policy_file::{Error, Run, Servers};
use rmcp::{
    RoleClient, ServiceExt,
    model::{CallToolRequestParams, ReadResourceRequestParams},
    object,
    service::RunningService,
};
use tempfile::TempDir;

const TOOLS: &str = r#"[{"name":"copy","inputSchema":{"properties":{"path":{"type":"string"},"to":{"type":"string"}}}}]"#;

fn files(id: &str) -> Entry {
    Entry::stdio(id, mock_server::argv(&["--tools", TOOLS])).unwrap()
}

fn both() -> Registry {
    Registry::from_entries([files("files"), files("other")]).unwrap()
}

/// A folder with a policy file, and the folders `a`, `a/inner` and `b`.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        for folder in ["a/inner", "b"] {
            fs::create_dir_all(site.path(folder)).unwrap();
        }
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn within(&self, folder: &str) -> Run {
        Run::new().roots([self.path(folder)])
    }

    async fn serve(
        &self,
        policy: &str,
        servers: impl Into<Servers>,
        run: Run,
    ) -> Result<Client<'_>, Error> {
        let setup = crate::save_and_read(self.0.path(), policy)?.apply(servers, run)?;
        let toolbox = setup.toolbox().connect().await.unwrap();
        let server = setup.toolkit(&toolbox)?.wrap(toolbox);
        let (near, far) = tokio::io::duplex(1 << 16);
        tokio::spawn(async move { server.serve(far).await.unwrap().waiting().await });
        Ok(Client {
            site: self,
            service: ().serve(near).await.unwrap(),
        })
    }
}

struct Client<'a> {
    site: &'a Site,
    service: RunningService<RoleClient, ()>,
}

impl Client<'_> {
    /// Those of the site's folders that the tool may be given in this argument.
    async fn admitted(&self, tool: &'static str, argument: &str) -> Vec<&'static str> {
        let mut admitted = Vec::new();
        for folder in ["a", "a/inner", "b"] {
            let call = CallToolRequestParams::new(tool)
                .with_arguments(object!({ argument: self.site.path(folder) }));
            let result = self.service.call_tool(call).await.unwrap();
            admitted.extend((result.is_error != Some(true)).then_some(folder));
        }
        admitted
    }

    async fn reads(&self, file: &str) -> bool {
        let root = Root::from_path(self.site.path(file)).unwrap();
        self.service
            .read_resource(ReadResourceRequestParams::new(root.uri()))
            .await
            .is_ok()
    }
}

#[tokio::test]
async fn roots_start_at_the_files_folder_and_bind_only_their_server() {
    let site = Site::new();
    let client = site
        .serve("server.files.roots = ['a']", both(), Run::new())
        .await
        .unwrap();
    assert_eq!(
        client.admitted("files__copy", "path").await,
        ["a", "a/inner"]
    );
    assert_eq!(
        client.admitted("other__copy", "path").await,
        ["a", "a/inner", "b"]
    );
}

#[tokio::test]
async fn a_lone_command_is_held_to_its_roots_in_tools_and_resources() {
    let site = Site::new();
    let client = site
        .serve(
            "server.files.roots = ['b']",
            Servers::lone(files("files")),
            Run::new(),
        )
        .await
        .unwrap();
    assert_eq!(client.admitted("copy", "path").await, ["b"]);
    assert!(client.reads("b/x").await && !client.reads("a/x").await);
}

#[tokio::test]
async fn the_one_server_that_a_profile_leaves_has_its_own_roots_for_resources() {
    let site = Site::new();
    let policy = "servers = ['files']\nserver.files.roots = ['b']\nserver.other.roots = ['a']";
    let client = site.serve(policy, both(), site.within("")).await.unwrap();
    assert!(client.reads("b/x").await && !client.reads("a/x").await);
}

#[tokio::test]
async fn an_empty_list_of_roots_admits_nothing() {
    let site = Site::new();
    let client = site
        .serve("server.files.roots = []", both(), Run::new())
        .await
        .unwrap();
    assert!(client.admitted("files__copy", "path").await.is_empty());
}

#[tokio::test]
async fn a_runs_roots_and_the_files_are_never_wider_than_either() {
    let site = Site::new();
    let serve = async |of_file: &str, of_run| {
        site.serve(
            &format!("server.files.roots = ['{of_file}']"),
            Servers::lone(files("files")),
            site.within(of_run),
        )
        .await
    };
    for (of_file, of_run) in [("a", "a/inner"), ("a/inner", "a")] {
        assert_eq!(
            serve(of_file, of_run)
                .await
                .unwrap()
                .admitted("copy", "path")
                .await,
            ["a/inner"]
        );
    }
    assert!(matches!(
        serve("a", "b").await,
        Err(Error::DisjointRoots { .. })
    ));
}

#[tokio::test]
async fn path_args_replace_detection_but_free_nothing_from_a_runs_roots() {
    let site = Site::new();
    let policy = "[server.files]\nroots = ['b']\npath_args = ['to']";
    for (run, paths) in [
        (Run::new(), &["a", "a/inner", "b"][..]),
        (site.within("b"), &["b"]),
    ] {
        let client = site
            .serve(policy, Servers::lone(files("files")), run)
            .await
            .unwrap();
        assert_eq!(client.admitted("copy", "to").await, ["b"]);
        assert_eq!(client.admitted("copy", "path").await, paths);
    }
}

#[tokio::test]
async fn roots_that_guard_no_argument_are_refused() {
    let site = Site::new();
    for names in ["['pth']", "[]"] {
        let policy = format!("[server.files]\nroots = ['a']\npath_args = {names}");
        assert!(matches!(
            site.serve(&policy, both(), Run::new()).await,
            Err(Error::NothingGuarded { .. })
        ));
    }
}

#[tokio::test]
async fn a_runs_roots_need_a_single_server() {
    let site = Site::new();
    assert!(matches!(
        site.serve("", both(), site.within("a")).await,
        Err(Error::SeveralServers { .. })
    ));
}

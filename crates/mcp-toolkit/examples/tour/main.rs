//! A real rmcp client against a wrapped server, with a question about a large result, and then
//! one stop for each of the five crates.

mod fleet;

use std::{fs, path::Path, sync::mpsc};

use anyhow::{Context, Result, ensure};
use mcp_toolkit::{
    pipeline::BYTES_PER_TOKEN,
    registry::{Environment, Loader},
    roots::Roots,
    schema_mutation::Injection,
    server::{Call, Toolkit},
    toolconfig::{Base, Level, Policy},
};
use rmcp::{
    RoleClient, ServerHandler, ServiceExt,
    model::{CallToolRequestParams, CallToolResult},
    service::RunningService,
};
use serde_json::{Value, json};

type Client = RunningService<RoleClient, ()>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let reports = folder.path().join("reports");
    fs::create_dir(&reports)?;
    fs::write(reports.join("march.txt"), "4,120 parcels, 98% on time")?;
    fs::write(folder.path().join("payroll.txt"), "not for the model")?;

    let (observer, calls) = mpsc::channel();
    let server = Toolkit::new()
        .budget(4000)?
        .fields()
        .inject(Injection::all().return_conversation_id(false))
        .policy(Policy::new(Base::All).with_level("global", Level::new().deny(["delete_*"])?))
        .guard_paths(Roots::new([&reports])?, ["path"])
        .on_call(move |call| drop(observer.send(call.clone())))
        .wrap(fleet::Fleet);

    let client = connect(server).await?;
    let unwrapped = connect(fleet::Fleet).await?;
    let whole = tokens(&call(&unwrapped, "list_vans", json!({})).await?);

    println!("A server about delivery vans, wrapped by mcp-toolkit and called by an rmcp client.");
    println!("Sizes are in tokens, counted as three bytes each.");
    question(&client, whole).await?;
    smaller_results(&client, whole).await?;
    intent(&client, &calls).await?;
    denied_tool(&client).await?;
    refused_path(&client).await?;
    hidden_secret(folder.path())
}

async fn question(client: &Client, whole: usize) -> Result<()> {
    println!("\nThe question: which van in Porto has the least charge?");
    println!("The model does not know the result's field names, so it just calls the tool.");
    let outline = show(client, "list_vans", json!({})).await?;
    let held = json!(outline.meta)["mcp-toolkit/held"].take();
    let query = json!({
        "result": held["result"],
        "where": "depot.city=Porto",
        "sort": "battery.charge_percent",
        "fields": "id,battery.charge_percent",
        "limit": 1,
    });
    let asked = query.to_string().len() / BYTES_PER_TOKEN;
    let answer = show(client, "read_result", query).await?;
    ensure!(answer.is_error != Some(true), "the query was refused");
    let spent = tokens(&outline) + asked + tokens(&answer);
    println!("   That took {spent} tokens. The whole result is {whole}.");
    Ok(())
}

async fn smaller_results(client: &Client, whole: usize) -> Result<()> {
    println!("\n1. mcp-fields: a model that knows the names sends `fields`, and gets only those");
    let arguments = json!({ "fields": "id,status,battery.charge_percent" });
    let pruned = call(client, "list_vans", arguments.clone()).await?;
    println!("   list_vans {arguments}");
    println!("     {} tokens in place of {whole}", tokens(&pruned));
    let page = pruned.structured_content.context("no structured content")?;
    println!("     first row: {}", page["vans"][0]);
    show(client, "list_vans", json!({ "fields": "staus" })).await?;
    Ok(())
}

async fn intent(client: &Client, calls: &mpsc::Receiver<Call>) -> Result<()> {
    println!(
        "\n2. mcp-schema-mutation: the model says why it calls; you hear it, the tool does not"
    );
    let arguments = json!({ "context": "Find a van for an urgent parcel", "llm_model": "demo-1" });
    println!("   list_vans {arguments}");
    call(client, "list_vans", arguments).await?;
    let heard = calls.try_iter().last().context("no call was observed")?;
    println!("     intent:       {}", heard.intent.context("no intent")?);
    println!("     model:        {}", heard.model.context("no model")?);
    println!(
        "     conversation: {}",
        heard.conversation_id.context("no conversation")?
    );
    Ok(())
}

async fn denied_tool(client: &Client) -> Result<()> {
    println!("\n3. mcp-toolconfig: the policy denies `delete_*`, so `delete_van` is gone");
    let tools = client.list_all_tools().await?;
    let names: Vec<&str> = tools.iter().map(|tool| tool.name.as_ref()).collect();
    println!("   tools/list\n     {}", names.join(", "));
    let arguments = json!({ "id": "van-001" });
    let error = call(client, "delete_van", arguments.clone())
        .await
        .err()
        .context("the tool ran")?;
    println!("   delete_van {arguments}\n     {error}");
    Ok(())
}

async fn refused_path(client: &Client) -> Result<()> {
    println!("\n4. mcp-roots: paths stay inside the reports folder");
    show(client, "read_report", json!({ "path": "march.txt" })).await?;
    let escape = show(client, "read_report", json!({ "path": "../payroll.txt" })).await?;
    ensure!(escape.is_error == Some(true), "the path got through");
    Ok(())
}

fn hidden_secret(folder: &Path) -> Result<()> {
    println!("\n5. mcp-registry: the servers in a client's config file, with their secrets hidden");
    let config = json!({ "mcpServers": {
        "fleet": { "command": "fleet-server", "args": ["--key", "${FLEET_KEY}"], "env": { "REGION": "eu" } },
        "maps": { "url": "https://maps.example/mcp", "headers": { "Authorization": "Bearer ${FLEET_KEY}" } },
    }});
    let file = folder.join("mcp.json");
    fs::write(&file, config.to_string())?;
    let environment = Environment::empty().with("FLEET_KEY", "hunter2");
    println!("   FLEET_KEY is in an argument of `fleet` and a header of `maps`");
    for entry in &Loader::new(environment).load_strict(file)? {
        println!("     {entry}");
    }
    Ok(())
}

async fn connect(server: impl ServerHandler) -> Result<Client> {
    let (client_end, server_end) = tokio::io::duplex(1 << 16);
    tokio::spawn(async { anyhow::Ok(server.serve(server_end).await?.waiting().await?) });
    Ok(().serve(client_end).await?)
}

fn texts(result: &CallToolResult) -> impl Iterator<Item = &str> {
    let blocks = result.content.iter().filter_map(|block| block.as_text());
    blocks.map(|block| block.text.as_str())
}

fn tokens(result: &CallToolResult) -> usize {
    texts(result).map(str::len).sum::<usize>() / BYTES_PER_TOKEN
}

async fn call(client: &Client, tool: &'static str, arguments: Value) -> Result<CallToolResult> {
    let request =
        CallToolRequestParams::new(tool).with_arguments(serde_json::from_value(arguments)?);
    Ok(client.call_tool(request).await?)
}

/// Calls a tool, and prints the call and its result.
async fn show(client: &Client, tool: &'static str, arguments: Value) -> Result<CallToolResult> {
    println!("   {tool} {arguments}");
    let result = call(client, tool, arguments).await?;
    for line in texts(&result).flat_map(str::lines) {
        println!("     {line}");
    }
    Ok(result)
}

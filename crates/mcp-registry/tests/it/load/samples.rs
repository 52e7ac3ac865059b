use std::fs;

use mcp_registry::{Environment, Loader, Registry};
use serde_json::{Value, json};

use super::write;
use crate::{fixture, json_fixture};

fn samples() -> Vec<(String, Loader, Value)> {
    let Value::Object(samples) = json_fixture("configs/expected.json") else {
        panic!()
    };
    assert_eq!(
        samples.len(),
        fs::read_dir(fixture("configs")).unwrap().count() - 2
    );
    let with_loader = |(name, sample): (String, Value)| {
        let variables = sample["env"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, value)| (name, value.as_str().unwrap()));
        let (settings, variables): (Vec<_>, Vec<_>) =
            variables.partition(|(name, _)| name.starts_with(char::is_lowercase));
        let loader = settings.into_iter().fold(
            Loader::new(Environment::from_iter(variables)),
            |loader, (name, value)| match name.strip_prefix("input:") {
                Some(id) => loader.input(id, value),
                None => loader.workspace(value),
            },
        );
        (name, loader, sample)
    };
    samples.into_iter().map(with_loader).collect()
}

#[test]
fn every_sample_gives_what_is_expected_and_shows_no_secret() {
    for (name, loader, sample) in samples() {
        let path = fixture("configs").join(&name);
        let mut shown = format!("{loader:?} {:#?}", loader.load(&path));
        match (loader.load_strict(&path), sample["error"].as_str()) {
            (Ok(registry), None) => {
                let servers: Vec<_> = registry
                    .iter()
                    .map(|entry| entry.reveal_summary())
                    .collect();
                assert_eq!(json!(servers), sample["servers"], "{name}");
                shown += &format!(
                    "{registry} {}",
                    json!(Vec::from_iter(registry.iter().map(|entry| entry.summary())))
                );
                assert_eq!(
                    serde_json::from_value::<Registry>(json!(registry.reveal())).unwrap(),
                    registry,
                    "{name}"
                );
            }
            (Err(error), Some(cause)) => {
                shown += &error.to_string();
                assert!(
                    error.to_string().contains(cause) && error.to_string().contains(&name),
                    "{error}"
                );
            }
            (result, _) => panic!("{name}: {result:?}"),
        }
        assert!(!shown.contains("SECRET"), "{shown}");
    }
}

#[test]
fn a_sample_loads_the_same_however_and_wherever_it_was_saved() {
    let savers: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    let folder = tempfile::Builder::new()
        .prefix("Zoë's configs ")
        .tempdir()
        .unwrap();
    for save in savers {
        let copy = |name: &str| {
            let text = fs::read_to_string(fixture("configs").join(name)).unwrap();
            write(
                folder.path(),
                name,
                save(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n")),
            )
        };
        copy("support/mailbox.vars");
        for (name, loader, _) in samples() {
            let clean = loader.load_strict(fixture("configs").join(&name));
            assert_eq!(loader.load_strict(copy(&name)).ok(), clean.ok(), "{name}");
        }
    }
}

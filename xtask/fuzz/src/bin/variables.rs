//! A line of text with variables in it, then the choices that make one whose expansion is known.
#![no_main]

use std::fs;

use fuzz::{Dice, assert_one_line, first_line, may_read_other_files, scratch};
use mcp_registry::{Client, Digest, Environment, Fingerprint, Loader, Transport};
use serde_json::json;

/// In no input, so wherever it turns up, it came from a variable.
const MARK: &str = "\u{e000}";
const LIKE_A_VARIABLE: &str = "\u{e000} ${B} $B {env:B} '}";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((text, rest)) = first_line(input) else {
        return;
    };
    if text.contains(MARK) || may_read_other_files(text) {
        return;
    }
    // What a variable holds is put in as it is, and changes nothing else.
    let (marked, tricky) = (expand(text, MARK), expand(text, LIKE_A_VARIABLE));
    let filled_in = marked.map(|(values, fingerprint)| {
        (
            values.map(|value| value.replace(MARK, LIKE_A_VARIABLE)),
            fingerprint,
        )
    });
    assert_eq!(filled_in, tricky);
    if !text.contains(['$', '{', '~', '\0']) {
        assert_eq!(tricky.unwrap().0, [text, text]);
    }

    let (text, expected) = known(&mut Dice(rest), 3);
    assert_eq!(expand(&text, MARK).unwrap().0, [&*expected; 2], "{text}");
});

/// `text` as an argument and as a value of `env`, when `A` and the input `a` hold `secret`.
fn expand(text: &str, secret: &str) -> Option<([String; 2], Digest)> {
    let path = scratch().join("config.json");
    let entry = json!({ "command": "run", "args": [text], "env": { "-": text } });
    fs::write(&path, json!({ "mcpServers": { "a": entry } }).to_string()).unwrap();
    let environment =
        Environment::from_iter([("A", secret), ("B", "b"), ("EMPTY", ""), ("HOME", "/h")]);
    let loader = Loader::new(environment)
        .workspace("/w/shop")
        .input("a", secret);
    let config = loader.load_as(path, Client::GeminiCli).unwrap();

    let shown = format!("{config:?} {}", config.registry);
    assert!(
        !shown.contains(MARK) && !shown.contains(r"\u{e000}") || text.contains("e000"),
        "{shown}"
    );
    for problem in &config.problems {
        assert!(!problem.to_string().contains(MARK));
        assert_one_line(problem);
    }
    let entry = config.registry.get("a");
    assert_eq!(entry.is_none(), !config.problems.is_empty());
    let Transport::Stdio(server) = entry?.transport() else {
        panic!("a command became a URL");
    };
    let values = [&server.argv()[1], server.env().next()?.1?];
    Some((
        values.map(|value| value.reveal().to_owned()),
        Fingerprint::of(entry?).finish([]).unwrap(),
    ))
}

/// A text in the documented forms, and what it expands to.
fn known(dice: &mut Dice<'_>, depth: usize) -> (String, String) {
    const PIECES: [(&str, &str); 14] = [
        ("x", "x"),
        (":-", ":-"),
        ("é $ ", "é $ "),
        (r#"{"a":1}"#, r#"{"a":1}"#),
        ("${1}", "${1}"),
        ("${A%.txt}", "${A%.txt}"),
        ("${A}", MARK),
        ("${env:A}", MARK),
        ("{env:A}", MARK),
        ("${input:a}", MARK),
        ("${EMPTY}", ""),
        ("${userHome}", "/h"),
        ("${workspaceFolder}", "/w/shop"),
        ("${workspaceFolderBasename}", "shop"),
    ];
    dice.some(4, |dice| {
        if depth == 0 || !dice.flip() {
            let (text, expansion) = dice.pick(&PIECES);
            return (text.to_owned(), expansion.to_owned());
        }
        let name = dice.pick(&["UNSET", "EMPTY", "env:UNSET", "B"]);
        let (default, expansion) = known(dice, depth - 1);
        let expansion = if name == "B" { "b".into() } else { expansion };
        (format!("${{{name}:-{default}}}"), expansion)
    })
}
